// Who takes part in a trial, by which route, and with what access.
import { right } from 'fp-ts/lib/Either.js';
import { formatCandidate } from '../../domain/config/effort.js';
import { accessFor } from '../../domain/delegation/access.js';
import { isReadOnly } from '../../domain/known/roles.js';
import { resolveModel } from '../../domain/routing/model-name.js';
import type { LoadedConfig, Result, RunOrder } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { callerOf } from '../dispatch/caller.js';
import { candidatesFor, type RunCandidates } from '../dispatch/choose-candidates.js';
import { RUN_VARIABLE } from '../dispatch/environment.js';
import { entrantOf, type Entrant } from './entrant.js';
import type { TrialPorts, TrialRequest } from './request.js';

/** What the orders of all a trial's runs have in common. */
export type SharedOrder = Pick<
  RunOrder,
  'directory' | 'root' | 'project' | 'role' | 'writes' | 'tier' | 'access' | 'isAccessLowered' | 'settings'
> &
  Partial<Pick<RunOrder, 'session' | 'parentAgent' | 'task'>>;

function chosenBy({ tier, models = [] }: TrialRequest, source: LoadedConfig): Result<RunCandidates> {
  const first = candidatesFor({ tier, model: models[0] }, source);
  if (first._tag === 'Left') return first;
  const whole = tier === undefined ? undefined : resolveModel(first.right.alias, source);
  const candidates = whole?._tag === 'Right' ? [...(whole.right?.candidates ?? [])] : [];
  for (const model of models) {
    const named = candidatesFor({ model }, source);
    if (named._tag === 'Left') return named;
    candidates.push(...named.right.candidates);
  }
  return right({ ...first.right, candidates });
}

export async function entrantsOf(
  ports: TrialPorts,
  request: TrialRequest,
  source: LoadedConfig,
): Promise<Result<{ entrants: Entrant[]; order: SharedOrder }>> {
  const { directory, env, permissionMode: mode = 'acceptEdits' } = request;
  if (env[RUN_VARIABLE]) return fail('conflict', "A trial is the user's to start, so a run cannot start one.");
  const chosen = chosenBy(request, source);
  if (chosen._tag === 'Left') return chosen;
  const { agent, role, tier, candidates } = chosen.right;
  if (isReadOnly(agent))
    return fail('bad-input', `A trial's tasks change code, and ${role} is read-only. Name a tier of code.`);
  const caller = await callerOf(ports, env, 'trial');
  if (caller._tag === 'Left') return caller;
  const { grants, session, parentAgent, task } = caller.right;
  const { access, isLowered } = accessFor({ ...agent, directory, mode, grants });
  if (access === 'read-only' || access === 'ask') {
    const fix = isLowered
      ? "This session's permission mode does not allow that here. Run it in your own terminal, or accept edits first."
      : `--permission-mode ${mode} does not allow that. Leave it out.`;
    return fail('conflict', `Nothing was spent. A trial's candidates must edit their copies unasked. ${fix}`);
  }
  const byKey = new Map(candidates.map((each) => [formatCandidate(each), entrantOf(source.config, each)]));
  const order = {
    ...{ directory, role, tier, access, session, parentAgent, task },
    writes: agent.writes,
    root: await ports.configFiles.projectRoot(directory),
    project: await ports.configFiles.mainRoot(directory),
    isAccessLowered: isLowered,
    settings: source.config.run,
  };
  return right({ entrants: [...byKey.values()], order });
}
