// Adds entries to the text of a settings file, with a receipt that takes them out again.
import { isDeepStrictEqual } from 'node:util';
import * as t from 'io-ts';
import type { JSONPath } from 'jsonc-parser';
import type { SettingsEntry } from '../../ports/index.js';
import { appendAt, removeAt, replaceAt, sourceAt, valueAt } from './json-text.js';

const Path = t.readonlyArray(t.string);

export const Added = t.intersection([
  t.type({ path: Path, value: t.unknown }),
  t.partial({ isItem: t.boolean, displaced: t.string }),
]);
export type Added = t.TypeOf<typeof Added>;

/** An object or list that had no members until sonata gave it one: how it was spelt, if it was there at all. */
export const Filled = t.intersection([t.type({ path: Path }), t.partial({ source: t.string })]);
export type Filled = t.TypeOf<typeof Filled>;

const isEmpty = (source: string | undefined): boolean => /^[[{]\s*[\]}]$/.test(source ?? '');

function itemsAt(text: string, path: Readonly<JSONPath>): unknown[] {
  const list = valueAt(text, path);
  return Array.isArray(list) ? list : [];
}

export function addEntries(
  original: string,
  entries: readonly SettingsEntry[],
): { text: string; added: Added[]; filled: Filled[] } {
  let text = original;
  const added: Added[] = [];
  const filled: Filled[] = [];

  function prepare(path: readonly string[], empty: object): void {
    if (path.length > 0) prepare(path.slice(0, -1), {});
    const source = sourceAt(text, path);
    const isRightKind = source?.[0] === JSON.stringify(empty)[0];
    if (source !== undefined && !isRightKind)
      throw new Error(`"${path.join('.')}" must be ${Array.isArray(empty) ? 'a list' : 'an object'}. Correct it.`);
    if (source === undefined) text = appendAt(text, path.slice(0, -1), path.at(-1), empty);
    if (source === undefined || isEmpty(source)) filled.push({ path, source });
  }

  for (const entry of entries) {
    const { path, value, isItem } = entry;
    const present = isItem ? itemsAt(text, path) : [valueAt(text, path)];
    // What the user already has stays theirs.
    if (present.some((other) => isDeepStrictEqual(other, value))) continue;
    const parent = isItem ? path : path.slice(0, -1);
    prepare(parent, isItem ? [] : {});
    const displaced = isItem ? undefined : sourceAt(text, path);
    if (displaced === undefined) text = appendAt(text, parent, isItem ? undefined : path.at(-1), value);
    else text = replaceAt(text, path, JSON.stringify(value));
    added.push({ ...entry, displaced });
  }
  return { text, added, filled };
}

/** A value that the user has changed since is left as it is. */
export const removeEntries = (original: string, added: readonly Added[]): string =>
  added.reduceRight((text, { path, value, isItem, displaced }) => {
    if (isItem) return removeItems(text, path, (item) => isDeepStrictEqual(item, value));
    if (!isDeepStrictEqual(valueAt(text, path), value)) return text;
    return displaced === undefined ? removeAt(text, path) : replaceAt(text, path, displaced);
  }, original);

export const removeItems = (
  original: string,
  path: Readonly<JSONPath>,
  isUnwanted: (item: unknown) => boolean,
): string =>
  itemsAt(original, path).reduceRight<string>(
    (text, item, index) => (isUnwanted(item) ? removeAt(text, [...path, index]) : text),
    original,
  );

/** Puts back the objects and lists that are empty again, and returns the others. */
export function restoreEmptied(original: string, filled: readonly Filled[]): { text: string; filled: Filled[] } {
  let text = original;
  const remaining: Filled[] = [];
  for (const container of filled.toSorted((a, b) => b.path.length - a.path.length)) {
    const { path, source } = container;
    const current = sourceAt(text, path);
    if (isEmpty(current)) text = source === undefined ? removeAt(text, path) : replaceAt(text, path, source);
    else if (current !== undefined) remaining.push(container);
  }
  return { text, filled: remaining };
}
