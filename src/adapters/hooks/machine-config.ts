// What the hook reads of the machine config. Loading the whole grammar would cost several times Node's own start.
import { parse } from 'smol-toml';
import { fieldsOf } from '../system/outside-data.js';
import type { Paths } from '../system/paths.js';
import { readIfReadable } from '../system/read-file.js';

/** The value under `keys`, as written. A config that does not parse has none, and `sonata doctor` reports it. */
export function machineValue(keys: readonly string[], { machineConfig }: Paths): unknown {
  const text = readIfReadable(machineConfig) ?? '';
  if (!keys.every((key) => text.includes(key))) return undefined;
  try {
    // Trimming drops a byte order mark.
    return keys.reduce<unknown>((table, key) => fieldsOf(table)[key], parse(text.trim()));
  } catch {
    return undefined;
  }
}
