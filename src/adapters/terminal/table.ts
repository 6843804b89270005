import Table from 'cli-table3';

const BORDERS = ['top', 'bottom', 'left', 'right', 'mid', 'left-mid', 'right-mid', 'mid-mid'].concat(
  ['top', 'bottom'].flatMap((edge) => ['mid', 'left', 'right'].map((corner) => `${edge}-${corner}`)),
);

export interface Layout {
  readonly indent?: number;
  /** The indexes of the columns that hold numbers. */
  readonly alignRight?: readonly number[];
}

/** Rows in aligned columns, two spaces apart, without borders. */
export function columns(rows: readonly (readonly string[])[], { indent = 0, alignRight = [] }: Layout = {}): string {
  const width = Math.max(0, ...rows.map((row) => row.length));
  const table = new Table({
    chars: { ...Object.fromEntries(BORDERS.map((name) => [name, ''])), middle: '  ' },
    style: { 'padding-left': 0, 'padding-right': 0, head: [], border: [] },
    colAligns: Array.from({ length: width }, (_, index) => (alignRight.includes(index) ? 'right' : 'left')),
  });
  for (const row of rows) table.push(Array.from({ length: width }, (_, index) => row[index] ?? ''));
  return table
    .toString()
    .split('\n')
    .map((line) => (' '.repeat(indent) + line).trimEnd())
    .join('\n');
}
