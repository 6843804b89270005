import type { Json, JsonObject } from '../../ports/index.js';

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const isList = (value: unknown): value is readonly Json[] => Array.isArray(value);

function isWellFormed(value: unknown): boolean {
  if (typeof value === 'string') return value.isWellFormed();
  return typeof value !== 'object' || value === null || Object.values(value).every(isWellFormed);
}

/** Replaces lone surrogates, which providers refuse. V8 knows without reading it that a Latin-1 string has none. */
export function wellFormed<Value extends object>(value: Value): Value {
  if (isWellFormed(value)) return value;
  const mend = (_key: string, child: unknown): unknown => (typeof child === 'string' ? child.toWellFormed() : child);
  return JSON.parse(JSON.stringify(value, mend)) as Value;
}
