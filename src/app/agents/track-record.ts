import { toUsd } from '../../domain/money/amounts.js';
import { promptTokens } from '../../domain/money/pricing.js';
import { groupBy, sumOf } from '../../domain/money/tally.js';
import type { AttemptOutcome, Dimension, Effort, Group, Outcome, WholeTask } from '../../ports/index.js';
import { passRecordOf, type PassRecord } from './pass-record.js';

export const OBSERVED_DAYS = 30;

/** How the ledger's rows must be split for `TrackRecords`. */
export const OBSERVED_DIMENSIONS: readonly Dimension[] = ['gateway', 'modelId', 'effort', 'route', 'outcome'];

/** What the user's own ledger shows of a candidate. A figure with no sample is absent. */
export interface TrackRecord {
  /** One for each role in which its work has been judged. */
  readonly passes?: readonly PassRecord[];
  readonly calls: number;
  /** Absent for a harness, which reports only the calls that were answered. */
  readonly failureRate?: number;
  /** The mean time of an answered call. */
  readonly latencyMs?: number;
  readonly cacheHitRate?: number;
  /** The agents and runs that it alone answered, with every token priced or covered. */
  readonly tasks: number;
  readonly pricedUsdPerTask?: number;
  readonly coveredUsdPerTask?: number;
}

/** A key is only a name in one config, so a candidate is known by what it resolves to. */
export interface Resolved {
  readonly route: string;
  readonly effort?: Effort;
}

const BLAMELESS: readonly AttemptOutcome[] = ['abandoned', 'orphaned', 'overflow', 'no-search'];

const ratio = (part: number, whole: number): number | undefined => (whole > 0 ? part / whole : undefined);
const addressOf = (route: string, effort = 'default'): string => `${route}\n${effort}`;
const candidateOf = ({ gateway = '', modelId = '', effort }: Group['by']): string =>
  addressOf(`${gateway}/${modelId}`, effort);
const isAnswered = ({ by }: Group): boolean => by.outcome === 'answered';
const callsIn = (groups: readonly Group[]): number => sumOf(groups, ({ sums }) => sums.attempts);

export class TrackRecords {
  readonly #calls: ReadonlyMap<string, Group[]>;
  readonly #tasks: ReadonlyMap<string, WholeTask[]>;
  readonly #outcomes: ReadonlyMap<string, Outcome[]>;

  constructor(groups: readonly Group[], tasks: readonly WholeTask[], outcomes: readonly Outcome[]) {
    this.#outcomes = groupBy(outcomes, candidateOf);
    this.#tasks = groupBy(tasks, candidateOf);
    this.#calls = groupBy(
      groups.filter(({ by }) => by.route !== 'judge' && !BLAMELESS.some((outcome) => outcome === by.outcome)),
      ({ by }) => candidateOf(by),
    );
  }

  tasksOf({ route, effort }: Resolved): readonly WholeTask[] {
    return this.#tasks.get(addressOf(route, effort)) ?? [];
  }

  outcomesOf({ route, effort }: Resolved): readonly Outcome[] {
    return this.#outcomes.get(addressOf(route, effort)) ?? [];
  }

  of(candidate: Resolved): TrackRecord | undefined {
    const all = this.#calls.get(addressOf(candidate.route, candidate.effort)) ?? [];
    const byRole = groupBy(this.outcomesOf(candidate), ({ role }) => role);
    if (all.length === 0 && byRole.size === 0) return undefined;
    const routed = all.filter(({ by }) => by.route !== 'dispatch');
    const [answered, timed] = [all.filter(isAnswered), routed.filter(isAnswered)];
    const tasks = this.tasksOf(candidate);
    const perTask = (kind: 'priced' | 'covered'): number | undefined =>
      ratio(toUsd(sumOf(tasks, (task) => task[kind])), tasks.length);
    return {
      ...(byRole.size > 0 && { passes: [...byRole].map(([role, outcomes]) => passRecordOf(role, outcomes)) }),
      calls: callsIn(all),
      failureRate: ratio(callsIn(routed) - callsIn(timed), callsIn(routed)),
      latencyMs: ratio(
        sumOf(timed, ({ durationMs }) => durationMs),
        callsIn(timed),
      ),
      cacheHitRate: ratio(
        sumOf(answered, ({ sums }) => sums.cacheRead),
        sumOf(answered, ({ sums }) => promptTokens(sums)),
      ),
      tasks: tasks.length,
      pricedUsdPerTask: perTask('priced'),
      coveredUsdPerTask: perTask('covered'),
    };
  }
}
