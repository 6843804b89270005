import type { Client } from 'pg';
import { Unusable } from './explain.js';

const TYPES = { numbers: [20, 1700], arrays: [1016, 1231], json: [114, 3802], textArray: 1009 };
type Nested = string | null | Nested[];

function exact(value: string | number): number {
  const number = Number(value);
  if (Math.abs(number) <= Number.MAX_SAFE_INTEGER) return number;
  throw new Unusable(
    'it gave a number past 2^53, which sonata cannot hold exactly. Ask for a shorter period, or have the wrong row or cap corrected.',
  );
}

function eachExact(value: Nested): unknown {
  if (value === null) return null;
  return Array.isArray(value) ? value.map(eachExact) : exact(value);
}

const checked = (_: string, value: unknown): unknown => (typeof value === 'number' ? exact(value) : value);

/** Has this client alone give bigint and numeric as numbers, and fail a query rather than round an integer. */
export function readNumbersExactly(client: Client): void {
  const parsers = client as {
    getTypeParser(type: number): (text: string) => Nested;
    setTypeParser(type: number, parse: (text: string) => unknown): void;
  };
  const readArray = parsers.getTypeParser(TYPES.textArray);
  for (const type of TYPES.numbers) parsers.setTypeParser(type, exact);
  for (const type of TYPES.arrays) parsers.setTypeParser(type, (text) => eachExact(readArray(text)));
  // A reviver is slow, and only a number of sixteen digits needs it.
  for (const type of TYPES.json)
    parsers.setTypeParser(type, (text) => JSON.parse(text, /\d{16}/.test(text) ? checked : undefined));
}
