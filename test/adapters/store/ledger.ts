import { NO_USAGE } from '@sonata/domain';
import { right } from 'fp-ts/lib/Either.js';
import { createStore } from '../../../src/adapters/store/sql-store.js';
// Loaded ahead, since jest cannot link a module that several connections import dynamically at once.
import '../../../src/adapters/system/write-file.js';

export function open(box, { state = box.state, clock = undefined } = {}) {
  const store = createStore({ state }, clock);
  box.defer(store.close);
  return store;
}

export const startOf = (fields = {}) => ({
  ...{ id: crypto.randomUUID(), requestId: 'r', startedAt: 1000, alias: 'a', route: 'manual' },
  ...{ model: 'm', gateway: 'g', modelId: 'id', passedOver: [], ...fields },
});

export const costing = (priced, fields = {}) => ({
  end: {
    outcome: 'answered',
    usage: NO_USAGE,
    isEstimated: false,
    cost: { priced, covered: 0, unpricedTokens: 0 },
    ...fields,
  },
  charges: { day: priced },
});

export const ORPHANED = { outcome: 'orphaned', isEstimated: true };
export const holding = (amount, likely = 1) => right({ held: { day: amount }, ifOrphaned: costing(likely, ORPHANED) });

export const balanceOf = async (store) => (await store.balances(['day'])).right('day');
