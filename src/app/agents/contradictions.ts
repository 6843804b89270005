import { formatUsd, toUsd } from '../../domain/money/amounts.js';
import { sumOf } from '../../domain/money/tally.js';
import { percent } from '../wording/words.js';
import type { ListedAgent } from './agent-listing.js';
import type { TrackRecords } from './track-record.js';

const FEWEST_CALLS = 30;
const FEWEST_TASKS = 10;
/** A smaller difference in failure rates is not worth a change, however sure it is. */
const FAILURE_GAP = 0.15;
const COST_RATIO = 2;
/** For 95% confidence. */
const Z = 1.96;

/** The ledger speaks against `above` being tried before `below`. */
export interface Contradiction {
  readonly kind: 'failures' | 'cost';
  readonly above: string;
  readonly below: string;
  readonly message: string;
}

type Listed = ListedAgent['candidates'][number];
type Rule = (above: Listed, below: Listed, records: TrackRecords, agent: ListedAgent) => Contradiction | undefined;

/** One end of Wilson's interval for a rate. */
const bound = (rate: number, calls: number, side: 1 | -1): number =>
  (rate + Z ** 2 / (2 * calls) + side * Z * Math.sqrt((rate * (1 - rate)) / calls + (Z / (2 * calls)) ** 2)) /
  (1 + Z ** 2 / calls);

const failsMore: Rule = (above, below, records) => {
  const [worse, better] = [records.of(above), records.of(below)];
  if (worse?.failureRate === undefined || better?.failureRate === undefined) return undefined;
  if (Math.min(worse.calls, better.calls) < FEWEST_CALLS) return undefined;
  if (worse.failureRate - better.failureRate < FAILURE_GAP) return undefined;
  if (bound(worse.failureRate, worse.calls, -1) <= bound(better.failureRate, better.calls, 1)) return undefined;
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

/** At most one for each candidate. The router skips a harness-only candidate, so none is compared with a native one. */
export function contradictionsIn(agent: ListedAgent, records: TrackRecords): Contradiction[] {
  const used = agent.candidates.filter((candidate) => records.of(candidate));
  return used.flatMap((above, place) =>
    used
      .slice(place + 1)
      .filter((below) => below.harnessOnly === above.harnessOnly)
      .flatMap((below) => failsMore(above, below, records, agent) ?? costsMore(above, below, records, agent) ?? [])
      .slice(0, 1),
  );
}
