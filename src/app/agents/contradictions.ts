import { formatUsd, toUsd } from '../../domain/money/amounts.js';
import { sumOf } from '../../domain/money/tally.js';
import { wilsonInterval, type Interval } from '../../domain/ranking/trial-scores.js';
import type { Outcome } from '../../ports/index.js';
import { percent } from '../wording/words.js';
import type { ListedAgent } from './agent-listing.js';
import { passRecordOf, type PassRecord } from './pass-record.js';
import { passedInWords } from './pass-words.js';
import type { TrackRecords } from './track-record.js';

const FEWEST_CALLS = 30;
const FEWEST_TASKS = 10;
const FEWEST_JUDGED = 5;
/** A smaller difference in failure rates is not worth a change, however sure it is. */
const FAILURE_GAP = 0.15;
const COST_RATIO = 2;

/** The ledger speaks against `above` being tried before `below`. */
export interface Contradiction {
  readonly kind: 'passes' | 'failures' | 'cost';
  readonly above: string;
  readonly below: string;
  readonly message: string;
}

type Listed = ListedAgent['candidates'][number];
type Rule = (above: Listed, below: Listed, records: TrackRecords, agent: ListedAgent) => Contradiction | undefined;

const intervalOf = (rate: number, calls: number): Interval => wilsonInterval(Math.round(rate * calls), calls);

/** Another tier's tasks are of another difficulty. A trial gives all its candidates the same ones. */
function passesOf(candidate: Listed, records: TrackRecords, { role, tier }: ListedAgent): PassRecord {
  const isLike = (outcome: Outcome): boolean =>
    outcome.role === role && (outcome.source === 'trial' || !tier || (outcome.tier ?? tier) === tier);
  return passRecordOf(role, records.outcomesOf(candidate).filter(isLike));
}

const passesLess: Rule = (above, below, records, agent) => {
  const [worse, better] = [passesOf(above, records, agent), passesOf(below, records, agent)];
  const isClear = better.tasks >= FEWEST_JUDGED && worse.interval.high < better.interval.low;
  // While one that passes nothing leads, the next gets no work by which it could be judged.
  const isHopeless = worse.passed === 0 && (better.passed > 0 || better.tasks === 0);
  if (worse.tasks < FEWEST_JUDGED || !(isClear || isHopeless)) return undefined;
  const record = better.tasks > 0 ? passedInWords(better) : 'has had no such work judged';
  const message = `${above.key} ${passedInWords(worse)}, but is tried before ${below.key}, which ${record}.`;
  return { kind: 'passes', above: above.key, below: below.key, message };
};

/** A model that only says it is done is cheap and never fails a call. So any sign of worse work is enough here. */
function mayWorkWorse(below: Listed, above: Listed, records: TrackRecords, { role }: ListedAgent): boolean {
  const [own, other] = [below, above].map((candidate) => {
    const record = records.of(candidate)?.passes?.find((each) => each.role === role);
    return record && record.passed / record.tasks;
  });
  return own !== undefined && own < Math.max(other ?? 1, 0.5);
}

const failsMore: Rule = (above, below, records) => {
  const [worse, better] = [records.of(above), records.of(below)];
  if (worse?.failureRate === undefined || better?.failureRate === undefined) return undefined;
  if (Math.min(worse.calls, better.calls) < FEWEST_CALLS) return undefined;
  if (worse.failureRate - better.failureRate < FAILURE_GAP) return undefined;
  if (intervalOf(worse.failureRate, worse.calls).low <= intervalOf(better.failureRate, better.calls).high)
    return undefined;
  const message =
    `${above.key} failed ${percent(worse.failureRate)} of ${worse.calls} calls, ` +
    `but is tried before ${below.key}, which failed ${percent(better.failureRate)} of ${better.calls}.`;
  return { kind: 'failures', above: above.key, below: below.key, message };
};

/** Only this agent's tasks compare: another tier's are of another size. Subscription work is not money spent. */
function costOf(
  candidate: Listed,
  records: TrackRecords,
  { role, tier }: ListedAgent,
): Record<'tasks' | 'mean' | 'median', number> | undefined {
  const tasks = records.tasksOf(candidate).filter((task) => task.role === role && task.tier === (tier ?? task.tier));
  if (tasks.length < FEWEST_TASKS || tasks.some(({ covered }) => covered > 0)) return undefined;
  const costs = tasks.map(({ priced }) => toUsd(priced)).sort((a, b) => a - b);
  return { tasks: costs.length, mean: sumOf(costs, Number) / costs.length, median: costs[costs.length >> 1] ?? 0 };
}

const costsMore: Rule = (above, below, records, agent) => {
  // Outside the simple tier, a dearer candidate may well be first for its strength.
  const isMeasured = !above.isEstimated && !below.isEstimated;
  const isAsStrong = isMeasured && below.score !== undefined && above.score !== undefined && below.score >= above.score;
  if (agent.tier !== 'simple' && !isAsStrong) return undefined;
  const [dear, cheap] = [costOf(above, records, agent), costOf(below, records, agent)];
  if (!dear || !cheap || failsMore(below, above, records, agent)) return undefined;
  // The median too, so that one runaway task decides nothing.
  if (dear.mean <= COST_RATIO * cheap.mean || dear.median <= COST_RATIO * cheap.median) return undefined;
  const message =
    `${above.key} cost ${formatUsd(dear.mean)} per task over ${dear.tasks} of this agent's tasks, ` +
    `but is tried before ${below.key}, which cost ${formatUsd(cheap.mean)} over ${cheap.tasks}.`;
  return { kind: 'cost', above: above.key, below: below.key, message };
};

const contradiction: Rule = (above, below, ...known) => {
  const byWork = passesLess(above, below, ...known);
  if (byWork || passesLess(below, above, ...known) || mayWorkWorse(below, above, ...known)) return byWork;
  return failsMore(above, below, ...known) ?? costsMore(above, below, ...known);
};

/** At most one for each candidate, and that about its work if there is one. */
export const contradictionsIn = (agent: ListedAgent, records: TrackRecords): Contradiction[] =>
  agent.candidates.flatMap((above, place) => {
    const all = agent.candidates.slice(place + 1).flatMap((below) => contradiction(above, below, records, agent) ?? []);
    return all.find(({ kind }) => kind === 'passes') ?? all[0] ?? [];
  });

/**
 * The order that the ledger supports. A candidate that the ledger cannot tell from any other keeps its place. Where
 * the figures go round in a circle, no order is better than the saved one.
 */
export function supportedOrder(agent: ListedAgent, records: TrackRecords): readonly Listed[] {
  const { candidates } = agent;
  const loses = (one: Listed, other: Listed): boolean => contradiction(one, other, records, agent) !== undefined;
  const told = candidates.filter((one) => candidates.some((other) => loses(one, other) || loses(other, one)));
  const left = [...told];
  const takeBest = (): Listed[] => {
    const unbeaten = left.findIndex((one) => !left.some((other) => loses(one, other)));
    return unbeaten < 0 ? [] : left.splice(unbeaten, 1);
  };
  const order = candidates.flatMap((candidate) => (told.includes(candidate) ? takeBest() : candidate));
  return left.length > 0 ? candidates : order;
}
