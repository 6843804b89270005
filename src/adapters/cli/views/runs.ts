import type { Answered } from '../../../app/dispatch/answer-approval.js';
import type { Collected } from '../../../app/dispatch/collect-runs.js';
import type { GroupSummary } from '../../../app/dispatch/groups.js';
import type { RunSummary } from '../../../app/dispatch/summary.js';
import { clipped, shownExactly } from '../../../app/dispatch/text.js';
import type { Tail } from '../../../app/dispatch/watch-run.js';
import type { FoldedLedger } from '../../../app/reports/fold-ledger.js';
import { ASKS } from '../../../app/wording/alerts.js';
import { projectNames } from '../../../app/wording/projects.js';
import { count, duration, runCost } from '../../../app/wording/words.js';
import { columns } from '../../terminal/table.js';
import { printable } from '../../terminal/terminal.js';

const headline = ({ state, model, id }: Pick<RunSummary, 'state' | 'model' | 'id'>): string =>
  `${state} model=${model} id=${id}`;

function bodyOf({ id, state, approval, queued, step, silentSeconds = 0, report, branch }: RunSummary): string[] {
  if (approval)
    return [
      `It asks ${ASKS[approval.kind]}${queued ? `, with ${count(queued, 'more approval')} waiting` : ''}:`,
      shownExactly(approval.text),
      `Next, as the user decides: sonata approve ${id} ${approval.number} --yes (or --no)`,
    ];
  if (report !== undefined) {
    const merge = branch ? [`Next: git merge ${branch}`] : [];
    return [printable(report), ...(state === 'DONE' ? merge : [`Next: sonata log ${id}`])];
  }
  const last = step ? [`Last step: ${printable(step)}`] : [];
  if (state === 'STALLED')
    return [
      ...last,
      `Silent for ${duration(silentSeconds * 1000)}.`,
      `Next: sonata wait ${id} (or sonata cancel ${id})`,
    ];
  return [...last, `Next: sonata wait ${id}`];
}

export const runView = (run: RunSummary): string => [headline(run), ...bodyOf(run)].join('\n');

function checkCell({ check }: RunSummary): string {
  if (check?.passed === undefined) return '-';
  return check.passed ? `passed${check.touched.length > 0 ? ', tests changed' : ''}` : 'failed';
}

function comparedRow(run: RunSummary): string[] {
  const { model, id, state, diffstat = '', unchanged, startedAt, endedAt } = run;
  const diff = /^ (\d+ files? changed.*)$/m.exec(diffstat)?.[1]?.replace(/ changed| (?:insertion|deletion)s?/g, '');
  const time = endedAt ? duration(Date.parse(endedAt) - Date.parse(startedAt)) : '-';
  return [model, id, state, checkCell(run), diff ?? (unchanged ? 'none' : '-'), runCost(run) || '-', time];
}

function nextForGroup({ id, state, runs }: GroupSummary): string[] {
  if (runs.some((run) => !run.endedAt))
    return [
      ...runs.filter((run) => run.approval).map(runView),
      `${state === 'PAUSED' ? 'Then' : 'Next'}: sonata wait ${id}`,
    ];
  const takeable = runs.flatMap(({ state: own, branch, model }) =>
    own === 'DONE' && branch ? [[`  git merge ${branch}`, `# ${model}`]] : [],
  );
  const reports = 'For a report: sonata wait <ID>. For a diff: git diff ...sonata/<ID>';
  if (takeable.length === 0) return [reports];
  const yours =
    'Each began from HEAD, without your uncommitted changes. git keeps those, and refuses a merge that would overwrite one.';
  return [reports, yours, 'Next, to take one:', columns(takeable)];
}

export const groupView = (group: GroupSummary): string =>
  [
    headline({ ...group, model: group.runs.map(({ model }) => model).join() }),
    columns([['MODEL', 'ID', 'STATE', 'CHECK', 'DIFF', 'COST', 'TIME'], ...group.runs.map(comparedRow)]),
    ...nextForGroup(group),
  ].join('\n');

export function tailView(tail: Tail): string {
  const lines = tail.report === undefined ? tail.lines.map((line) => shownExactly(clipped(line, 300))) : [];
  const rest = tail.state === 'PROGRESS' ? [`Next: sonata tail ${tail.id}`] : bodyOf(tail);
  return [headline(tail), ...lines, ...rest].join('\n');
}

export const answerView = ({ id, answered, isApproved }: Answered): string =>
  `${isApproved ? 'Approved' : 'Declined'} approval ${answered.number} of run ${id}.\nNext: sonata wait ${id}`;

export const verifiedView = (run: RunSummary): string =>
  `${headline(run)}\n${run.role} on ${run.ranInstead ?? run.model} via ${run.harness}, started ${run.startedAt} in ${run.project}`;

const MOST_LISTED = 20;

export function runsView(runs: readonly RunSummary[], now: number): string {
  if (runs.length === 0) return 'No runs. Start one with `sonata dispatch`.';
  const shown = runs.filter((run, index) => index < MOST_LISTED || run.endedAt === undefined);
  const projects = new Set(shown.map(({ project }) => project));
  const nameOf = projectNames([...projects]);
  const ifSeveral = (cell: string): string[] => (projects.size > 1 ? [cell] : []);
  const rows = shown.map((run) => [
    run.id,
    run.state === 'DONE' && run.unchanged ? 'DONE, unchanged' : run.state,
    run.role,
    run.model,
    runCost(run) || '-',
    `${duration(now - Date.parse(run.startedAt))} ago`,
    ...ifSeveral(printable(nameOf(run.project))),
    printable(run.title),
  ]);
  const older = runs.length - shown.length;
  return [
    columns([['ID', 'STATE', 'ROLE', 'MODEL', 'COST', 'STARTED', ...ifSeveral('PROJECT'), 'TASK'], ...rows]),
    ...(older > 0 ? [`${count(older, 'older run')} left out. --json lists all.`] : []),
  ].join('\n');
}

const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(1)} MB`;

const foldedLine = ({ calls, before, bytesBefore, bytes }: FoldedLedger): string =>
  calls === 0
    ? `No call from before ${before} is left to fold. The ledger takes ${megabytes(bytes)}.`
    : `Folded ${count(calls, 'call')} from before ${before} into daily totals. The ledger went from ${megabytes(bytesBefore)} to ${megabytes(bytes)}.`;

export const collectedView = ({ runs, worktrees, kept, ledger }: Collected & { ledger?: FoldedLedger }): string =>
  [
    `Deleted ${count(runs.length, 'run')} and removed ${count(worktrees.length, 'worktree')}.`,
    ...(kept ? ['These may hold uncommitted work of yours, so they stay until you delete them:'] : []),
    ...(kept ?? []).map((folder) => `  ${folder}`),
    ...(ledger ? [foldedLine(ledger)] : []),
  ].join('\n');
