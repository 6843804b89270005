import { left } from 'fp-ts/lib/Either.js';
import type { ProblemKind, Result } from '../ports/index.js';

export const fail = (kind: ProblemKind, message: string): Result<never> => left({ kind, message });

export const messageOf = (error: unknown): string =>
  typeof error === 'object' && error !== null && 'message' in error ? String(error.message) : String(error);
