import stringWidth from 'string-width';

export interface Layout {
  readonly indent?: number;
  /** The indexes of the columns that hold numbers. */
  readonly alignRight?: readonly number[];
}

/** A row takes as many lines as its tallest cell. */
function linesOf(row: readonly string[]): string[][] {
  const cells = row.map((cell) => cell.split('\n'));
  const height = Math.max(1, ...cells.map(({ length }) => length));
  return Array.from({ length: height }, (_, line) => cells.map((cell) => cell[line] ?? ''));
}

/** Rows in aligned columns, two spaces apart, without borders. */
export function columns(rows: readonly (readonly string[])[], { indent = 0, alignRight = [] }: Layout = {}): string {
  const lines = rows.flatMap(linesOf).map((cells) => cells.map((text) => ({ text, width: stringWidth(text) })));
  const widths: number[] = [];
  for (const cells of lines) cells.forEach(({ width }, index) => (widths[index] = Math.max(widths[index] ?? 1, width)));
  return lines
    .map((cells) => {
      const padded = cells.map(({ text, width }, index) => {
        const gap = ' '.repeat((widths[index] ?? 0) - width);
        return alignRight.includes(index) ? gap + text : text + gap;
      });
      return (' '.repeat(indent) + padded.join('  ')).trimEnd();
    })
    .join('\n');
}
