// For other programs' data, where a value of the wrong shape counts as absent.
import * as t from 'io-ts';

export const fieldsOf = (value: unknown): Record<string, unknown> => (t.UnknownRecord.is(value) ? value : {});

export const itemsOf = (value: unknown): unknown[] => (t.UnknownArray.is(value) ? value : []);
