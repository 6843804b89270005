import type { Json, JsonObject, Mend } from '../../../../ports/index.js';
import { parseJson } from '../../../system/outside-data.js';
import { isObject } from '../../json.js';
import { LIMITS } from '../limits.js';
import { parseLoosely } from './loose-json.js';
import { mayNest } from './schema.js';

export interface WireArguments {
  /** JSON text. */
  readonly arguments: string;
  /** See `Fragments`. */
  readonly restarts?: readonly number[];
}

const MOST_ENCODINGS = 3;

async function objectIn(text: string): Promise<JsonObject | undefined> {
  let value: Json | undefined = text;
  for (let times = 0; typeof value === 'string' && times < MOST_ENCODINGS; times++) {
    const encoded: string = value;
    if (/^(null|None|undefined|)$/.test(encoded.trim())) return {};
    value = encoded.startsWith('{\\"') ? parseJson(`"${encoded}"`) : await parseLoosely(encoded);
  }
  return isObject(value) ? value : undefined;
}

/** Gives nothing for arguments that were cut off, or that can be read in two ways. */
export async function readArguments(
  { arguments: text, restarts = [] }: WireArguments,
  schema: JsonObject | undefined,
  mends: Set<Mend>,
): Promise<JsonObject | undefined> {
  // `{"a":` and then `{"a":1}` may also be the first two fragments of a nested object, so that reading comes first.
  const mayBeJoined = restarts.reduce((sum, length) => sum + length, 0) <= LIMITS.arguments;
  const earlier = mayBeJoined ? restarts.map((length) => text.slice(0, length)) : [];
  const joined = mayBeJoined ? parseJson(earlier.join('') + text) : undefined;
  if (isObject(joined)) return joined;
  if (!text.trim()) return {};
  const input = await objectIn(text);
  if (!input) return undefined;
  const mayBeCut = earlier.length > 0 && earlier.every((start) => /[:[,]$/.test(start.trimEnd()));
  if (mayBeCut && Object.keys(input).some((name) => mayNest(name, schema))) return undefined;
  mends.add('arguments');
  return input;
}
