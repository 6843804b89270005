// The `body` of a gateway or a model: further fields for each request.
import { left, right } from 'fp-ts/lib/Either.js';
import * as t from 'io-ts';
import type { Json, JsonObject } from '../../ports/index.js';
import { anyTable, composite, scalar, type Walker } from './field.js';
import type { KeyPath } from './problem.js';
import type { Reading } from './reading.js';

const DEEPEST = 16;

const jsonScalar = scalar(t.union([t.string, t.number, t.boolean]), 'text, a number, true or false', {}, (value) =>
  typeof value === 'number' && !Number.isFinite(value) ? left('must be a finite number.') : right(value),
);

function jsonAt(keys: readonly string[], input: unknown, walker: Walker): Json {
  if (keys.length > DEEPEST) {
    walker.refuse(keys, () => `is nested more than ${DEEPEST} deep. Flatten it.`);
    return null;
  }
  if (Array.isArray(input)) return input.map((item, index) => jsonAt([...keys, String(index)], item, walker));
  return anyTable.is(input) ? tableAt(keys, input, walker) : walker.visit(keys, jsonScalar, input);
}

const tableAt = (keys: readonly string[], input: object, walker: Walker): JsonObject =>
  Object.fromEntries(Object.entries(input).map(([key, part]) => [key, jsonAt([...keys, key], part, walker)]));

export const bodyTable = composite(anyTable, 'a table such as { top_k = 20 }', { type: 'object' }, (input, walker) =>
  tableAt([], input, walker),
);

const isTable = (value: unknown): value is JsonObject => t.UnknownRecord.is(value);

/** Tables are joined key by key. Any other value in `over` replaces the one in `under`. */
export function mergeBodies(under: object | undefined, over: object | undefined): JsonObject {
  const merged = new Map<string, unknown>(Object.entries(under ?? {}));
  for (const [key, value] of Object.entries(over ?? {})) {
    const old = merged.get(key);
    if (value !== undefined) merged.set(key, isTable(old) && isTable(value) ? mergeBodies(old, value) : value);
  }
  return Object.fromEntries(merged) as JsonObject;
}

/** Gateways read `max_tokens`, `maxTokens` and `MAX_TOKENS` alike, so the patterns below see only this form. */
const folded = (field: string): string =>
  field
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^a-z0-9]/g, '');

const anyOf = (...patterns: string[]): RegExp => new RegExp(`^(${patterns.join('|')})$`);

const OUTPUT_LIMIT = anyOf(
  'max(output|completion|new|gen|generated|response)?(tokens?|len|length)(count|tosample)?',
  '(n|num)predict',
);

/** What a call is priced and read by, with the key that sets it, if one does. */
const OWN_FIELDS: readonly (readonly [RegExp, string])[] = [
  [anyOf('model'), "The model's `id` sets it"],
  [OUTPUT_LIMIT, "The model's `max_output_tokens` sets it"],
  [anyOf('messages|input|contents|system|instructions|systeminstruction|tools|stream'), 'It comes from Claude Code'],
];

/** These can make a call cost more than was reserved for it, hide what it cost, or send it elsewhere. */
const COSTLY = [
  ...OWN_FIELDS.map(([pattern]) => pattern),
  // More replies, or longer ones.
  anyOf(
    'n|ncmpl|bestof|candidatecount|num(generations|returnsequences|beams|choices)|usebeamsearch|ignoreeos',
    'min(new)?tokens|.*(budget|budgettokens|reasoningtokens|thinkingtokens)|prediction|(num|max)?retries|retry.*',
  ),
  // Another model, price or host.
  anyOf(
    '.*models|model(id|name|list|group)|.*fallback.*|route|router.*|preset|deployment.*|engine|customllmprovider',
    'servicetier|speed|priority|inferencegeo|(response)?modalities|audio|cachecontrol|.*costper.*|userconfig',
    'api(base|key|version)|baseurl|.*headers|.*betas?',
  ),
  // Work that the provider does and bills on its own.
  anyOf('tool(choice|config)|.*tools|functions|functioncall|plugins|.*search.*|mcp.*|container|datasources|connectors'),
  // More prompt than was measured.
  anyOf('prompt|documents|chattemplate|cachedcontent|previousresponseid|conversation|contextmanagement'),
  // How the reply and its count come back.
  anyOf('streamoptions|usage|include|store|background'),
];

/** Tables of the user's own words, where a name such as `model` asks for nothing. */
const LABELS = anyOf('metadata|labels|tags|logitbias');
/** OpenRouter's choice among the hosts of one model. */
const HARMLESS = anyOf('allowfallbacks|maxprice');

/** Servers take their settings at many depths, as in `generationConfig`, `options` or `extra_body`. */
function costlyPathsIn(body: JsonObject): string[][] {
  return Object.entries(body).flatMap(([field, value]) => {
    const name = folded(field);
    if (LABELS.test(name) || HARMLESS.test(name)) return [];
    if (COSTLY.some((pattern) => pattern.test(name))) return [[field]];
    return isTable(value) ? costlyPathsIn(value).map((path) => [field, ...path]) : [];
  });
}

function partAt(body: JsonObject, paths: readonly string[][], isWanted: boolean): JsonObject | undefined {
  const below = new Map<string | undefined, string[][]>();
  for (const [field, ...rest] of paths) {
    const rests = below.get(field) ?? [];
    rests.push(rest);
    below.set(field, rests);
  }
  const entries = Object.entries(body).flatMap(([field, value = null]): [string, Json][] => {
    const rests = below.get(field);
    if (!rests?.[0]?.length || !isTable(value)) return (rests !== undefined) === isWanted ? [[field, value]] : [];
    const part = partAt(value, rests, isWanted);
    return part ? [[field, part]] : [];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

export const costlyPart = (body: JsonObject | undefined): JsonObject | undefined =>
  body && partAt(body, costlyPathsIn(body), true);

export const harmlessPart = (body: JsonObject | undefined): JsonObject | undefined =>
  body && partAt(body, costlyPathsIn(body), false);

/** A URL is the place for these, and they cost nothing. */
const USUAL_PARAMETERS = anyOf('api(key|version)|beta');

/** Servers read fields from the query too: LiteLLM takes `?model=` over the body's. */
export function machineOnlyParameters(query: string | undefined): string[] {
  const isCostly = (name: string): boolean =>
    !USUAL_PARAMETERS.test(name) && COSTLY.some((pattern) => pattern.test(name));
  return [...new URLSearchParams(query).keys()].filter((name) => isCostly(folded(name)));
}

/** What a config of this scope may send of a query, as it was written. */
export function resolveQuery(query: string | undefined, { scope }: Reading): string | undefined {
  if (scope === 'machine') return query;
  const kept = query?.split('&').filter((pair) => machineOnlyParameters(pair).length === 0);
  return kept?.join('&') || undefined;
}

/** The fields of a project's `body` at `path` that are left out. */
export const machineOnlyFields = (body: JsonObject | null | undefined, path: KeyPath): KeyPath[] =>
  costlyPathsIn(body ?? {}).map((field) => [...path, 'body', ...field]);

/** What a config of this scope may send, of the `body` in the table at `path`. */
export function resolveBody(
  body: JsonObject | null | undefined,
  path: KeyPath,
  { scope, report }: Reading,
): JsonObject | undefined {
  if (!body) return undefined;
  if (scope === 'project') return harmlessPart(body);
  for (const field of costlyPathsIn(body)) {
    const [top = '', inner = ''] = field.map(folded);
    const own = top === 'generationconfig' ? inner : top;
    const fix = OWN_FIELDS.find(([pattern]) => pattern.test(own))?.[1];
    if (fix) report([...path, 'body', ...field], `is sonata's to send. ${fix}, so remove this field.`);
  }
  return body;
}
