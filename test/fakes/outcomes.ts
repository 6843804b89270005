import { left, right } from 'fp-ts/lib/Either.js';
import type { Outcome, OutcomeFilter, Outcomes, Problem, Result, TrialTaskId } from '../../src/ports/index.js';

export class FakeOutcomes implements Outcomes {
  readonly records = new Map<string, Outcome>();
  /** Makes every call fail. */
  problem?: Problem;

  record(outcome: Outcome): Promise<Result<void>> {
    if (!this.problem) this.records.set(outcome.id, outcome);
    return Promise.resolve(this.problem ? left(this.problem) : right(undefined));
  }

  forget(which: TrialTaskId | Pick<Outcome, 'id'>): Promise<Result<void>> {
    for (const { id, trial } of this.records.values())
      if ('id' in which ? which.id === id : trial?.repository === which.repository && trial.task === which.task)
        this.records.delete(id);
    return Promise.resolve(right(undefined));
  }

  list({ since = 0, source, repository }: OutcomeFilter): Promise<Result<Outcome[]>> {
    const wanted = [...this.records.values()]
      .filter(({ at, trial }) => at >= since && (repository === undefined || trial?.repository === repository))
      .filter((outcome) => source === undefined || outcome.source === source)
      .sort((a, b) => a.at - b.at);
    return Promise.resolve(this.problem ? left(this.problem) : right(wanted));
  }
}

export const outcomeOf = (fields: Partial<Outcome> = {}): Outcome => ({
  id: crypto.randomUUID(),
  at: 1000,
  source: 'check',
  role: 'code',
  hasPassed: true,
  ...{ model: 'm', gateway: 'g', modelId: 'id', cost: { priced: 0, covered: 0, unpricedTokens: 0 }, ...fields },
});
