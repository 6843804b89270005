import { routerUrl } from '../../../app/client/client-env.js';
import { withTries, type Failover, type FailoverStep } from '../../../app/reports/failovers.js';
import type { RecentRoute, Status } from '../../../app/reports/report-status.js';
import type { DailySpend } from '../../../app/reports/spend-today.js';
import { inFull, problemOf } from '../../../app/router/router-problem.js';
import { CHOOSE_JUDGE, withoutJudge } from '../../../app/wording/auto-mode.js';
import { agentName, clockTime, compact, costInWords, duration } from '../../../app/wording/words.js';
import { formatCandidate } from '../../../domain/config/effort.js';
import { toUsd } from '../../../domain/money/amounts.js';
import { promptTokens } from '../../../domain/money/pricing.js';
import { describeCause } from '../../../domain/routing/causes.js';
import type { Attempt, AttemptStart, Cooling, PassedOver, PlanQuota } from '../../../ports/index.js';
import { columns } from '../../terminal/table.js';
import type { Terminal } from '../../terminal/terminal.js';
import { alertView } from './alerts.js';
import { decisionRow } from './decisions.js';
import { meterText } from './meter.js';
import { runsView } from './runs.js';
import { teamProblem, teamRows } from './team.js';

const REFUSALS_SHOWN = 3;

const candidateOf = ({ model, effort }: AttemptStart): string => formatCandidate({ key: model, effort });

const askedAs = ({ alias, route }: Pick<AttemptStart, 'alias'> & Partial<AttemptStart>): string =>
  agentName(alias) + (route === 'stand-in' ? ', for Claude' : '');

function routerLine({ router, configuredPort, now, problems }: Status, { paint }: Terminal): string {
  const advice = problems.length > 0 ? 'See above.' : '`sonata serve --daemon` starts it.';
  if (!router) return `${paint('yellow', 'not running')}. ${advice}`;
  const problem = problemOf(router);
  if (problem) return paint('red', inFull(problem));
  const moved =
    router.port === configuredPort
      ? ''
      : `\nThe config now says port ${configuredPort}. Run \`sonata restart\`, then \`sonata route on\`.`;
  return `${paint('green', 'running')} on ${routerUrl(router.port)} (pid ${router.pid}, up ${duration(now - router.startedAt)})${moved}`;
}

const spendRow = (spend: DailySpend, now: number, terminal: Terminal): string[] => [
  'Today',
  meterText(spend, spend.scope === 'project' ? 'in this project' : 'on this machine', now, terminal),
];

const skippedRow = ({ candidate, kind, isCooling }: PassedOver): string[] => [
  candidate,
  `passed over: ${isCooling ? 'cooling, ' : ''}${describeCause(kind)}`,
];

type Failure = Omit<FailoverStep, 'candidate'> & Required<Pick<FailoverStep, 'outcome'>>;

const failureText = (
  { outcome, status = 0, gateway, reason, tries }: Failure,
  spent: string,
  { paint }: Terminal,
): string =>
  paint('red', describeCause(outcome)) +
  (status >= 300 ? ` (HTTP ${status})` : '') +
  (tries ? `, ${tries} tries` : '') +
  (spent && `, ${spent}`) +
  (gateway === undefined ? '' : `\ngateway ${gateway}${reason ? `: ${reason}` : ''}`);

function attemptRow(
  attempt: Attempt & Pick<FailoverStep, 'tries'>,
  reason: string | undefined,
  terminal: Terminal,
): string[] {
  const { outcome, usage, cost, isEstimated, sentLevel, effort } = attempt;
  const name = candidateOf(attempt) + (sentLevel && sentLevel !== effort ? ` (sent ${sentLevel})` : '');
  const spent = costInWords(toUsd(cost.priced), toUsd(cost.covered), cost.unpricedTokens);
  const about = isEstimated ? '~' : '';
  if (outcome !== 'answered') return [name, failureText({ ...attempt, reason }, spent && about + spent, terminal)];
  const tokens = `${about}${compact(promptTokens(usage))} in, ${about}${compact(usage.output)} out`;
  return [name, `${terminal.paint('green', 'ok')} ${tokens}${spent && `, ${about}${spent}`}`];
}

const routeRows = ({ at, alias, attempts }: RecentRoute, { reasons }: Status, terminal: Terminal): string[][] =>
  withTries(attempts, reasons)
    .flatMap((attempt) => [...attempt.passedOver.map(skippedRow), attemptRow(attempt, reasons[attempt.id], terminal)])
    .map((row, index) => [...(index === 0 ? [clockTime(at), askedAs(attempts[0] ?? { alias })] : ['', '']), ...row]);

function stepText({ outcome, ...step }: FailoverStep, terminal: Terminal): string {
  if (outcome === undefined) return 'in flight';
  return outcome === 'answered' ? terminal.paint('green', 'ok') : failureText({ ...step, outcome }, '', terminal);
}

const failoverRows = ({ at, alias, steps, times }: Failover, terminal: Terminal): string[][] =>
  steps.map((step, index) => [
    ...(index === 0 ? [clockTime(at), agentName(alias) + (times > 1 ? `, ${times} times` : '')] : ['', '']),
    step.candidate,
    stepText(step, terminal),
  ]);

function timeAhead(time: number, now: number): string {
  const day = time - now > 12 * 3_600_000 ? `${new Date(time).toDateString().slice(4, 10)} ` : '';
  return `${day}${clockTime(time)} (${duration(time - now)})`;
}

const coolingRow = ({ name, until, kind, message }: Cooling, now: number): string[] => [
  name,
  `until ${timeAhead(until, now)}`,
  `${describeCause(kind)}: ${message}`,
];

const quotaRows = ({ gateway, at, windows }: PlanQuota, now: number): string[][] =>
  windows.map(({ name, leftPercent, resetsAt }, index) => [
    index === 0 ? gateway : '',
    name,
    `${Math.round(leftPercent)}% left`,
    resetsAt === undefined ? '' : `resets ${timeAhead(resetsAt, now)}`,
    index === 0 ? `as of ${duration(now - at)} ago` : '',
  ]);

function autoModeRows({ judge, safetyChecks, now, config, problems }: Status): string[][] {
  if (judge !== null) return [['Auto mode', `the judge is ${judge}`]];
  if (config === null || problems.length > 0) return [];
  return [['Auto mode', `${withoutJudge(now, safetyChecks)}. ${CHOOSE_JUDGE}`.replace(/(?<=\.) /g, '\n')]];
}

export function statusView(status: Status, terminal: Terminal): string {
  const { now, config, spend, team, inFlight, cooling, quotas, routes, decisions, refused, problems } = status;
  const section = (title: string, rows: string[][]): string | false =>
    rows.length > 0 && `${terminal.paint('bold', title)}\n${columns(rows, { indent: 2 })}`;
  return [
    ...status.alerts.map((alert) => alertView(alert, terminal)),
    columns([
      ['Router', routerLine(status, terminal)],
      ['Config', config ?? (problems.length > 0 ? 'see above' : 'none')],
      ...spend.map((entry) => spendRow(entry, now, terminal)),
      ...(team ? teamRows(team, now, terminal) : []),
      ...autoModeRows(status),
    ]),
    team && teamProblem(team, terminal),
    status.openRuns.length > 0 &&
      `${terminal.paint('bold', 'Open runs')}\n${runsView(status.openRuns, now).replace(/^/gm, '  ')}`,
    section(
      'Quota',
      quotas.flatMap((quota) => quotaRows(quota, now)),
    ),
    section(
      'Cooling',
      cooling.map((coolDown) => coolingRow(coolDown, now)),
    ),
    section(
      'Left out after a refusal',
      status.adjusted.map(({ model, changes, until }) => [model, `until ${timeAhead(until, now)}`, changes.join(', ')]),
    ),
    // An agent stays with the model that answered, so its later calls soon push the failure out of the recent routes.
    section(
      'Earlier failovers',
      status.failovers
        .filter(({ requestId }) => !routes.some(({ attempts }) => attempts[0]?.requestId === requestId))
        .toReversed()
        .flatMap((failover) => failoverRows(failover, terminal)),
    ),
    section(
      'Recent routes',
      routes.flatMap((route) => routeRows(route, status, terminal)),
    ) || 'No routes in the past hour.',
    section('Auto-routed', decisions.map(decisionRow)),
    section(
      'In flight',
      inFlight.map((call) => [
        clockTime(call.startedAt),
        askedAs(call),
        candidateOf(call),
        duration(now - call.startedAt),
      ]),
    ),
    section(
      'Refused',
      refused.slice(-REFUSALS_SHOWN).map(({ at, status, message }) => [clockTime(at), String(status), message]),
    ),
  ]
    .filter(Boolean)
    .join('\n\n');
}
