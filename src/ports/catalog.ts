import type { DialectName, Effort, Level, Rates } from './config.js';
import type { Result } from './problem.js';

export interface ListPrice extends Rates {
  /** Rates for a whole call whose prompt has more than `above` tokens, by rising threshold. */
  readonly longContext: readonly (Rates & { readonly above: number })[];
}

/** What the catalog knows of one model at one provider. An absent field is unknown. */
export interface ModelFacts {
  readonly id: string;
  readonly name: string;
  /** The line of models that it belongs to, across versions, as `gpt-mini`. */
  readonly family?: string;
  /** As `2026-07-31`, or `2026-07`. */
  readonly releaseDate?: string;
  /** Absent for a model in ordinary service. */
  readonly status?: 'alpha' | 'beta' | 'deprecated';
  /** False for a model that makes pictures, speech or video, with or without text. */
  readonly writesOnlyText?: boolean;
  readonly contextWindow?: number;
  readonly outputLimit?: number;
  readonly seesImages?: boolean;
  readonly readsPdfs?: boolean;
  readonly callsTools?: boolean;
  readonly reasons?: boolean;
  readonly takesTemperature?: boolean;
  readonly levels?: readonly Level[];
  /** The field in which the model wants its reasoning back between tool calls. */
  readonly reasoningField?: 'reasoning_content' | 'reasoning_details';
  /** Set when this model is served over another protocol than the rest of its provider's. */
  readonly dialect?: DialectName;
  /** Set when this model has a URL of its own. */
  readonly baseUrl?: string;
  readonly price?: ListPrice;
}

export interface CatalogProvider {
  readonly id: string;
  readonly name: string;
  /** Has no trailing slash. */
  readonly baseUrl?: string;
  /** The package through which the catalog reaches it. */
  readonly sdk?: string;
  /** What that package speaks, if sonata speaks it too. */
  readonly dialect?: DialectName;
  /** The environment variables that it reads: its key's, and at times other settings'. */
  readonly keyVariables?: readonly string[];
  readonly models: ReadonlyMap<string, ModelFacts>;
}

export interface ModelCatalog {
  readonly fetchedAt: number;
  readonly providers: ReadonlyMap<string, CatalogProvider>;
}

export type ScoreSource = 'artificial-analysis' | 'epoch';

/** One model's result at one effort level. */
export interface ScoreRow {
  /** The source's name for the model, the same at every level. */
  readonly model: string;
  /** `default` where the source states none. */
  readonly effort: Effort;
  /** From 0 to 100, unless the board is an index. */
  readonly score: number;
  readonly costPerTaskUsd?: number;
  /** The source lists this row under the model's plain name. */
  readonly isDefault?: boolean;
  /** As `2026-07-31`. */
  readonly releaseDate?: string;
}

/** The share of a task's tokens that is of each kind. They add up to 1. */
export interface TokenMix {
  readonly cacheRead: number;
  readonly input: number;
  readonly output: number;
}

/** The results of one benchmark from one source, so that all rows compare. */
export interface ScoreBoard {
  readonly source: ScoreSource;
  /** One line, to show wherever scores show. */
  readonly credit: string;
  readonly fetchedAt: number;
  /** Set for an index, which has an arbitrary zero, no levels and no costs. Those come from prices, at this mix. */
  readonly index?: { readonly mix: TokenMix };
  readonly rows: readonly ScoreRow[];
}

export interface DownloadProgress {
  readonly receivedBytes: number;
  readonly totalBytes?: number;
}

export interface Catalog {
  /** The cached models.dev data, if any. The same object for as long as the cache is unchanged. */
  models(): Promise<ModelCatalog | undefined>;
  /** Fetches models.dev. A failed or malformed fetch keeps the old cache. */
  updateModels(onProgress?: (progress: DownloadProgress) => void): Promise<Result<ModelCatalog>>;
  /** The cached scores, if any. The same object for as long as the cache is unchanged. */
  scores(): Promise<ScoreBoard | undefined>;
  /** Fetches Artificial Analysis with a key, and Epoch AI without. A failed or malformed fetch keeps the old cache. */
  updateScores(
    artificialAnalysisKey: string | undefined,
    onProgress?: (progress: DownloadProgress) => void,
    ownMix?: TokenMix,
  ): Promise<Result<ScoreBoard>>;
}
