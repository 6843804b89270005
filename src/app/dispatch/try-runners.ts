import { left, right, type Either } from 'fp-ts/lib/Either.js';
import { formatCandidate } from '../../domain/config/effort.js';
import type { Candidate, Needs, RunOrder, Snapshot } from '../../ports/index.js';
import { messageOf } from '../../ports/problem.js';
import { startRouter } from '../router/control-router.js';
import { Attempt, type AttemptPorts, type AttemptResult } from './attempt.js';
import { changesBetween } from './changes.js';
import { CheckedWork, type CheckPorts } from './checked-work.js';
import { harnessRouteOf } from './choose-candidates.js';
import { noteDown, noteUp, turnsOf, type Turn } from './cool-downs.js';
import { harnessEnvironment, routedEnvironment, type Environment } from './environment.js';
import type { Journal } from './journal.js';
import { noteSilence, patienceSeconds } from './patience.js';
import { promptOf } from './prompt.js';
import { shownChanges } from './shown-changes.js';
import { CANCELLED, type Ending, type Unserved } from './report.js';
import { moneyRefusal, prepareRunner, type Runner, type Setting } from './runner.js';
import { abridged } from './text.js';
import { turnEndOf } from './turn-end.js';
import { workFolderOf } from './work-folder.js';

export type WalkPorts = AttemptPorts &
  CheckPorts &
  Needs<'agentFiles' | 'configFiles' | 'credentials' | 'dependencies' | 'routerProcess' | 'runs' | 'workTrees'>;

export interface Walk extends Setting {
  readonly order: RunOrder;
  readonly env: Environment;
  readonly journal: Journal;
  readonly cancelled: AbortSignal;
}

async function environmentFor(
  { credentials, routerProcess }: WalkPorts,
  { order, env: inherited }: Walk,
  { harness }: Runner,
): Promise<Either<string, Environment>> {
  const { id, role, tier, session, parentAgent, root, trial } = order;
  const env = { ...inherited, ...trial?.variables };
  if (harness.usage !== 'router') return right(harnessEnvironment(env, id));
  const token = await credentials.routerToken();
  if (token._tag === 'Left') return left(token.left.message);
  const started = await startRouter({ routerProcess });
  if (started._tag === 'Left') return left(started.left.message);
  const { port } = started.right;
  const routing = { port, token: token.right, projectRoot: root };
  return right(routedEnvironment(env, routing, { run: id, role, tier, session, parentAgent }));
}

function endingOrCause({ outcome, stop, departures, isUsageUnseen }: AttemptResult): Either<Unserved, Ending> {
  const notes = (...cause: string[]): string[] => [
    ...departures,
    ...cause,
    ...(isUsageUnseen ? ['usage unobserved: the harness did not say what it spent'] : []),
  ];
  const body = outcome.kind === 'finished' ? outcome.report.trim() : '';
  // What a model says once it has been stopped is no report, but the call that reaches a cap may be its last.
  if (body && (!stop || stop.kind === 'money')) return right({ state: 'DONE', notes: notes(), body, isUsageUnseen });
  switch (stop?.kind) {
    case 'cancelled':
      return right({ state: 'CANCELLED', notes: notes(stop.message) });
    case 'money':
      return right({ state: 'FAILED', notes: notes(`stopped: ${stop.message}`) });
    case 'retrying':
      return left({ cause: stop.message });
    case 'silent':
      return left({ cause: stop.message, wasSilent: true });
    case 'unanswered':
    case 'timed-out': {
      const cause = `timed out: ${stop.message}`;
      const ending: Ending = { state: 'FAILED', notes: notes(cause) };
      // Nobody is there to answer the next model either.
      return stop.kind === 'unanswered' ? right(ending) : left({ cause, ifLast: ending });
    }
    default:
      return left({ cause: outcome.kind === 'failed' ? outcome.message : 'it ended without a report' });
  }
}

/** Whether one of these is not cooling and may start. */
async function hasReady(ports: WalkPorts, walk: Walk, turns: readonly Turn[]): Promise<boolean> {
  for (const { candidate, cooling } of turns)
    if (!cooling && (await prepareRunner(ports, walk, candidate))._tag === 'Right') return true;
  return false;
}

/** One go at the task. */
interface Go {
  readonly later: readonly Turn[];
  readonly mayHaveChangedFiles: () => Promise<boolean>;
  readonly checked?: CheckedWork;
  readonly feedback?: string;
}

async function tryCandidate(
  ports: WalkPorts,
  walk: Walk,
  candidate: Candidate,
  { later, mayHaveChangedFiles, checked, feedback }: Go,
): Promise<Either<Unserved, Ending>> {
  const { order, journal, cancelled } = walk;
  const { id, access } = order;
  const runner = await prepareRunner(ports, walk, candidate, () => !cancelled.aborted);
  if (runner._tag === 'Left') return cancelled.aborted ? right(CANCELLED) : left({ cause: runner.left });
  const env = await environmentFor(ports, walk, runner.right);
  if (env._tag === 'Left') return left({ cause: env.left });
  const role = await ports.agentFiles.role(order.role, walk.around.source);
  if (role._tag === 'Left') return left({ cause: role.left.message });
  if (cancelled.aborted) return right(CANCELLED);
  const stopped = feedback ? undefined : await checked?.clearTree();
  if (stopped) return right(stopped);
  const directory = workFolderOf(order);
  const shown = { role: order.role, harness: runner.right.route.name, directory };
  const prompt = promptOf({
    role: role.right.prompt,
    instructions: await ports.workTrees.instructions(order.root),
    changes: access === 'read-only' ? await shownChanges(ports, shown) : undefined,
    access,
    attempts: checked ? [] : journal.status.attempts,
    feedback,
    declined: journal.declined,
    task: await ports.runs.taskOf(id),
  });
  const scratch = await ports.runs.freshScratch(id);
  const givingWay = {
    patienceSeconds: await patienceSeconds(ports, walk.around, runner.right),
    isOtherReady: () => hasReady(ports, walk, later),
    mayHaveChangedFiles,
  };
  if (walk.cancelled.aborted) return right(CANCELLED);

  const { name, route } = runner.right;
  journal.update({
    model: name,
    harness: route.name,
    ranInstead: undefined,
    step: undefined,
    lastMessage: undefined,
    check: undefined,
  });
  journal.log(`== ${name} via ${route.name}`);
  const task = { directory, copyOf: order.trial && order.directory, scratch, env: env.right, access, prompt };
  const startedAt = ports.clock.now();
  const result = await new Attempt(ports, journal, runner.right, givingWay).run(task, cancelled);
  // Where a harness tells of each tool call, a change without one is somebody else's.
  if (
    journal.status.step !== undefined ||
    result.outcome.kind === 'finished' ||
    runner.right.harness.usage === 'unobserved'
  )
    checked?.noteWorker(name);
  // The router's refusal at a cap reaches the claude harness as any other failure does.
  const message =
    result.outcome.kind === 'failed' && !result.stop ? await moneyRefusal(ports, runner.right) : undefined;
  const ended: AttemptResult = message ? { ...result, stop: { kind: 'money', message } } : result;
  if (order.trial) journal.update({ turnEnd: turnEndOf(ended, runner.right.harness) });
  const tried = endingOrCause(ended);
  const unkept = (error: unknown): void => journal.log(`== its record was not updated: ${messageOf(error)}`);
  if (result.silentSeconds !== undefined)
    await noteSilence(ports, walk.around, candidate, result.silentSeconds).catch(unkept);
  if (result.isReached || (result.outcome.kind === 'finished' && !result.stop))
    await noteUp(ports, walk.around, candidate).catch(unkept);
  else if (tried._tag === 'Left')
    await noteDown(ports, walk.around, candidate, { startedAt, cause: tried.left.cause }).catch(unkept);
  return tried;
}

/** On those of `later` that rank above the candidate. */
function passedOver({ order, around }: Walk, candidate: Candidate, later: readonly Turn[]): string[] {
  const above = order.candidates.slice(0, order.candidates.indexOf(candidate));
  return later
    .filter((turn) => !turn.isSecond && above.includes(turn.candidate))
    .map(
      ({ candidate: other, cooling = '' }) =>
        `${formatCandidate(other)} via ${harnessRouteOf(around.source.config, other).name} passed over: ${cooling}`,
    );
}

const snapshotFor = async ({ workTrees }: WalkPorts, { order }: Walk): Promise<Snapshot | undefined> =>
  order.access === 'read-only' ? new Map() : workTrees.snapshot(workFolderOf(order));

async function tryInTurn(ports: WalkPorts, walk: Walk, first?: Snapshot, checked?: CheckedWork): Promise<Ending> {
  const { order, journal, around } = walk;
  const snapshot = (): Promise<Snapshot | undefined> => snapshotFor(ports, walk);
  const higherTiers = order.check?.higherTiers ?? [];
  let latest = first;
  const turns = await turnsOf(ports, around, order.candidates);
  for (const { candidates } of higherTiers) turns.push(...(await turnsOf(ports, around, candidates)));
  for (const [at, { candidate }] of turns.entries()) {
    const higher = higherTiers.find(({ candidates }) => candidates.includes(candidate));
    if (higher) journal.moveUp(higher);
    const later = turns.slice(at + 1);
    const passed = passedOver(walk, candidate, later);
    for (const line of passed) journal.log(`== ${line}`);
    const before = latest;
    const mayHaveChangedFiles = async (): Promise<boolean> => changesBetween(before, await snapshot())?.length !== 0;
    const work = (feedback?: string): Promise<Either<Unserved, Ending>> =>
      tryCandidate(ports, { ...walk, order: journal.order }, candidate, {
        later,
        mayHaveChangedFiles,
        checked,
        feedback,
      });
    const tried = await (checked ? checked.untilPassed(candidate, work) : work());
    latest = await snapshot();
    const changed = changesBetween(checked?.baseline ?? first, latest);
    if (tried._tag === 'Right') return { ...tried.right, notes: [...tried.right.notes, ...passed], changed };
    const { cause, ifLast, wasSilent } = tried.left;
    if (wasSilent) turns.push({ candidate, cooling: cause, isSecond: true });
    if (ifLast && later.length === 0) return { ...ifLast, changed };

    const attempt = {
      model: formatCandidate(candidate),
      harness: harnessRouteOf(around.source.config, candidate).name,
      cause,
      changed: checked
        ? []
        : abridged(changesBetween(before, latest) ?? ['any file, since the tree is too large to watch']),
    };
    journal.log(`== ${attempt.model} via ${attempt.harness} failed: ${cause}`);
    journal.update({ attempts: [...journal.status.attempts, attempt] });
  }
  return { state: 'FAILED', notes: [], changed: changesBetween(checked?.baseline ?? first, latest) };
}

/** Gives the task to each candidate in turn, until one reports and passes any check, or the run is stopped. */
export async function tryRunners(ports: WalkPorts, walk: Walk): Promise<Ending> {
  const { check, group, directory, worktree } = walk.order;
  if (worktree && (check || group)) await walk.journal.whileBusy(ports.dependencies.copyInto(directory, worktree.path));
  const first = await snapshotFor(ports, walk);
  if (!check) return tryInTurn(ports, walk, first);
  const checked = new CheckedWork(ports, { ...walk, check, config: walk.around.source.config }, first);
  return (await checked.begin()) ?? checked.end(await tryInTurn(ports, walk, first, checked));
}
