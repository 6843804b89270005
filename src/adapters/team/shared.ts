// What may leave the machine. Each field is named here, so that a new one stays at home until it is added.
import { createHash } from 'node:crypto';
import type { Attempt, Cost, Outcome } from '../../ports/index.js';

const LONGEST_NAME = 200;
/** A UUID, or a word too short for a key, as are the ids of Claude Code's agents and of runs. */
const PLAIN_ID = /^(?:(?:main-)?[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\w-]{1,20})$/i;
/** Local servers name a model by its file or folder, and a harness puts its provider before that. */
const PATH = /(?:^|[/:=])(?:[/.]|~\/)|^~\w+\/.*\/|\\|\.(?:gguf|ggml|safetensors|bin|onnx|llamafile)$/i;

/** PostgreSQL takes neither a NUL nor half a character, and a teammate's terminal should get no escape. */
export const sharedText = (text: string): string => text.slice(0, LONGEST_NAME).replace(/[\p{Cc}\p{Cs}]/gu, '\uFFFD');

/** A caller can put anything in an id, so any other goes as its digest, which is itself a plain id. */
export const sharedId = (id: string): string =>
  PLAIN_ID.test(id) ? id : createHash('sha256').update(id).digest('hex').slice(0, 20);

/** Of a path or a URL, only the last part. */
export function sharedName(name: string): string {
  if (!PATH.test(name)) return sharedText(name);
  const path = name.replace(/[?#].*/s, '').replace(/^\w+:\/\/[^/]*@/, '');
  return sharedText(path.split(/[/\\]/).findLast(Boolean) ?? '');
}

const ifAny = <Value, Shared>(value: Value | undefined, share: (value: Value) => Shared): Shared | undefined =>
  value === undefined ? undefined : share(value);

/** The columns are whole numbers, and one count that is not would hold up every row behind it. */
const whole = (count: number): number => Math.min(Math.round(count) || 0, Number.MAX_SAFE_INTEGER);

const sharedCost = ({ priced, covered, unpricedTokens }: Cost): Cost => ({
  priced: whole(priced),
  covered: whole(covered),
  unpricedTokens: whole(unpricedTokens),
});

type Candidate = Pick<Attempt, 'tier' | 'model' | 'gateway' | 'modelId' | 'effort'>;

const sharedCandidate = ({ tier, model, gateway, modelId, effort }: Candidate): Candidate => ({
  tier,
  model: sharedName(model),
  gateway: sharedName(gateway),
  modelId: sharedName(modelId),
  effort,
});

/** `project` is the name of its project's folder. Charges are not shared: their accounts are named by config paths. */
export const sharedAttempt = (attempt: Attempt, project: string | undefined): Attempt => ({
  id: sharedId(attempt.id),
  requestId: sharedId(attempt.requestId),
  startedAt: whole(attempt.startedAt),
  project,
  session: ifAny(attempt.session, sharedId),
  agent: ifAny(attempt.agent, sharedId),
  parentAgent: ifAny(attempt.parentAgent, sharedId),
  task: ifAny(attempt.task, sharedId),
  alias: sharedName(attempt.alias),
  role: ifAny(attempt.role, sharedName),
  route: attempt.route,
  ...sharedCandidate(attempt),
  sessionModel: ifAny(attempt.sessionModel, sharedName),
  passedOver: [],
  outcome: attempt.outcome,
  durationMs: ifAny(attempt.durationMs, whole),
  usage: {
    input: whole(attempt.usage.input),
    cacheRead: whole(attempt.usage.cacheRead),
    cacheWrite: whole(attempt.usage.cacheWrite),
    output: whole(attempt.usage.output),
    reasoning: whole(attempt.usage.reasoning),
  },
  isEstimated: attempt.isEstimated,
  mends: attempt.mends,
  cost: sharedCost(attempt.cost),
});

/** Only a trial's outcome is shared. Its id, its repository, its task and `served` are digests. */
export const sharedOutcome = ({ trial, ...outcome }: Outcome): Outcome | undefined =>
  trial && {
    id: outcome.id,
    at: whole(outcome.at),
    source: 'trial',
    role: sharedName(outcome.role),
    ...sharedCandidate(outcome),
    served: outcome.served,
    hasPassed: outcome.hasPassed,
    cost: sharedCost(outcome.cost),
    isCostUnknown: outcome.isCostUnknown,
    durationMs: ifAny(outcome.durationMs, whole),
    trial: { repository: trial.repository, task: trial.task },
  };
