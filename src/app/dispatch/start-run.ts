import { right } from 'fp-ts/lib/Either.js';
import { formatCandidate } from '../../domain/config/effort.js';
import { accessFor } from '../../domain/delegation/access.js';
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

/** Hands a task to a supervisor of its own, which outlives this process. */
export async function startRun(ports: StartPorts, request: RunRequest): Promise<Result<RunSummary>> {
  const { clock, configFiles, runs, workTrees } = ports;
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
  const refusal = caller.right.agent && delegationRefusal(caller.right.agent, agent);
  if (refusal) return fail('conflict', refusal);
  const roleText = await ports.agentFiles.role(agent.role, source.right);
  if (roleText._tag === 'Left') return roleText;
  const { access, isLowered } = accessFor({ ...agent, directory, mode: request.permissionMode, grants });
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
  const worktree = request.worktree ? await workTrees.add(directory, id) : right(undefined);
  if (worktree._tag === 'Left') return worktree;

  const { name: model, route } = runner.right;
  const run = {
    order: { ...order, worktree: worktree.right },
    status: { model, harness: route.name, activeAt: clock.now(), approvals: [], attempts: [] },
  };
  const launched = await launch(ports, run, task.right);
  return launched._tag === 'Left' ? launched : right(summaryOf(run, await runs.inbox(id)));
}
