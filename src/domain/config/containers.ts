import * as t from 'io-ts';
import { anyTable, composite, pathOf, type Field } from './field.js';
import { formatKeyPath, MOST_HINTS } from './problem.js';
import { explainUnknownKey, intendedKey, MOVE_UP, TOP_LEVEL_KEYS } from './unknown-key.js';

/** `undefined` is a key that was not written, and `null` one that is already refused. */
export type Written<A> = { readonly [Key in keyof A]?: A[Key] | null };

export const usable = <A>(items: readonly (A | null)[] | null | undefined): A[] =>
  (items ?? []).filter((item) => item !== null);

/** A table with fixed keys. */
export function table<A>(
  fields: { readonly [Key in keyof A]: Field<A[Key]> },
  required: readonly NoInfer<keyof A & string>[] = [],
): Field<Written<A>> {
  const byKey = new Map(Object.entries(fields as Record<string, Field<unknown>>));
  const known = [...byKey].filter(([, field]) => !field.schema.deprecated).map(([key]) => key);
  const properties = Object.fromEntries([...byKey].map(([key, field]) => [key, field.schema]));
  const schema = { type: 'object', properties, required, additionalProperties: false } as const;

  return composite(anyTable, 'a table', schema, (input, walker) => {
    const value: Record<string, unknown> = {};
    for (const [key, field] of byKey)
      if (Object.hasOwn(input, key)) value[key] = walker.visit([key], field, input[key]);
    const unknown = Object.keys(input).filter((written) => !byKey.has(written));
    for (const key of unknown.slice(MOST_HINTS)) walker.refuse([key], () => 'unknown key. Remove it.');
    for (const key of unknown.slice(0, MOST_HINTS)) {
      walker.refuse([key], (context) => explainUnknownKey(key, known, context));
      // What a misspelt key would have set is in doubt, so nothing that depends on it is refused as well.
      const intended = intendedKey(key, known);
      if (intended !== undefined) value[intended] = withDoubtful(value[intended], input[key]);
    }
    for (const key of required.filter((wanted) => value[wanted] === undefined)) {
      walker.refuse([key], () => `is missing. Add it: ${lowerFirst(properties[key]?.description ?? '')}`);
      value[key] = null;
    }
    return value as Written<A>;
  });
}

const lowerFirst = (sentence: string): string => sentence.charAt(0).toLowerCase() + sentence.slice(1);

function withDoubtful(value: unknown, misspelt: unknown): unknown {
  if (value instanceof Map && anyTable.is(misspelt))
    for (const name of Object.keys(misspelt)) if (!value.has(name)) value.set(name, null);
  return value ?? null;
}

const MOST_DOTS = 8;

/** The rest of each name that TOML split at its dots, as it does `[models.gpt-5.6]`. */
function splitNames(input: unknown, isKnown: (key: string) => boolean, depth = 0): string[][] {
  if (!anyTable.is(input) || depth === MOST_DOTS) return [];
  return Object.entries(input).flatMap(([key, part]) => {
    if (isKnown(key) || !anyTable.is(part)) return [];
    const longer = splitNames(part, isKnown, depth + 1).map((rest) => [key, ...rest]);
    return Object.keys(part).some(isKnown) ? [[key], ...longer] : longer;
  });
}

/** Tables under names that the user chooses. */
export function named<A>(name: Field<string>, entry: Field<A>): Field<ReadonlyMap<string, A | null>> {
  const schema = { type: 'object', propertyNames: name.schema, additionalProperties: entry.schema } as const;
  const isKnown = (key: string): boolean => Object.hasOwn(entry.schema.properties ?? {}, key);

  return composite(anyTable, 'a table', schema, (input, walker): ReadonlyMap<string, A | null> => {
    const entries = new Map<string, A | null>();
    for (const [key, written] of Object.entries(input)) {
      if (!anyTable.is(written)) {
        walker.refuse([key], (context) => explainLooseKey(key, formatKeyPath(pathOf(context))));
        entries.set(key, null);
        continue;
      }
      const split = splitNames(written, isKnown);
      for (const rest of split) {
        const whole = [key, ...rest].join('.');
        const header = (context: t.Context): string => formatKeyPath([...pathOf(context), whole]);
        walker.refuse([key, ...rest], (context) => `a dot splits a bare name. Quote it: [${header(context)}].`);
        if (!entries.has(whole)) entries.set(whole, null);
      }
      const splitOff = new Set(split.map(([first]) => first));
      const own = Object.entries(written).filter(([part]) => !splitOff.has(part));
      if (split.length > 0 && own.length === 0) continue;
      walker.visit([key], name, key);
      entries.set(key, walker.visit([key], entry, Object.fromEntries(own)));
    }
    return entries;
  });
}

const explainLooseKey = (key: string, parent: string): string =>
  TOP_LEVEL_KEYS.includes(key) ? MOVE_UP : `must be a table. Put its keys under a header such as [${parent}."<name>"].`;

/** `whenEmpty` is the refusal of an empty list. Without it, an empty list is fine. */
export function list<A>(item: Field<A>, wanted: string, whenEmpty?: string): Field<(A | null)[]> {
  const schema = { type: 'array', items: item.schema, minItems: whenEmpty ? 1 : 0 } as const;
  return composite(t.UnknownArray, wanted, schema, (input, walker) => {
    if (whenEmpty && input.length === 0) walker.refuse([], () => whenEmpty);
    return input.map((part, index) => walker.visit([String(index)], item, part));
  });
}

/** A list whose brackets may be left out around a single item. */
export function oneOrMore<A>(item: Field<A>, whenEmpty: string): Field<(A | null)[]> {
  const many = list(item, 'a list', whenEmpty);
  return composite(t.unknown, 'a list', { anyOf: [item.schema, many.schema] }, (input, walker) =>
    Array.isArray(input) ? (walker.visit([], many, input) ?? []) : [walker.visit([], item, input)],
  );
}
