import { stringify } from 'smol-toml';
import type { ConfigValue } from '../../../ports/index.js';
import type { Path } from './document.js';

export const LONGEST_LIST = 88;

const spellScalar = (value: string | number | boolean): string =>
  stringify({ value }).slice('value = '.length).trimEnd();

export const spellKey = (path: Path): string =>
  path.map((key) => (/^[\w-]+$/.test(String(key)) ? key : spellScalar(key))).join('.');

/** With a `layout`, a long list gets a line for each item. */
export function spellValue(value: ConfigValue, layout?: { indent: string; lineBreak: string }): string {
  if (typeof value !== 'object') return spellScalar(value);
  const items = value.map(spellScalar);
  const line = `[${items.join(', ')}]`;
  if (!layout || line.length <= LONGEST_LIST) return line;
  const { indent, lineBreak } = layout;
  return ['[', ...items.map((item) => `${indent}  ${item},`), `${indent}]`].join(lineBreak);
}
