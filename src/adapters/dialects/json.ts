import type { Json, JsonObject } from '../../ports/index.js';

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const isList = (value: unknown): value is readonly Json[] => Array.isArray(value);

/** Gives `undefined` for text that is not JSON. */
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
