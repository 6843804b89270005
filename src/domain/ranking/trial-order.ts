// What trials say of two candidates on the tasks that they share, and the frontier and the orders that follow.
import type { Tier } from '../../ports/index.js';
import { sumOf } from '../money/tally.js';
import { inTheirPlaces } from './in-their-places.js';
import { compareScores, wilsonInterval, type TrialScore } from './trial-scores.js';

/** Fewer tasks than this show nothing. */
const FEWEST_TASKS = 3;

/** The share of another's solved tasks that a candidate must reach to pass it on cost. In `complex` none does. */
const BARGAIN_SOLVES: Readonly<Record<Tier, number>> = { simple: 0.5, normal: 0.75, complex: Infinity };

interface Side {
  readonly solved: number;
  /** Of each shared task. Absent where there is no cost to weigh. */
  readonly costs?: readonly number[];
}

/** As in a benchmark's ranking, a subscription's work counts at list prices, and what is free has no cost to weigh. */
export function weighedCost({ cost, isCostUnknown }: Pick<TrialScore, 'cost' | 'isCostUnknown'>): number | undefined {
  const amount = cost.priced + cost.covered;
  return !isCostUnknown && cost.unpricedTokens === 0 && amount > 0 ? amount : undefined;
}

const total = (costs: readonly number[]): number => sumOf(costs, (cost) => cost);

function onSharedTasks(first: TrialScore, second: TrialScore): { tasks: number; own: Side; other: Side } {
  const shared = [...first.results.keys()].filter((task) => second.results.has(task));
  const sideOf = ({ results, costs, isCostUnknown }: TrialScore): Side => {
    const weighed = shared.flatMap((task) => {
      const cost = costs.get(task);
      return (cost && weighedCost({ cost, isCostUnknown })) ?? [];
    });
    const solved = shared.filter((task) => results.get(task)).length;
    return { solved, costs: weighed.length === shared.length ? weighed : undefined };
  };
  return { tasks: shared.length, own: sideOf(first), other: sideOf(second) };
}

function outdoes(first: TrialScore, second: TrialScore): boolean {
  const { tasks, own, other } = onSharedTasks(first, second);
  if (tasks < Math.min(FEWEST_TASKS, second.tasks) || !own.costs || !other.costs) return false;
  const [gain, saving] = [own.solved - other.solved, total(other.costs) - total(own.costs)];
  return gain >= 0 && saving >= 0 && gain + saving > 0;
}

/** Those that solved something at a known cost, and that no other outdoes on both counts. */
export const trialFrontier = (scores: readonly TrialScore[]): TrialScore[] =>
  scores.filter(
    (score) => score.solved > 0 && weighedCost(score) !== undefined && !scores.some((other) => outdoes(other, score)),
  );

/** Cheaper per solved task even at the worst end of its interval and the best of the other's, and not by one outlier. */
function isBargain(first: TrialScore, second: TrialScore, tier: Tier): boolean {
  const { tasks, own, other } = onSharedTasks(first, second);
  if (tasks < FEWEST_TASKS || !own.costs || !other.costs) return false;
  if (own.solved < BARGAIN_SOLVES[tier] * Math.max(1, other.solved)) return false;
  const cheaper = own.costs.filter((cost, task) => cost < (other.costs?.[task] ?? 0)).length;
  const atWorst = total(own.costs) / wilsonInterval(own.solved, tasks).low;
  return cheaper > tasks / 2 && atWorst < total(other.costs) / wilsonInterval(other.solved, tasks).high;
}

const solvedNoneBeside = (score: TrialScore, other: TrialScore): boolean =>
  score.solved === 0 && compareScores(other, score).onlyFirst >= FEWEST_TASKS;

function precedes(first: TrialScore, second: TrialScore, tier: Tier): boolean {
  if (solvedNoneBeside(second, first) || isBargain(first, second, tier)) return true;
  const { isClear, onlyFirst, onlySecond } = compareScores(first, second);
  return isClear && onlyFirst > onlySecond && !isBargain(second, first, tier);
}

/** Each comes after those that `isBefore` it, and nothing else moves. Evidence that runs in a circle moves nothing. */
function promoted<Item>(items: readonly Item[], isBefore: (first: Item, second: Item) => boolean): Item[] {
  const direct = new Map(items.map((item) => [item, items.filter((other) => isBefore(other, item))]));
  const allBefore = (item: Item): Set<Item> => {
    const found = new Set(direct.get(item));
    for (const each of found) direct.get(each)?.forEach((earlier) => found.add(earlier));
    return found;
  };
  const order = new Set<Item>();
  const place = (item: Item): void => {
    if (order.has(item)) return;
    for (const earlier of direct.get(item) ?? []) if (!allBefore(earlier).has(item)) place(earlier);
    order.add(item);
  };
  items.forEach(place);
  return [...order];
}

/**
 * A saved list in the order that trials suggest. Tried candidates trade places among themselves, so the others keep
 * theirs. Only one that solved nothing, where one of `all` solved several, falls behind the untried.
 */
export function trialOrder<Item extends { readonly score?: TrialScore }>(
  saved: readonly Item[],
  tier: Tier,
  all: readonly TrialScore[],
): Item[] {
  const tried = promoted(
    saved.filter(({ score }) => score),
    (first, second) => !!first.score && !!second.score && precedes(first.score, second.score, tier),
  );
  const order = inTheirPlaces(saved, tried);
  const isLast = ({ score }: Item): boolean => !!score && all.some((other) => solvedNoneBeside(score, other));
  return [...order.filter((item) => !isLast(item)), ...order.filter(isLast)];
}
