import type { AttemptOutcome, CauseKind } from '../../ports/index.js';

const WORDS: Readonly<Record<CauseKind | AttemptOutcome, string>> = {
  answered: 'answered',
  abandoned: 'cancelled',
  orphaned: 'its process died',
  'bad-request': 'request refused',
  overflow: 'conversation too long',
  'bad-key': 'key refused',
  'no-credit': 'out of credit',
  'not-found': 'not found',
  'rate-limit': 'rate limited',
  quota: 'quota used up',
  unreachable: 'unreachable',
  'server-error': 'gateway error',
  cut: 'reply cut off',
  stall: 'stalled',
  malformed: 'malformed reply',
  empty: 'empty reply',
  'harness-only': 'harness only',
  untrusted: 'host not trusted',
  'no-key': 'no key',
  'no-images': 'cannot see images',
  'no-search': 'no web search',
  cap: 'budget spent',
  'cap-reserved': 'budget reserved',
  ledger: 'ledger unwritable',
  'ledger-busy': 'ledger unavailable',
};

/** A few words for a list of routes. */
export const describeCause = (kind: CauseKind | AttemptOutcome): string => WORDS[kind];

const TRANSIENT: ReadonlySet<CauseKind> = new Set([
  'rate-limit',
  'quota',
  'unreachable',
  'server-error',
  'cut',
  'stall',
  'malformed',
  'empty',
  'cap-reserved',
  'ledger-busy',
]);

/** Whether a cause can clear with nothing done by the user. */
export const isTransient = (kind: CauseKind): boolean => TRANSIENT.has(kind);
