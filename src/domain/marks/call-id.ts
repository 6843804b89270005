// The id that sonata gives a foreign model's call: a prefix, hex digits, and perhaps `_` and what the id carries.

export const CALL_ID_PREFIX = 'toolu_';
/** Claude's own ids have 24 characters after the prefix. */
export const CALL_ID_DIGITS = 20;

const FOREIGN_CALL = new RegExp(`^${CALL_ID_PREFIX}[0-9a-f]{${CALL_ID_DIGITS}}(?:_|$)`);

export const isForeignCall = (id: unknown): boolean => typeof id === 'string' && FOREIGN_CALL.test(id);

export const carriedBy = (id: string): string => (isForeignCall(id) ? id.replace(FOREIGN_CALL, '') : '');
