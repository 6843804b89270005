import { isAscii, isUtf8, transcode } from 'node:buffer';
import { fieldsOf } from '../system/outside-data.js';
import type { Outline } from './outline.js';

const COMMA = ','.charCodeAt(0);

/** V8 decodes UTF-8 a byte at a time once it meets a character beyond ASCII. These two routes use SIMD. */
function textOf(bytes: Buffer): string {
  if (isAscii(bytes)) return bytes.toString('latin1');
  return isUtf8(bytes) ? transcode(bytes, 'utf8', 'utf16le').toString('utf16le') : bytes.toString();
}

export const parseBytes = (bytes: Buffer): unknown => JSON.parse(textOf(bytes));

/** Parses the body with `{"run": n}` in place of each run of items, and then puts the items in. */
function parseAroundItems({ bytes, lists }: Outline): unknown {
  const runs: unknown[][] = [];
  let [rest, at] = ['', 0];
  for (const list of lists)
    for (const item of list) {
      const { start, end } = item;
      const followsItem = item !== list[0] && start === at + 1 && bytes[at] === COMMA;
      if (!followsItem) rest += `${bytes.toString('utf8', at, start)}{"run":${runs.push([]) - 1}}`;
      runs.at(-1)?.push((item.parsed ??= parseBytes(bytes.subarray(start, end))));
      at = end;
    }
  if (runs.length === 0) return parseBytes(bytes);

  const body: unknown = JSON.parse(rest + textOf(bytes.subarray(at)));
  const fields = fieldsOf(body);
  const itemsFor = (entry: unknown): unknown[] => runs[fieldsOf(entry).run as number] ?? [entry];
  for (const [name, value] of Object.entries(fields))
    if (Array.isArray(value)) fields[name] = ([] as unknown[]).concat(...value.map(itemsFor));
  return body;
}

/** Parses the items that are new, and notes them in the outline. */
export function parseOutlined(outline: Outline): unknown {
  try {
    return parseAroundItems(outline);
  } catch {
    // For an error that names its place in the whole body.
    return parseBytes(outline.bytes);
  }
}
