import { nestsDeeperThan } from '../../system/outside-data.js';
import { malformed } from '../failure/errors.js';

const MILLION = 1_000_000;

/** Bounds on what a gateway sends, far above any real reply. Sizes are in characters. */
export const LIMITS = {
  errorBody: 64_000,
  event: 16 * MILLION,
  /** With the framing, which takes some 300 characters for each token. */
  stream: 128 * MILLION,
  /** Text, reasoning and arguments together. */
  reply: 16 * MILLION,
  arguments: 4 * MILLION,
  /** Of loose JSON, which is slower to read. */
  loose: MILLION,
  looseTokens: 10_000,
  nesting: 64,
  calls: 1000,
  items: 3000,
} as const;

export function checkNesting(what: string, value: unknown): void {
  if (nestsDeeperThan(LIMITS.nesting, value)) throw malformed(`${what} is nested more than ${LIMITS.nesting} deep`);
}
