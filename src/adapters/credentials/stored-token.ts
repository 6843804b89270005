import * as t from 'io-ts';

/** Apart from the other formats, since the hook reads it and cannot afford to load what writes them. */
export const StoredToken = t.type({ version: t.literal(1), token: t.string });
