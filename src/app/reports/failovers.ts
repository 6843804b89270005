import { formatCandidate } from '../../domain/config/effort.js';
import { groupBy } from '../../domain/money/tally.js';
import type { Attempt, AttemptOutcome, AttemptStart, CauseKind } from '../../ports/index.js';

export interface FailoverStep {
  readonly candidate: string;
  /** Absent while the call is in flight. */
  readonly outcome?: CauseKind | AttemptOutcome;
  readonly status?: number;
}

/** Requests for one alias that met the same failures, and went the same way. */
export interface Failover {
  readonly at: number;
  readonly alias: string;
  readonly steps: readonly FailoverStep[];
  readonly times: number;
}

type Call = AttemptStart & Partial<Attempt>;

// A cooling candidate's failure is listed already, and a harness-only one was never the router's to try.
const stepsOf = ({ passedOver, model, effort, outcome, status = 0 }: Call): FailoverStep[] => [
  ...passedOver
    .filter(({ isCooling, kind }) => !isCooling && kind !== 'harness-only')
    .map(({ candidate, kind }) => ({ candidate, outcome: kind })),
  { candidate: formatCandidate({ key: model, effort }), outcome, status: status >= 300 ? status : undefined },
];

const isFailure = ({ outcome = 'answered' }: FailoverStep): boolean =>
  outcome !== 'answered' && outcome !== 'abandoned';

/** Takes calls oldest first, and gives the newest failover first. */
export function failoversIn(calls: readonly Call[]): Failover[] {
  const withFailures = [...groupBy(calls, ({ requestId }) => requestId).values()]
    .map((own) => ({ at: own.at(-1)?.startedAt ?? 0, alias: own[0]?.alias ?? '', steps: own.flatMap(stepsOf) }))
    .filter(({ steps }) => steps.some(isFailure))
    .sort((a, b) => b.at - a.at);
  return [...groupBy(withFailures, ({ alias, steps }) => JSON.stringify([alias, steps])).values()].flatMap((alike) =>
    alike.slice(0, 1).map((newest) => ({ ...newest, times: alike.length })),
  );
}
