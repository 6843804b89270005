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
  nesting: 64,
  calls: 1000,
  items: 3000,
} as const;
