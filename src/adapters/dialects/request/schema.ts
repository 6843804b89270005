import type { Quirks } from '../../../domain/known/quirks.js';
import type { Json, JsonObject } from '../../../ports/index.js';
import { isList, isObject, wellFormed } from '../json.js';

/** Returns the same object when it has nothing to change. */
type Rule = (schema: JsonObject) => JsonObject;

const HOLDS_SCHEMAS = new Set(
  'items prefixItems additionalProperties propertyNames contains anyOf oneOf allOf not if then else'.split(' '),
);
const NAMES_SCHEMAS = new Set(['properties', 'patternProperties', 'dependentSchemas', '$defs', 'definitions']);

function mapValues(object: JsonObject, change: (value: Json | undefined, key: string) => Json | undefined): JsonObject {
  let result = object;
  for (const key in object) {
    const changed = change(object[key], key);
    if (changed !== object[key]) result = { ...result, [key]: changed };
  }
  return result;
}

/** Applies `rules` to a schema and those inside it, but not to data such as a property that is named "pattern". */
function rewrite(root: JsonObject, rules: readonly Rule[]): JsonObject {
  const inSchema = (schema: JsonObject): JsonObject =>
    mapValues(
      rules.reduce((result, rule) => rule(result), schema),
      inKeyword,
    );
  const inValue = (value: Json | undefined): Json | undefined => (isObject(value) ? inSchema(value) : value);
  const inKeyword = (value: Json | undefined, keyword: string): Json | undefined => {
    if (NAMES_SCHEMAS.has(keyword)) return isObject(value) ? mapValues(value, inValue) : value;
    if (!HOLDS_SCHEMAS.has(keyword)) return value;
    return isList(value) ? value.map((item) => inValue(item) ?? null) : inValue(value);
  };
  return inSchema(wellFormed(root));
}

/** OpenAI's validator refuses Unicode property escapes. The client still checks the input against the pattern. */
const dropUnicodePattern: Rule = (schema) =>
  typeof schema.pattern === 'string' && /\\[pP]\{/.test(schema.pattern) ? { ...schema, pattern: undefined } : schema;

const giveArraysItems: Rule = (schema) =>
  schema.type === 'array' && schema.items === undefined ? { ...schema, items: {} } : schema;

const constToEnum: Rule = (schema) =>
  schema.const === undefined ? schema : { ...schema, const: undefined, enum: [schema.const] };

const tupleToPrefixItems: Rule = (schema) =>
  isList(schema.items) ? { ...schema, items: undefined, prefixItems: schema.items } : schema;

const typeIntoBranches: Rule = (schema) => {
  const { type, anyOf } = schema;
  if (type === undefined || !isList(anyOf)) return schema;
  return {
    ...schema,
    type: undefined,
    anyOf: anyOf.map((branch) => (isObject(branch) ? { type, ...branch } : branch)),
  };
};

const RULES: Record<Quirks['schemas'], readonly Rule[]> = {
  portable: [dropUnicodePattern, giveArraysItems],
  gemini: [dropUnicodePattern, giveArraysItems, constToEnum],
  moonshot: [dropUnicodePattern, tupleToPrefixItems, typeIntoBranches],
};

export const withoutUnicodePatterns = (schema: JsonObject): JsonObject => rewrite(schema, [dropUnicodePattern]);

export const outputSchema = ({ $schema, ...schema }: JsonObject, style: Quirks['schemas']): JsonObject =>
  rewrite(schema, RULES[style]);

export function toolSchema(schema: JsonObject, style: Quirks['schemas']): JsonObject {
  const rewritten = outputSchema(schema, style);
  return { ...rewritten, type: 'object', properties: rewritten.properties ?? {} };
}
