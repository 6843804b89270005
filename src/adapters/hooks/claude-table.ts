import { parse } from 'smol-toml';
import { fieldsOf } from '../system/outside-data.js';
import type { Paths } from '../system/paths.js';
import { readIfReadable } from '../system/read-file.js';

/** A key of the machine config's `[claude]`. Loading the whole grammar would cost several times Node's own start. */
export function namedFor(key: string, { machineConfig }: Paths): unknown {
  const text = readIfReadable(machineConfig) ?? '';
  try {
    // Trimming drops a byte order mark.
    return text.includes(key) ? fieldsOf(parse(text.trim()).claude)[key] : undefined;
  } catch {
    return undefined; // `sonata doctor` reports a broken config. Claude does the work meanwhile.
  }
}
