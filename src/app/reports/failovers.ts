import { formatCandidate } from '../../domain/config/effort.js';
import { groupBy } from '../../domain/money/tally.js';
import { withoutNumbers } from '../../domain/routing/failure-reasons.js';
import type { Attempt, AttemptOutcome, AttemptStart, CauseKind, RouterActivity } from '../../ports/index.js';

export interface FailoverStep {
  readonly candidate: string;
  /** Absent while the call is in flight. */
  readonly outcome?: CauseKind | AttemptOutcome;
  readonly status?: number;
  /** Absent for a candidate that was not called. */
  readonly gateway?: string;
  /** Known only to the router that made the call, and only for its latest failures. */
  readonly reason?: string;
  /** Absent for one. */
  readonly tries?: number;
}

/** Requests for one alias that met the same failures, and went the same way. */
export interface Failover {
  /** The newest one's, as is `at`. */
  readonly requestId: string;
  readonly at: number;
  readonly alias: string;
  readonly steps: readonly FailoverStep[];
  readonly times: number;
}

type Call = AttemptStart & Partial<Attempt>;
type Reasons = RouterActivity['reasons'];

type Tried<Each> = Each & Pick<FailoverStep, 'tries'>;

/** A refused request is sent again in plainer forms. Of one request's calls, those refused alike stand as their first. */
export function withTries<Each extends Call>(calls: readonly Each[], reasons: Reasons): Tried<Each>[] {
  const refusalOf = ({ id, model, effort, outcome, status }: Call): string =>
    outcome === 'bad-request' ? JSON.stringify([model, effort, status, withoutNumbers(reasons[id] ?? '')]) : id;
  return [...groupBy(calls, refusalOf).values()].flatMap((alike) =>
    alike.slice(0, 1).map((first) => (alike.length > 1 ? { ...first, tries: alike.length } : first)),
  );
}

// A cooling candidate's failure is listed already, and a harness-only one was never the router's to try.
const stepsOf = (
  { passedOver, model, effort, outcome, status = 0, id, gateway, tries }: Tried<Call>,
  reasons: Reasons,
): FailoverStep[] => [
  ...passedOver
    .filter(({ isCooling, kind }) => !isCooling && kind !== 'harness-only')
    .map(({ candidate, kind }) => ({ candidate, outcome: kind })),
  {
    candidate: formatCandidate({ key: model, effort }),
    outcome,
    status: status >= 300 ? status : undefined,
    gateway,
    reason: reasons[id],
    tries,
  },
];

const isFailure = ({ outcome = 'answered' }: FailoverStep): boolean =>
  outcome !== 'answered' && outcome !== 'abandoned';

const likenessOf = ({ alias, steps }: Pick<Failover, 'alias' | 'steps'>): string =>
  JSON.stringify([
    alias,
    steps.map((step) => ({ ...step, tries: 0, reason: step.reason && withoutNumbers(step.reason) })),
  ]);

/** Takes calls oldest first, and gives the newest failover first. */
export function failoversIn(calls: readonly Call[], reasons: Reasons = {}): Failover[] {
  const withFailures = [...groupBy(calls, ({ requestId }) => requestId)]
    .map(([requestId, own]) => ({
      requestId,
      at: own.at(-1)?.startedAt ?? 0,
      alias: own[0]?.alias ?? '',
      steps: withTries(own, reasons).flatMap((call) => stepsOf(call, reasons)),
    }))
    .filter(({ steps }) => steps.some(isFailure))
    .sort((a, b) => b.at - a.at);
  return [...groupBy(withFailures, likenessOf).values()].flatMap((alike) =>
    alike.slice(0, 1).map((newest) => ({ ...newest, times: alike.length })),
  );
}
