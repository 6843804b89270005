import * as t from 'io-ts';
import type { Json } from '../../ports/index.js';

/** Gives `undefined` for text that is not JSON. The parser's own message quotes the text, which may hold a key. */
export function parseJson(text: string): Json | undefined {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
}

export function nestsDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => nestsDeeperThan(levels - 1, child));
}

// For other programs' data, where a value of the wrong shape counts as absent.

export const fieldsOf = (value: unknown): Record<string, unknown> => (t.UnknownRecord.is(value) ? value : {});

export const itemsOf = (value: unknown): unknown[] => (t.UnknownArray.is(value) ? value : []);

/** Outside data writes an absent value as null as often as it leaves it out. */
export const orNull = <Codec extends t.Mixed>(codec: Codec): t.UnionC<[Codec, t.NullC]> => t.union([codec, t.null]);

/** Changes one span of a text that somebody else wrote, and leaves every other character as it is. */
export const splice = (text: string, from: number, to: number, replacement = ''): string =>
  text.slice(0, from) + replacement + text.slice(to);
