import { left, type Either } from 'fp-ts/lib/Either.js';

export type ProblemKind =
  /** The command line or the request asks for something that cannot be. */
  | 'bad-input'
  | 'no-config'
  | 'bad-config'
  /** A file other than the config cannot be read or written. */
  | 'bad-file'
  /** Going on would overwrite or expose something of the user's. */
  | 'conflict'
  | 'not-found'
  /** The router, the ledger or an outside service does not answer. */
  | 'unavailable'
  /** As `unavailable`, but it may clear by itself: a lock, or a full disk. */
  | 'busy'
  /** The user pressed Ctrl-C at a prompt. */
  | 'interrupted';

/** An expected failure. Its message names the cause and the fix, and is shown as it is. */
export interface Problem {
  readonly kind: ProblemKind;
  readonly message: string;
}

export type Result<A> = Either<Problem, A>;

export const fail = (kind: ProblemKind, message: string): Result<never> => left({ kind, message });

/** What a question fails with when the user goes back from it. It is told from others by its identity. */
export const WENT_BACK: Problem = { kind: 'conflict', message: 'Nothing was changed.' };

export const messageOf = (error: unknown): string =>
  typeof error === 'object' && error !== null && 'message' in error ? String(error.message) : String(error);
