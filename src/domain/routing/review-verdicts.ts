// A review's verdict is an outcome for the candidate that wrote the work. No text of the review is kept.
import type { Attempt, Config, Cost, Needs, Outcome } from '../../ports/index.js';
import { formatCandidate } from '../config/effort.js';
import { groupBy, sumOf } from '../money/tally.js';
import { isWriting, recentCalls, type Review } from './authors.js';
import { verdictIn } from './verdict-line.js';

/** Sonata does not see what the user or a shell command wrote, and after this long that may be what is reviewed. */
const LONGEST_WAIT_MS = 60 * 60_000;

const endOf = ({ startedAt, durationMs = 0 }: Attempt): number => startedAt + durationMs;
const candidateOf = ({ gateway, modelId, effort }: Attempt): string => JSON.stringify([gateway, modelId, effort]);

/** The calls that wrote since the review before this one, oldest first. None if they cannot be told from other work. */
function workReviewed({ agent, task }: Review, calls: readonly Attempt[], config: Config): Attempt[] {
  const own = calls.findIndex((call) => call.agent === agent && call.role === 'review');
  const before = own < 0 ? calls : calls.slice(0, own);
  const writers = new Set(calls.filter((call) => isWriting(call, config)).map((call) => call.task));
  // An author briefs the reviewer that it starts, and so can have any verdict.
  if (writers.has(task)) return [];

  const writing = before.filter((call) => isWriting(call, config));
  const reviews = groupBy(
    before.filter(({ role, route, task }) => role === 'review' && route !== 'judge' && !writers.has(task)),
    (call) => call.agent ?? '',
  );
  for (const review of [...[...reviews.values()].reverse(), []]) {
    const [begunAt, endedAt] = [review[0]?.startedAt ?? -Infinity, Math.max(...review.map(endOf))];
    const earlier = new Set(writing.filter(({ startedAt }) => startedAt < begunAt).map((call) => call.task));
    const since = writing.filter(({ startedAt }) => startedAt >= begunAt);
    // An agent is called once more after it has handed its report back.
    const tasks = [...groupBy(since, (call) => call.task ?? '').values()].filter(
      (each) => each.length > 1 || !earlier.has(each[0]?.task),
    );
    const work = tasks.flat();
    if (work.length === 0) continue;
    const wasUnderWay = work.some((call) => earlier.has(call.task) && call.startedAt < endedAt);
    const isSideBySide = work.some((call, index) => call.startedAt < (work[index - 1]?.startedAt ?? -Infinity));
    return wasUnderWay || isSideBySide ? [] : work;
  }
  return [];
}

/** Undefined unless one candidate did all of the work, in one role, and not in Claude's place. */
function outcomeOf(work: readonly Attempt[], calls: readonly Attempt[]): Omit<Outcome, 'at' | 'hasPassed'> | undefined {
  const [first] = work;
  const role = first?.role;
  if (!first || !role) return undefined;
  const isOwn = (call: Attempt): boolean => candidateOf(call) === candidateOf(first) && call.role === role;
  if (!work.every((call) => isOwn(call) && call.route !== 'stand-in')) return undefined;
  const tasks = new Set(work.map(({ task }) => task));
  // Its calls that failed were paid for too.
  const paid = calls
    .slice(calls.indexOf(first))
    .filter((call) => tasks.has(call.task) && isOwn(call) && call.route !== 'judge');
  const total = (part: keyof Cost): number => sumOf(paid, ({ cost }) => cost[part]);
  const { project, tier, model, gateway, modelId, effort } = first;
  return {
    ...{ id: `review ${first.id}`, source: 'review', project, role, tier, model, gateway, modelId, effort },
    cost: { priced: total('priced'), covered: total('covered'), unpricedTokens: total('unpricedTokens') },
  };
}

/** Whether Claude itself has edited files since the review before this work, so that the verdict is on both. */
async function isMixed({ sessions }: Needs<'sessions'>, first: Attempt, calls: readonly Attempt[]): Promise<boolean> {
  const editedAt = first.session === undefined ? undefined : await sessions.lastEditAt?.(first.session);
  const reviewedAt = calls.slice(0, calls.indexOf(first)).findLast(({ role }) => role === 'review')?.startedAt;
  return editedAt !== undefined && editedAt >= Math.max(reviewedAt ?? -Infinity, first.startedAt - LONGEST_WAIT_MS);
}

/** Records the verdict of a review's report, if it is the first on one candidate's work. */
export async function recordVerdict(
  ports: Needs<'clock' | 'outcomes' | 'sessions' | 'store'>,
  review: Review,
  config: Config,
  report: string,
): Promise<void> {
  const isApproved = review.role === 'review' ? verdictIn(report) : undefined;
  if (isApproved === undefined || review.agent === undefined) return;
  const calls = (await recentCalls(ports, review)).filter(({ session }) => session === review.session).reverse();
  const work = workReviewed(review, calls, config);
  const [outcome, first, last, at] = [outcomeOf(work, calls), work[0], work.at(-1), ports.clock.now()];
  if (!outcome || !first || !last || at - endOf(last) > LONGEST_WAIT_MS) return;
  if (review.project !== undefined && outcome.project !== undefined && outcome.project !== review.project) return;
  if (await isMixed(ports, first, calls)) return;

  const known = await ports.outcomes.list({ since: first.startedAt });
  if (known._tag === 'Left') return;
  // Work that a check has judged is still one task, which must pass both. A trial's is in no tree that a review sees.
  const checkId = `check ${last.agent ?? ''} ${formatCandidate({ key: last.model, effort: last.effort })}`;
  const judged = known.right.find(
    ({ id, source, model }) => id === outcome.id || id === checkId || (source === 'trial' && model === last.model),
  );
  if (judged && judged.source !== 'check') return;
  const hasPassed = isApproved && (judged?.hasPassed ?? true);
  await ports.outcomes.record({ ...(judged ?? outcome), source: 'review', at, hasPassed });
}
