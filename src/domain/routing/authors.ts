// A model is blind to its own mistakes, so a review goes first to one that did not write the change.
import type { Attempt, AttemptFilter, Candidate, Config, ModelConfig, Needs, Role } from '../../ports/index.js';
import { asDeclared } from '../config/roles.js';
import { isReadOnly } from '../known/roles.js';
import { DAY_MS } from '../money/amounts.js';
import { sumOf } from '../money/tally.js';
import { isSameModel } from '../ranking/names.js';
import type { Assignment, RouterContext } from './context.js';

/** How far back the ledger is read. */
const MOST_DAYS = 7;
const MOST_CALLS = 2000;

/** How many calls of the writing each model answered, by its key. */
type Authors = ReadonlyMap<string, number>;

export interface Review extends Pick<Attempt, 'project' | 'session' | 'agent' | 'task'> {
  readonly role?: Role;
}

/** Only calls that had ended when the review began, so that the answer is the same whenever it is asked. */
function callsBefore({ agent, role }: Review, newestFirst: readonly Attempt[]): readonly Attempt[] {
  const index = newestFirst.findLastIndex((call) => call.agent === agent && call.role === role);
  const begunAt = newestFirst[index]?.startedAt ?? Infinity;
  return newestFirst.slice(index + 1).filter(({ startedAt, durationMs = 0 }) => startedAt + durationMs <= begunAt);
}

export const isWriting = ({ role, route, outcome }: Attempt, config: Config): boolean =>
  outcome === 'answered' && route !== 'judge' && role !== undefined && !isReadOnly(asDeclared(config, { role }));

/** The calls of the last task that wrote, and of all that wrote beside it. */
function latestWriting(newestFirst: readonly Attempt[], config: Config): Attempt[] {
  const writing = newestFirst.filter((call) => isWriting(call, config));
  // A tier that stands in for Claude always has the last word, if only to start the review.
  const last = writing.find(({ route }) => route !== 'stand-in');
  return last ? writing.slice(0, writing.findLastIndex(({ task }) => task === last.task) + 1) : writing;
}

function idsOf(model: ModelConfig | undefined, { models }: Config): string[] {
  const { native, harness } = model ?? {};
  // The claude harness names a model by its key.
  const harnessId = harness?.name === 'claude' ? models.get(harness.id)?.native?.id : harness?.id;
  return [native?.id, harnessId].filter((id) => id !== undefined);
}

function authorsAmong(writing: readonly Attempt[], config: Config): Authors {
  const gateways = [...config.gateways.keys()];
  const calls = new Map<string, number>();
  for (const { modelId } of writing) calls.set(modelId, (calls.get(modelId) ?? 0) + 1);
  const models = [...config.models.values()].map((model) => ({ key: model.key, ids: idsOf(model, config) }));
  const writers = [...calls].map(([id, count]) => ({
    // A key with both routes says that its two ids are one model.
    ids: [id, ...models.flatMap(({ ids }) => (ids.includes(id) ? ids : []))],
    count,
  }));
  const callsOf = (ids: readonly string[]): number =>
    sumOf(writers, (writer) =>
      writer.ids.some((one) => ids.some((other) => isSameModel(one, other, gateways))) ? writer.count : 0,
    );
  return new Map(models.map(({ key, ids }) => [key, callsOf(ids)]));
}

/** Those of the review's session, or else of its project, newest first. */
export async function recentCalls(
  { clock, store }: Needs<'clock' | 'store'>,
  { session, project }: Review,
): Promise<Attempt[]> {
  const where: AttemptFilter = session === undefined ? { project } : { session };
  const recent = await store.recent({ ...where, since: clock.now() - MOST_DAYS * DAY_MS }, MOST_CALLS);
  return recent._tag === 'Right' ? recent.right : [];
}

async function authorsOf(ports: Needs<'clock' | 'store'>, review: Review, config: Config): Promise<Authors> {
  const calls = callsBefore(review, await recentCalls(ports, review));
  return authorsAmong(latestWriting(calls, config), config);
}

const hasChoice = (role: Role | undefined, candidates: readonly Candidate[]): boolean =>
  role === 'review' && candidates.length > 1;

/** Whoever wrote most comes last, and the others keep their ranks. */
const behindTheRest = (authors: Authors, candidates: readonly Candidate[]): Candidate[] =>
  candidates.toSorted((a, b) => (authors.get(a.key) ?? 0) - (authors.get(b.key) ?? 0));

/** A run's candidates, in the order to try them. */
export async function authorsLast(
  ports: Needs<'clock' | 'store'>,
  run: Review & { readonly candidates: readonly Candidate[] },
  config: Config,
): Promise<readonly Candidate[]> {
  const { role, candidates } = run;
  return hasChoice(role, candidates) ? behindTheRest(await authorsOf(ports, run, config), candidates) : candidates;
}

/** The same for an agent's request. The ledger is read once for a conversation. */
export async function withAuthorsLast(router: RouterContext, assignment: Assignment): Promise<Assignment> {
  const { caller, candidateList, around } = assignment;
  const { session, agent } = caller;
  const { role, candidates } = candidateList;
  if (session === undefined || !hasChoice(role, candidates)) return assignment;
  const authors = await router.state.authors.memo(`${session} ${agent ?? ''}`, () =>
    authorsOf(router, { session, agent, role }, around.source.config),
  );
  return { ...assignment, candidateList: { ...candidateList, candidates: behindTheRest(authors, candidates) } };
}
