import { right } from 'fp-ts/lib/Either.js';
import type { RunOrGroup } from '../../../app/dispatch/groups.js';
import { PERMISSION_MODES } from '../../../domain/delegation/access.js';
import type { Result, Role } from '../../../ports/index.js';
import { command, type Command, type Context } from '../command.js';
import { exitCodeOf, refuseNegative, RUN_PORTS, runView, WAIT_OPTION } from './run-shared.js';
import { runCommands } from './runs.js';

const positionals = { task: { count: 'many', describe: 'The task, as words' } } as const;

const options = {
  tier: { type: 'string', conflicts: ['model', 'role'], describe: 'A ranked list, as `<role>-<tier>`' },
  model: { type: 'list', describe: 'A model, as `key` or `key@effort`. Several work side by side, each in a worktree' },
  role: { type: 'string', describe: 'The role for `--model`; `code` unless given' },
  'task-file': { type: 'string', describe: 'Read the task from this file' },
  'task-stdin': { type: 'boolean', describe: 'Read the task from standard input' },
  check: { type: 'string', describe: 'A command that the work must pass, or the next candidate gets the task' },
  worktree: { type: 'boolean', describe: 'Work on a git worktree and branch of its own' },
  'permission-mode': {
    type: 'string',
    choices: PERMISSION_MODES,
    describe: "What it may do. Inside a session, this can only lower the session's mode",
  },
} as const;

interface StartArguments {
  readonly task: string[];
  readonly tier?: string;
  readonly model?: string[];
  readonly check?: string;
  readonly role?: Role;
  readonly 'task-file'?: string;
  readonly 'task-stdin'?: boolean;
  readonly worktree?: boolean;
  readonly 'permission-mode'?: string;
}

const CONFIG_PORTS = ['capRecords', 'catalog', 'configFiles', 'credentials', 'harnesses', 'agentFiles'] as const;

const CHECK_PORTS = ['checks', 'dependencies', 'outcomes', 'savedTrees'] as const;

async function start(args: StartArguments, { cwd, ports }: Context): Promise<Result<RunOrGroup>> {
  const { tier, check, role, worktree, 'task-file': taskFile, 'permission-mode': permissionMode } = args;
  const source = { words: args.task, file: taskFile, isOnStdin: args['task-stdin'] };
  const task = await (await import('../read-task.js')).readTask(source, cwd);
  if (task._tag === 'Left') return task;
  const { startGroup, startRun } = await import('../../../app/dispatch/start-run.js');
  const loaded = await ports(...RUN_PORTS, ...CONFIG_PORTS, 'classifier', 'routerProcess', 'sessions');
  const request = {
    directory: cwd,
    env: process.env,
    task: task.right,
    taskFile,
    tier,
    role,
    worktree,
    check,
    permissionMode,
  };
  const models = [...new Set(args.model)];
  return models.length > 1 ? startGroup(loaded, request, models) : startRun(loaded, { ...request, model: models[0] });
}

/** A caller whose own time limit ends this command must still learn the run's id. */
const NAME_AFTER_MS = 15_000;

const dispatch = command({
  name: 'dispatch',
  summary: 'Run a task in another coding CLI, and wait for its report',
  details:
    'With a tier, a candidate that fails passes the task to the next. The first line is `<STATE> model=<key> id=<id>`. ' +
    'Only DONE exits with 0: FAILED and CANCELLED exit with 1, STALLED with 3, RUNNING with 4 and PAUSED with 5. ' +
    'The run goes on when this command ends.',
  positionals,
  options: { ...options, wait: WAIT_OPTION },
  examples: [
    ['sonata dispatch --tier code-simple --task-file task.md', 'Give a task to a tier'],
    ['sonata dispatch --model kimi-k3@high --role review "Review src/auth"', 'Ask one model'],
    ['sonata dispatch --tier code-simple --check "npm test" --task-file task.md', 'Escalate until the tests pass'],
    ['sonata dispatch --model flash --model kimi-k3 --task-file task.md', 'Compare two models, and take one'],
  ],
  async run(args, context) {
    const started = refuseNegative('wait', args.wait) ?? (await start(args, context));
    if (started._tag === 'Left') return started;
    const { id } = started.right;
    const ports = await context.ports(...RUN_PORTS);
    const hint = `Run ${id} goes on even if this command is ended. Then: sonata wait ${id}`;
    const dropHint = ports.clock.after(context.terminal.isInteractive ? 0 : NAME_AFTER_MS, () =>
      context.terminal.warn(hint),
    );
    return (await import('../../../app/dispatch/groups.js')).waitForRunOrGroup(ports, id, args.wait).finally(dropHint);
  },
  view: runView,
  exitCode: exitCodeOf,
});

const run = command({
  name: 'run',
  summary: 'Start a task in another coding CLI, and return at once',
  positionals,
  options,
  examples: [['sonata run --tier code-normal --worktree --task-file task.md', 'Start one of several parallel runs']],
  run: start,
  view: runView,
});

const supervise = command({
  name: 'supervise',
  summary: 'Own a run until it ends',
  hidden: true,
  positionals: { id: { count: 'optional', describe: 'Without it, end the runs whose supervisors have died' } },
  examples: [],
  async run({ id }, { ports }) {
    if (id === undefined) {
      await (await import('../../../app/dispatch/end-run.js')).currentRuns(await ports(...RUN_PORTS));
      return right(undefined);
    }
    const release = (await import('../../processes/guard.js')).guardWith([...process.argv.slice(0, 2), 'supervise']);
    const terminated = new AbortController();
    for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => terminated.abort());
    // A run outlives its terminal.
    process.on('SIGHUP', () => undefined);
    (await ports('supervisors')).supervisors.holdLease(id);
    try {
      const result = await (
        await import('../../../app/dispatch/supervise.js')
      ).supervise(
        await ports(...RUN_PORTS, ...CONFIG_PORTS, ...CHECK_PORTS, 'routerProcess', 'sessions'),
        id,
        process.env,
        terminated.signal,
      );
      await release();
      return result;
    } finally {
      // A harness that was given up on may still hold a handle open, and after a failure so does the guard.
      setTimeout(() => process.exit(), 5000).unref();
    }
  },
  view: () => '',
});

export const dispatchCommands: readonly Command[] = [dispatch, run, ...runCommands, supervise];
