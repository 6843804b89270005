import type { Json, JsonObject, Mend } from '../../../../ports/index.js';
import { parseJson } from '../../../system/outside-data.js';
import { isList, isObject } from '../../json.js';
import { checkNesting } from '../limits.js';

/** References may run in a circle. */
const MOST_HOPS = 6;

const listOf = (value: Json | undefined): readonly Json[] => (isList(value) ? value : []);

function kindOf(value: Json): string {
  if (value === null) return 'null';
  return isList(value) ? 'array' : typeof value;
}

function referent(reference: string, root: JsonObject): Json | undefined {
  const [base, ...path] = reference.split('/');
  const step = (node: Json | undefined, key: string): Json | undefined => (isObject(node) ? node[key] : undefined);
  return base === '#' ? path.reduce(step, root) : undefined;
}

/** The alternatives in a schema that take this kind of value. What sonata cannot follow takes anything. */
function branchesFor(kind: string, schema: Json | undefined, root: JsonObject, hops = 0): JsonObject[] {
  if (schema === false) return [];
  if (!isObject(schema) || hops > MOST_HOPS || (kind === 'null' && schema.nullable === true)) return [{}];
  const { type, $ref, allOf } = schema;
  const values = schema.const === undefined ? schema.enum : [schema.const];
  if (type !== undefined && type !== kind && !listOf(type).includes(kind)) return [];
  if (isList(values) && !values.some((value) => kindOf(value) === kind)) return [];
  if (schema.properties ?? schema.items) return [schema];
  const alternatives =
    typeof $ref === 'string'
      ? [referent($ref, root)]
      : listOf(schema.anyOf ?? schema.oneOf ?? (listOf(allOf).length === 1 ? allOf : undefined));
  return alternatives.length > 0 ? alternatives.flatMap((each) => branchesFor(kind, each, root, hops + 1)) : [schema];
}

/** Whether an argument may be an object or a list. */
export function mayNest(name: string, root: JsonObject = {}): boolean {
  const property = isObject(root.properties) ? root.properties[name] : undefined;
  return ['object', 'array'].some((kind) => branchesFor(kind, property, root).length > 0);
}

/** Drops a null that stands for "unset", and decodes a list or object sent as text. Only what the schema refuses changes. */
export function fitToSchema(input: JsonObject, root: JsonObject, mends: Set<Mend>): JsonObject {
  const takes = (value: Json, schema: Json | undefined): boolean => branchesFor(kindOf(value), schema, root).length > 0;

  function fit(value: Json, schema: Json | undefined): Json {
    if (typeof value === 'string')
      return /^\s*[[{]/.test(value) && !takes(value, schema) ? decode(value, schema) : value;
    if (typeof value !== 'object' || value === null) return value;
    const [branch, other] = branchesFor(kindOf(value), schema, root);
    if (!branch || other) return value;
    if (!isList(value)) return fitObject(value, branch);
    return branch.prefixItems ? value : value.map((item) => fit(item, branch.items));
  }

  function decode(text: string, schema: Json | undefined): Json {
    const value = parseJson(text);
    if (value === undefined || !takes(value, schema)) return text;
    checkNesting("a call's input", value);
    mends.add('arguments');
    return fit(value, schema);
  }

  function fitObject(object: JsonObject, schema: JsonObject): JsonObject {
    const properties = isObject(schema.properties) ? schema.properties : {};
    const others = schema.patternProperties ? undefined : schema.additionalProperties;
    const entries: [string, Json][] = [];
    for (const [name, value = null] of Object.entries(object)) {
      const property = Object.hasOwn(properties, name) ? properties[name] : others;
      if (value === null && !listOf(schema.required).includes(name) && !takes(null, property)) mends.add('null');
      else entries.push([name, fit(value, property)]);
    }
    return Object.fromEntries(entries);
  }

  return fit(input, root) as JsonObject;
}
