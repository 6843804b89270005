import { right } from 'fp-ts/lib/Either.js';
import type { AgentName } from '../../domain/config/agent-name.js';
import { accessOfMode, type Grant } from '../../domain/delegation/access.js';
import type { Needs, Result, RunOrder } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { isInSession, RUN_VARIABLE, SESSION_VARIABLE, type Environment } from './environment.js';
import { workFolderOf } from './work-folder.js';

export type CallerPorts = Needs<'clock' | 'runs' | 'sessions' | 'store'>;

/** Whoever starts a run. */
export interface Caller extends Partial<Pick<RunOrder, 'session' | 'parentAgent' | 'task'>> {
  readonly grants: readonly Grant[];
  /** For a run, what it counts as under the delegation rule. */
  readonly agent?: AgentName;
  readonly mayBeSubagent?: boolean;
}

/** Between a command's hook and its start, the user may take a while to allow it. */
const ANNOUNCED_WITHIN_MS = 10 * 60_000;

async function callingRun({ runs }: CallerPorts, id: string): Promise<Result<Caller>> {
  const run = await runs.find(id);
  if (run._tag === 'Left')
    return fail(
      'not-found',
      `${RUN_VARIABLE} says that this is inside a run, whose limits are unknown. ${run.left.message}`,
    );
  const { access, role, writes, tier, session, task } = run.right.order;
  return right({
    grants: [{ access, directory: workFolderOf(run.right.order) }],
    agent: { role, writes, tier },
    session,
    parentAgent: id,
    task,
  });
}

async function callingSession(ports: CallerPorts, session: string, clue: string): Promise<Caller> {
  const { clock, runs, sessions, store } = ports;
  const { directory, permissionMode } = (await sessions.find(session)) ?? {};
  const recent = (await runs.announcedIn(session)).filter(({ at }) => at > clock.now() - ANNOUNCED_WITHIN_MS);
  const calls = recent.filter(({ command }) => command.includes(clue));
  // The session's record has the mode of whichever agent last used a tool, and agents' modes can differ.
  const modes = [permissionMode, ...calls.slice(-1).flatMap((call) => call.permissionMode ?? [])];
  const parentAgent = calls.at(-1)?.agent;
  const task = parentAgent === undefined ? undefined : await store.taskOf(parentAgent);
  return {
    grants: modes.map((mode) => ({ access: accessOfMode(mode), directory })),
    session: session || undefined,
    parentAgent,
    mayBeSubagent: (calls.length > 0 ? calls : recent).some(({ agent }) => agent !== undefined),
    task: (task?._tag === 'Right' ? task.right : undefined) ?? parentAgent,
  };
}

/** `clue` is a piece of the command line, by which it is found among those that the session's hook saw. */
export async function callerOf(ports: CallerPorts, env: Environment, clue: string): Promise<Result<Caller>> {
  const run = env[RUN_VARIABLE];
  if (run) return callingRun(ports, run);
  return right(isInSession(env) ? await callingSession(ports, env[SESSION_VARIABLE] ?? '', clue) : { grants: [] });
}
