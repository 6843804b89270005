import { right } from 'fp-ts/lib/Either.js';
import { fail } from '../../../ports/problem.js';
import { printable } from '../../terminal/terminal.js';
import { command, type Command, type Context } from '../command.js';
import { exitCodeOf, refuseNegative, RUN_PORTS, runView, runViews, tailExitCodeOf, WAIT_OPTION } from './run-shared.js';

const positionals = { id: { describe: "The run's id" } } as const;

const wait = command({
  name: 'wait',
  summary: 'Wait until a run ends, pauses or stalls',
  details: 'It gives up with RUNNING after `[run] dispatch_window_seconds`. Exit codes are those of `dispatch`.',
  positionals,
  options: { wait: WAIT_OPTION },
  examples: [['sonata wait 3fa85f64', 'Print its report when it ends']],
  run: async ({ id, wait: seconds }, { ports }) =>
    refuseNegative('wait', seconds) ??
    (await import('../../../app/dispatch/groups.js')).waitForRunOrGroup(await ports(...RUN_PORTS), id, seconds),
  view: runView,
  exitCode: exitCodeOf,
});

const tail = command({
  name: 'tail',
  summary: 'Show what a run has done since the last look',
  details:
    'It waits up to `[run] tail_window_seconds` for something new. FAILED and CANCELLED exit with 1, STALLED with 3, and the rest with 0.',
  positionals,
  options: { wait: WAIT_OPTION },
  examples: [['sonata tail 3fa85f64', 'See its latest steps']],
  run: async ({ id, wait: seconds }, { ports }) =>
    refuseNegative('wait', seconds) ??
    (await import('../../../app/dispatch/watch-run.js')).tailRun(await ports(...RUN_PORTS), id, seconds),
  view: async (value) => (await runViews()).tailView(value),
  exitCode: tailExitCodeOf,
});

const approve = command({
  name: 'approve',
  summary: 'Answer the approval that a paused run waits for',
  details: 'It returns at once, and exit code 0 means only that the answer was taken. `wait` tells how the run ends.',
  positionals: {
    ...positionals,
    number: { count: 'optional', describe: 'The approval; by default the last one shown' },
  },
  options: {
    yes: { type: 'boolean', describe: "Allow it, once. This is the user's decision" },
    no: { type: 'boolean', describe: 'Decline it. The run goes on without it' },
    seen: { type: 'string', describe: 'The code that the page or `status` shows with the approval' },
  },
  examples: [['sonata approve 3fa85f64 1 --yes', 'Allow its first request']],
  async run({ id, number, yes, no, seen }, { ports }) {
    if ((yes === true) === (no === true)) return fail('bad-input', 'Give exactly one of --yes and --no.');
    if (number !== undefined && !/^\d{1,9}$/.test(number))
      return fail('bad-input', `An approval has a number, which \`sonata wait\` shows.`);
    return (await import('../../../app/dispatch/answer-approval.js')).answerApproval(await ports(...RUN_PORTS), {
      id,
      number: number === undefined ? undefined : Number(number),
      seen,
      isApproved: yes === true,
      env: process.env,
    });
  },
  view: async (value) => (await runViews()).answerView(value),
});

const cancel = command({
  name: 'cancel',
  summary: 'Stop a run and every process that it started',
  positionals,
  examples: [['sonata cancel 3fa85f64', 'Stop it, and see its work so far']],
  run: async ({ id }, { ports }) =>
    (await import('../../../app/dispatch/groups.js')).cancelRunOrGroup(await ports(...RUN_PORTS), id),
  view: runView,
});

const log = command({
  name: 'log',
  summary: "Print a run's whole log",
  positionals,
  examples: [['sonata log 3fa85f64', 'Read each step and message']],
  run: async ({ id }, { ports }) =>
    (await import('../../../app/dispatch/read-runs.js')).readRun(await ports(...RUN_PORTS), id),
  view: (run) => printable(run.log.trimEnd()),
});

const verify = command({
  name: 'verify',
  summary: 'Check that a run exists, and which model it ran on',
  positionals,
  options: { model: { type: 'string', describe: 'Fail unless it ran on this model' } },
  examples: [['sonata verify 3fa85f64 --model kimi-k3', "Check a report's closing line"]],
  run: async ({ id, model }, { ports }) =>
    (await import('../../../app/dispatch/read-runs.js')).verifyRun(await ports(...RUN_PORTS), id, model),
  view: async (value) => (await runViews()).verifiedView(value),
});

const GLOBAL = { type: 'boolean', describe: 'Take the runs of every project' } as const;

const projectOf = async ({ cwd, ports }: Context, isGlobal = false): Promise<string | undefined> =>
  isGlobal ? undefined : (await ports('configFiles')).configFiles.mainRoot(cwd);

const runs = command({
  name: 'runs',
  summary: "List this project's runs",
  options: { global: GLOBAL },
  examples: [['sonata runs', 'See what is running, and what has run']],
  async run({ global }, context) {
    const { listRuns } = await import('../../../app/dispatch/read-runs.js');
    return right(await listRuns(await context.ports(...RUN_PORTS), await projectOf(context, global)));
  },
  view: async (value) => (await runViews()).runsView(value, Date.now()),
});

const gc = command({
  name: 'gc',
  summary: 'Remove old runs and their worktrees, and shrink the ledger',
  details: 'Branches stay, and so does a worktree with uncommitted changes. The ledger changes only with --fold-days.',
  options: {
    days: { type: 'number', default: 30, describe: 'Delete the runs that ended more than this many days ago' },
    global: GLOBAL,
    'fold-days': {
      type: 'number',
      describe: "Also fold every project's calls older than this many days, at least 30, into daily totals",
    },
  },
  examples: [
    ['sonata gc --days 0', 'Delete every ended run of this project'],
    ['sonata gc --fold-days 90', "Shrink the ledger, and keep every report's totals"],
  ],
  async run({ days, global, 'fold-days': foldDays }, context) {
    const { collectRuns } = await import('../../../app/dispatch/collect-runs.js');
    const { foldLedger } = await import('../../../app/reports/fold-ledger.js');
    const refusal = refuseNegative('days', days);
    if (refusal) return refusal;
    const ledger =
      foldDays === undefined ? undefined : await foldLedger(await context.ports('clock', 'store'), foldDays);
    if (ledger?._tag === 'Left') return ledger;
    const collected = await collectRuns(
      await context.ports(...RUN_PORTS, 'repositories'),
      await projectOf(context, global),
      days,
    );
    return right({ ...collected, ledger: ledger?.right });
  },
  view: async (value) => (await runViews()).collectedView(value),
});

export const runCommands: readonly Command[] = [wait, tail, approve, cancel, log, verify, runs, gc];
