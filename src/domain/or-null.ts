import * as t from 'io-ts';

/** Outside data writes an absent value as null as often as it leaves it out. */
export const orNull = <Codec extends t.Mixed>(codec: Codec): t.UnionC<[Codec, t.NullC]> => t.union([codec, t.null]);
