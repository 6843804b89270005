import type { Clock, ModelAdjustments, AdjustmentStore } from '../../ports/index.js';

export class FakeAdjustmentStore implements AdjustmentStore {
  readonly path = '/state/adjustments.json';
  readonly #saved = new Map<string, ModelAdjustments>();

  constructor(private readonly clock: Clock) {}

  all(): ModelAdjustments[] {
    return [...this.#saved.values()].filter(({ expiresAt }) => expiresAt > this.clock.now());
  }

  save(entry: ModelAdjustments): Promise<void> {
    this.#saved.set(entry.identity, entry);
    return Promise.resolve();
  }
}
