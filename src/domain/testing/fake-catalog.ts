import { right } from 'fp-ts/lib/Either.js';
import type { Catalog, Clock, ModelCatalog, ModelFacts, Result } from '../../ports/index.js';

export class FakeCatalog implements Catalog {
  updates = 0;
  #cached: ModelCatalog | undefined;

  constructor(private readonly clock: Clock) {}

  /** Adds a provider, with facts by model id. */
  list(id: string, baseUrl: string | undefined, facts: Readonly<Record<string, Partial<ModelFacts>>>): void {
    const models = new Map(Object.entries(facts).map(([key, model]) => [key, { id: key, name: key, ...model }]));
    const providers = new Map(this.#cached?.providers).set(id, { id, name: id, baseUrl, models });
    this.#cached = { fetchedAt: this.clock.now(), providers };
  }

  models(): Promise<ModelCatalog | undefined> {
    return Promise.resolve(this.#cached);
  }

  updateModels(): Promise<Result<ModelCatalog>> {
    this.updates += 1;
    this.#cached = { providers: new Map(), ...this.#cached, fetchedAt: this.clock.now() };
    return Promise.resolve(right(this.#cached));
  }
}
