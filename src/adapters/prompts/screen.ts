// What the custom prompts share: the size of the screen, its text and its cursor keys.
import { useEffect, useState, type KeypressEvent } from '@inquirer/core';
import { columns, type Layout } from '../terminal/table.js';
import { printable, processTerminal } from '../terminal/terminal.js';

export const { paint } = processTerminal();
export const HIDE_CURSOR = '\x1b[?25l';

const NARROWEST_COLUMN = 12;
const SHORTEST_PAGE = 3;

/** One less than the screen's, since a line that fills it makes some terminals wrap. */
export const screenWidth = (): number => (process.stderr.columns || 80) - 1;

/** The rows that are left for a list once `otherLines` are shown. */
export const pageHeight = (otherLines: number): number =>
  Math.max(SHORTEST_PAGE, (process.stderr.rows || 24) - otherLines - 1);

const CLEAR_SCREEN = '\x1b[H\x1b[J';

/** A terminal that shrinks breaks the lines anew, so the library would erase too few of them. */
export function useRedrawOnResize(): void {
  const [, setSize] = useState({});
  useEffect(() => {
    const redraw = (): void => {
      process.stderr.write(CLEAR_SCREEN);
      setSize({});
    };
    process.stderr.on('resize', redraw);
    return () => void process.stderr.off('resize', redraw);
  }, []);
}

export const oneLine = (text: string): string => printable(text.replace(/[\n\t]/g, ' '));

/** Cuts the middle, since the names of models differ most at their ends. */
export function clip(text: string, width: number): string {
  if (text.length <= width) return text;
  const head = Math.floor((width - 1) / 2);
  return `${text.slice(0, head)}…${text.slice(head + 1 - width)}`;
}

/** An answer of many names as it stays on the screen: as many as fit on the line of its question. */
export function summaryOf(names: readonly string[], question: string): string {
  const room = screenWidth() - `✔ ${question} `.length;
  const naming = (count: number): string =>
    oneLine(names.slice(0, count).join(', ') || 'none') +
    (count < names.length ? ` and ${names.length - count} more` : '');
  const last = names.findLastIndex((_, index) => naming(index + 1).length <= room);
  return naming(Math.max(1, last + 1));
}

/** Breaks a sentence between words, into lines that leave `margin` free. */
export function wrap(text: string, margin = 0): string[] {
  const width = Math.max(NARROWEST_COLUMN, screenWidth() - margin);
  const lines = oneLine(text).match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S{1,${width}}`, 'gu')) ?? [];
  return lines.map((line) => line.trimEnd());
}

/** A line for each row, in columns of which the widest are clipped to leave `margin` free. */
export function fittedLines(rows: readonly (readonly string[])[], margin: number, layout?: Layout): string[] {
  const cells = rows.map((row) => row.map(oneLine));
  const widths = (cells[0] ?? []).map((_, index) => Math.max(...cells.map((row) => row[index]?.length ?? 0)));
  let excess = widths.reduce((sum, width) => sum + width + 2, margin - 2) - screenWidth();
  for (let widest = Math.max(...widths); excess > 0 && widest > NARROWEST_COLUMN; widest = Math.max(...widths)) {
    widths[widths.indexOf(widest)] = widest - 1;
    excess -= 1;
  }
  const clipped = cells.map((row) => row.map((cell, index) => clip(cell, widths[index] ?? 0)));
  return columns(clipped, layout).split('\n');
}

/** Key hints, as many to a line as fit. */
export const hintLines = (hints: readonly string[]): string[] =>
  wrap(hints.map((hint) => hint.replaceAll(' ', '\u00a0')).join('\u00a0· ')).map((line) =>
    paint('dim', line.replace(/\u00a0·$/, '').replaceAll('\u00a0', ' ')),
  );

export const pointedAt = (line: string, isActive: boolean): string =>
  isActive ? paint('cyan', `❯ ${line}`) : `  ${line}`;

/** Where a key takes the cursor in a list of `length`, if it is one that moves it. */
export function cursorAfter({ name }: KeypressEvent, cursor: number, length: number, page: number): number | undefined {
  const steps = new Map(Object.entries({ up: -1, down: 1, pageup: -page, pagedown: page, home: -length, end: length }));
  const step = steps.get(name);
  return step === undefined ? undefined : Math.max(0, Math.min(length - 1, cursor + step));
}
