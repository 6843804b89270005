import type { Either } from 'fp-ts/lib/Either.js';
import type { Role, Tier } from './config.js';
import type { Result } from './problem.js';

export interface ClassifierHost {
  readonly baseUrl: string;
  readonly key?: string;
}

export interface DecisionModel {
  readonly id: string;
  /** US dollars per input token, where the host lists a price. */
  readonly price?: number;
}

/** One system on JevBench. */
export interface DecisionScore {
  readonly key: string;
  readonly repo?: string;
  readonly capability: number;
}

export interface DecisionScores {
  readonly revision: string;
  readonly fetchedAt: number;
  readonly systems: readonly DecisionScore[];
}

export interface TierQuestion {
  /** Absent leaves the choice to the server. */
  readonly model?: string;
  readonly role: Role;
  readonly task: string;
  readonly tiers: readonly Tier[];
}

/** What a host said, before anyone has judged it. */
export interface TierAnswer {
  readonly choice?: string;
  readonly confidence?: number;
  readonly inputTokens: number;
  readonly outputTokens: number;
  readonly reportedUsd?: number;
}

export interface ClassifierFailure {
  readonly kind: 'timeout' | 'unreachable' | 'refused';
  readonly status?: number;
}

export interface Classifier {
  /** The decision models that a host serves. One that has no list serves none by name. */
  models(host: ClassifierHost, timeoutMs: number): Promise<Either<ClassifierFailure, DecisionModel[]>>;
  ask(host: ClassifierHost, question: TierQuestion, timeoutMs: number): Promise<Either<ClassifierFailure, TierAnswer>>;
  /** The cached JevBench scores, if any. */
  scores(): Promise<DecisionScores | undefined>;
  /** A failed or malformed fetch keeps the old cache. */
  updateScores(): Promise<Result<DecisionScores>>;
}
