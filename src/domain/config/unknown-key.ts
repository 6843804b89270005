import type * as t from 'io-ts';
import { Field, type JsonSchema } from './field.js';
import { STORE_THE_KEY } from './problem.js';
import { didYouMean, nearest } from './suggest.js';

const SECRET_KEY = /(^|[_-]|api)(key|token|secret|password|authorization)$/i;

export const TOP_LEVEL_KEYS: readonly string[] = ['schema_version', 'avoid_gateways', 'gateway_order'];
export const MOVE_UP = 'is a top-level key, but here it belongs to the table above it. Move it above every [table].';

type Table = readonly [header: string, schema: JsonSchema];

function tablesIn({ properties = {}, additionalProperties }: JsonSchema, prefix = ''): Table[] {
  return Object.entries(additionalProperties ? { '<name>': additionalProperties } : properties)
    .filter(([, part]) => part.type === 'object' && !part.deprecated)
    .flatMap(([name, part]): Table[] => [[`[${prefix}${name}]`, part], ...tablesIn(part, `${prefix}${name}.`)]);
}

const tablesByRoot = new WeakMap<JsonSchema, Table[]>();

/** The headers of the tables that take `key`. */
function homesOf(key: string, root: JsonSchema): string[] {
  const tables = tablesByRoot.get(root) ?? tablesIn(root);
  tablesByRoot.set(root, tables);
  return tables.filter(([, { properties = {} }]) => Object.hasOwn(properties, key)).map(([header]) => header);
}

/** The known key that an unknown one is a misspelling of. */
export const intendedKey = (key: string, known: readonly string[]): string | undefined =>
  SECRET_KEY.test(key) || TOP_LEVEL_KEYS.includes(key) ? undefined : nearest(key, known);

export function explainUnknownKey(key: string, known: readonly string[], context: t.Context): string {
  if (TOP_LEVEL_KEYS.includes(key)) return MOVE_UP;
  if (SECRET_KEY.test(key)) return `a secret does not belong in this file. ${STORE_THE_KEY}, and remove this line.`;
  const suggestion = didYouMean(key, known);
  if (suggestion) return `unknown key.${suggestion}`;
  const root = context[0]?.type;
  const homes = root instanceof Field ? homesOf(key, root.schema) : [];
  const move = homes.length > 0 ? `Move it under ${homes.join(' or ')}` : 'Remove it';
  return `unknown key. ${move}, or use one of: ${known.join(', ')}.`;
}
