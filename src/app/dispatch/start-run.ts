import { right } from 'fp-ts/lib/Either.js';
import { formatCandidate } from '../../domain/config/effort.js';
import { accessFor } from '../../domain/delegation/access.js';
import { generatedAgents } from '../../domain/delegation/agents.js';
import { delegationRefusal } from '../../domain/delegation/delegation.js';
import { authorsLast } from '../../domain/routing/authors.js';
import type { Needs, Result, Run, RunOrder } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { checkedConfig } from '../catalog/checked-config.js';
import { withClassifiedTier } from './auto-tier.js';
import { callerOf, type CallerPorts } from './caller.js';
import { candidatesFor, harnessRouteOf, type Choice } from './choose-candidates.js';
import { turnsOf } from './cool-downs.js';
import type { Environment } from './environment.js';
import { groupOf, type GroupSummary } from './groups.js';
import { planCheck } from './plan-check.js';
import { checkedTask } from './prompt.js';
import { boundSurroundings, capGuardOf } from './run-caps.js';
import { prepareRunner, type Runner, type RunnerPorts, type Setting } from './runner.js';
import { summaryOf, type RunSummary } from './summary.js';
import { oneLine } from './text.js';

export type StartPorts = CallerPorts &
  RunnerPorts &
  Needs<
    | 'agentFiles'
    | 'capRecords'
    | 'catalog'
    | 'classifier'
    | 'configFiles'
    | 'credentials'
    | 'routerProcess'
    | 'supervisors'
    | 'workTrees'
  >;

export interface RunRequest extends Choice {
  readonly directory: string;
  readonly env: Environment;
  readonly task: string;
  /** The name of the file that the task came from. */
  readonly taskFile?: string;
  readonly permissionMode?: string;
  readonly worktree?: boolean;
  /** A shell command that the work must pass. */
  readonly check?: string;
}

/** So that a run which cannot start is refused, and leaves nothing behind. */
async function firstRunner(ports: StartPorts, setting: Setting & { order: RunOrder }): Promise<Result<Runner>> {
  const causes: string[] = [];
  for (const { candidate } of await turnsOf(ports, setting.around, setting.order.candidates)) {
    const runner = await prepareRunner(ports, setting, candidate);
    if (runner._tag === 'Right') return runner;
    const { name } = harnessRouteOf(setting.around.source.config, candidate);
    causes.push(`${formatCandidate(candidate)} via ${name}: ${runner.left}`);
  }
  return fail('conflict', `Nothing was started.${causes.length > 1 ? '\n' : ' '}${causes.join('\n')}`);
}

async function launch({ runs, supervisors, workTrees }: StartPorts, run: Run, task: string): Promise<Result<void>> {
  const { order } = run;
  const created = await runs.create(run, task);
  const started = created._tag === 'Left' ? created : await supervisors.start(order.id);
  if (started._tag === 'Right') return started;
  if (created._tag === 'Right') await runs.remove(order);
  if (order.worktree) await workTrees.remove(order.worktree);
  return started;
}

/** The longest run of plain words, which a shell's quoting leaves as it is. */
const clueIn = (text: string): string =>
  (text.slice(0, 500).match(/[\p{L}\d ./_-]+/gu) ?? []).reduce((a, b) => (b.length > a.length ? b : a), '');

interface Planned {
  readonly run: Run;
  readonly task: string;
}

/** Refuses what cannot start, and starts nothing. */
async function planRun(ports: StartPorts, request: RunRequest, group?: string): Promise<Result<Planned>> {
  const { clock, configFiles, runs } = ports;
  const { directory, env } = request;
  const task = checkedTask(request.task);
  if (task._tag === 'Left') return task;
  const source = await checkedConfig(ports, directory);
  if (source._tag === 'Left') return source;
  const candidateList = candidatesFor(request, source.right);
  if (candidateList._tag === 'Left') return candidateList;
  const caller = await callerOf(ports, env, clueIn(request.taskFile?.split('/').at(-1) ?? task.right));
  if (caller._tag === 'Left') return caller;

  const { agent, ...chosen } = candidateList.right;
  const { grants, session, parentAgent } = caller.right;
  const refusal =
    caller.right.agent && delegationRefusal(caller.right.agent, agent, () => generatedAgents(source.right.config));
  if (refusal) return fail('conflict', refusal);
  const roleText = await ports.agentFiles.role(agent.role, source.right);
  if (roleText._tag === 'Left') return roleText;
  const { access, isLowered } = accessFor({ ...agent, directory, mode: request.permissionMode, grants });
  if (group && access === 'read-only')
    return fail(
      'bad-input',
      'Several models are compared by their changes, and this run is read-only. Start one for each.',
    );
  if (request.worktree && access === 'read-only')
    return fail('bad-input', '--worktree is for a run that writes, and this one is read-only. Leave it out.');
  if (access === 'edit' && !request.worktree && runs.isInside(directory))
    return fail('conflict', `${directory} holds sonata's own state, which a run must not edit. Start it in a project.`);

  const id = runs.newId();
  const asked: RunOrder = {
    ...{ id, directory, access, session, parentAgent, ...chosen },
    writes: agent.writes,
    startedAt: clock.now(),
    title: oneLine(task.right.split('\n', 1).join(), 60),
    root: await configFiles.projectRoot(directory),
    project: await configFiles.mainRoot(directory),
    isAccessLowered: isLowered,
    settings: source.right.config.run,
    task: caller.right.task ?? id,
  };
  const around = await boundSurroundings(ports, capGuardOf(ports, asked), directory);
  if (around._tag === 'Left') return around;
  const tiered = agent.tier === 'auto' ? await withClassifiedTier(ports, asked, around.right, task.right) : asked;
  const order = { ...tiered, candidates: await authorsLast(ports, { ...tiered, agent: id }, source.right.config) };
  const runner = await firstRunner(ports, { order, around: around.right });
  if (runner._tag === 'Left') return runner;
  const check =
    request.check === undefined ? right(undefined) : planCheck(request.check, order, caller.right, source.right);
  if (check._tag === 'Left') return check;

  const { name: model, route } = runner.right;
  const run = {
    order: { ...order, check: check.right, group },
    status: { model, harness: route.name, activeAt: clock.now(), approvals: [], attempts: [] },
  };
  return right({ run, task: task.right });
}

async function startPlanned(ports: StartPorts, planned: Planned, hasWorktree = false): Promise<Result<RunSummary>> {
  const { order, status } = planned.run;
  const worktree = hasWorktree ? await ports.workTrees.add(order.directory, order.id) : right(undefined);
  if (worktree._tag === 'Left') return worktree;
  const run = { order: { ...order, worktree: worktree.right }, status };
  const launched = await launch(ports, run, planned.task);
  return launched._tag === 'Left' ? launched : right(summaryOf(run, await ports.runs.inbox(order.id)));
}

/** Hands a task to a supervisor of its own, which outlives this process. */
export async function startRun(ports: StartPorts, request: RunRequest): Promise<Result<RunSummary>> {
  const planned = await planRun(ports, request);
  return planned._tag === 'Left' ? planned : startPlanned(ports, planned.right, request.worktree);
}

const MOST_MODELS = 8;

/** Starts the task on each model, in a worktree of its own, or on none if one of them cannot start. */
export async function startGroup(
  ports: StartPorts,
  request: RunRequest,
  models: readonly string[],
): Promise<Result<GroupSummary>> {
  if (models.length > MOST_MODELS) return fail('bad-input', `Give at most ${MOST_MODELS} models.`);
  const id = ports.runs.newId();
  const plans: Planned[] = [];
  for (const model of models) {
    const planned = await planRun(ports, { ...request, model, worktree: true }, id);
    if (planned._tag === 'Left') return planned;
    plans.push(planned.right);
  }
  const runs: RunSummary[] = [];
  for (const planned of plans) {
    const started = await startPlanned(ports, planned, true);
    if (started._tag === 'Left') {
      for (const run of runs) await ports.runs.requestCancel(run.id);
      return started;
    }
    runs.push(started.right);
  }
  return right(groupOf(id, runs));
}
