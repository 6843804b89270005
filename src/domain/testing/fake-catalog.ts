import { left, right } from 'fp-ts/lib/Either.js';
import type { Catalog, Clock, ModelCatalog, ModelFacts, Result, ScoreBoard, ScoreRow } from '../../ports/index.js';

export class FakeCatalog implements Catalog {
  updates = 0;
  /** What `updateScores` fetches. While this is unset, it fails as it does with no network. */
  publishedScores: readonly ScoreRow[] | undefined;
  /** The key that each call of `updateScores` was given. */
  readonly scoreUpdates: (string | undefined)[] = [];
  #cached: ModelCatalog | undefined;
  #scores: ScoreBoard | undefined;

  constructor(private readonly clock: Clock) {}

  /** Adds a provider, with facts by model id. */
  list(id: string, baseUrl: string | undefined, facts: Readonly<Record<string, Partial<ModelFacts>>>): void {
    const models = new Map(Object.entries(facts).map(([key, model]) => [key, { id: key, name: key, ...model }]));
    const providers = new Map(this.#cached?.providers).set(id, { id, name: id, baseUrl, models });
    this.#cached = { fetchedAt: this.clock.now(), providers };
  }

  /** Replaces the cached scores. */
  score(rows: readonly ScoreRow[]): ScoreBoard {
    return (this.#scores = { source: 'epoch', credit: 'Scores: invented', fetchedAt: this.clock.now(), rows });
  }

  models(): Promise<ModelCatalog | undefined> {
    return Promise.resolve(this.#cached);
  }

  updateModels(): Promise<Result<ModelCatalog>> {
    this.updates += 1;
    this.#cached = { providers: new Map(), ...this.#cached, fetchedAt: this.clock.now() };
    return Promise.resolve(right(this.#cached));
  }

  scores(): Promise<ScoreBoard | undefined> {
    return Promise.resolve(this.#scores);
  }

  updateScores(artificialAnalysisKey: string | undefined): Promise<Result<ScoreBoard>> {
    this.scoreUpdates.push(artificialAnalysisKey);
    const rows = this.publishedScores;
    return Promise.resolve(
      rows ? right(this.score(rows)) : left({ kind: 'unavailable', message: 'The scores cannot be fetched.' }),
    );
  }
}
