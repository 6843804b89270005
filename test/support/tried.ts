import { toNanos } from '../../src/domain/money/amounts.js';
import { outcomeOf } from '../fakes/outcomes.js';

/** A model's trial at the gateway `acme`. `results` has a mark for each task: `+` solved, `-` failed, a space untried. */
export const tried = (model, results, usd, { repository = 'here', ...fields } = {}) =>
  [...results].flatMap((mark, task) =>
    mark === ' '
      ? []
      : outcomeOf({
          ...{ source: 'trial', model, gateway: 'acme', modelId: model, hasPassed: mark === '+', durationMs: 40_000 },
          cost: { priced: toNanos(usd), covered: 0, unpricedTokens: 0 },
          trial: { repository, task: `task ${task}` },
          ...fields,
        }),
  );
