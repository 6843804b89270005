// A tool's schema in the few keywords that every validator and grammar takes. The client still checks the input in full.
import type { Json, JsonObject } from '../../../ports/index.js';
import { isList, isObject } from '../json.js';

/** References can multiply a schema's size at every level. */
const MOST_INLINED = 200;

const objectOr = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});
const listOr = (value: Json | undefined): readonly Json[] => (isList(value) ? value : []);

/** A schema that asks for what both do, as far as the plain keywords can say it. */
function merged(first: JsonObject, second: JsonObject): JsonObject {
  const both = { ...first, ...second };
  return {
    ...both,
    properties: both.properties && { ...objectOr(first.properties), ...objectOr(second.properties) },
    required: both.required && [...new Set([...listOr(first.required), ...listOr(second.required)])],
  };
}

function referent(root: JsonObject, reference: string): JsonObject {
  if (!reference.startsWith('#')) return {};
  const path = reference.split('/').slice(1);
  return path.reduce((within, key) => objectOr(within[key.replaceAll('~1', '/').replaceAll('~0', '~')]), root);
}

export function plainSchema(root: JsonObject): JsonObject {
  let inlined = 0;

  /** `open` holds the references that lead here, so that a recursive one ends as its bare type. */
  function plain(value: Json | undefined, open: readonly string[]): JsonObject {
    const { $ref, allOf, ...schema } = objectOr(value);
    const parts = listOr(allOf).map((part) => plain(part, open));
    if (typeof $ref === 'string') {
      const target = referent(root, $ref);
      const goesOn = !open.includes($ref) && inlined++ < MOST_INLINED;
      parts.push(goesOn ? plain(target, [...open, $ref]) : plain({ type: target.type }, open));
    }
    const own = Object.entries(schema).map(([keyword, held]) => plainKeyword(keyword, held, open));
    return [...parts, own.reduce((all, one) => ({ ...all, ...one }), {})].reduce(merged);
  }

  function plainKeyword(keyword: string, value: Json | undefined, open: readonly string[]): JsonObject {
    switch (keyword) {
      case 'description':
      case 'enum':
      case 'required':
        return { [keyword]: value };
      case 'const':
        return { enum: [value ?? null] };
      case 'type': {
        const types = [value ?? []].flat().filter((type) => type !== 'null');
        return types.length > 1 ? { anyOf: types.map((type) => ({ type })) } : { type: types[0] ?? value };
      }
      case 'items':
        return { items: plain(value, open) };
      case 'anyOf':
      case 'oneOf':
        return { anyOf: listOr(value).map((branch) => plain(branch, open)) };
      case 'properties': {
        const allowed = Object.entries(objectOr(value)).filter(([, schema]) => schema !== false);
        return { properties: Object.fromEntries(allowed.map(([name, schema]) => [name, plain(schema, open)])) };
      }
      default:
        return {};
    }
  }

  // Few gateways take a choice at the root, so there every branch's properties are offered, and none is required.
  const { anyOf, ...schema } = plain(root, ['#']);
  const branches = listOr(anyOf).map((branch): JsonObject => ({ properties: objectOr(branch).properties }));
  return [...branches, schema].reduce(merged);
}
