import { toUsd } from '../../domain/money/amounts.js';
import { costPerPassed, wilsonInterval, type Interval } from '../../domain/ranking/trial-scores.js';
import type { Outcome, Role } from '../../ports/index.js';

/** How a candidate's work in one role fared under checks, trials and reviews. */
export interface PassRecord {
  readonly role: Role;
  readonly tasks: number;
  readonly passed: number;
  readonly interval: Interval;
  /** How many of the tasks each judged. */
  readonly sources: Readonly<Record<Outcome['source'], number>>;
  /** The cost of all the tasks, over those that passed. Absent when none did, or a task's cost is unknown. */
  readonly perPassedTask?: Readonly<Record<'pricedUsd' | 'coveredUsd' | 'unpricedTokens', number>>;
}

export function passRecordOf(role: Role, outcomes: readonly Outcome[]): PassRecord {
  const passed = outcomes.filter(({ hasPassed }) => hasPassed).length;
  const cost = costPerPassed(outcomes);
  const from = (wanted: Outcome['source']): number => outcomes.filter(({ source }) => source === wanted).length;
  return {
    ...{ role, tasks: outcomes.length, passed },
    interval: wilsonInterval(passed, outcomes.length),
    sources: { check: from('check'), trial: from('trial'), review: from('review') },
    ...(cost && {
      perPassedTask: {
        pricedUsd: toUsd(cost.priced),
        coveredUsd: toUsd(cost.covered),
        unpricedTokens: cost.unpricedTokens,
      },
    }),
  };
}
