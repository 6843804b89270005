import { createPrompt, isEnterKey, useKeypress, useMemo, usePagination, usePrefix, useState } from '@inquirer/core';
import type { Sheet, SheetAnswer, SheetRow } from '../../ports/index.js';
import { columns } from '../terminal/table.js';
import {
  cursorAfter,
  fittedLines,
  HIDE_CURSOR,
  hintLines,
  oneLine,
  pageHeight,
  paint,
  pointedAt,
  screenWidth,
  useRedrawOnResize,
  wrap,
} from './screen.js';

const HINTS = ['↑↓ choose a part to change', 'q quit'];
const MORE = '↓ more parts';
const MOST_NOTICE_LINES = 3;

const TABLE_INDENT = 4;

/** The text of a row, of which the first line stands beside its label. */
function bodyOf({ table = [], text }: SheetRow<unknown>, margin: number): string[] {
  const indented = (lines: readonly string[], by = margin): string[] => lines.map((line) => ' '.repeat(by) + line);
  const words = indented(text.split('\n').flatMap((line) => wrap(line, margin)));
  if (table.length === 0) return words;
  const shorter = table.map((cells) => cells.slice(0, -1));
  const beside = [table, shorter]
    .map((rows) => indented(columns(rows.map((cells) => cells.map(oneLine))).split('\n')))
    .find((lines) => lines.every((line) => line.length <= screenWidth()));
  return beside
    ? [...beside, ...words]
    : [
        '',
        ...indented(fittedLines(shorter, TABLE_INDENT), TABLE_INDENT),
        ...indented(wrap(text, TABLE_INDENT), TABLE_INDENT),
      ];
}

const firstLines = (lines: readonly string[], most: number): string[] =>
  lines
    .slice(0, most)
    .map((line, index) => (index === most - 1 && lines.length > most ? line.replace(/ ?\S*$/, '…') : line));

/** The lines of each choice. The first is the one that accepts. */
function layOut({ accept, rows }: Sheet<unknown>, height: number): string[][] {
  const labelWidth = Math.max(...rows.map(({ label }) => label.length)) + 2;
  const margin = '❯ '.length + labelWidth;
  const bodies = rows.map((row) => bodyOf(row, margin));
  const room = height - 1 - bodies.slice(0, -1).flat().length;
  const fitted = bodies.map((lines, index) => (index < rows.length - 1 ? lines : firstLines(lines, Math.max(1, room))));
  const labelled = fitted.map(([first = '', ...rest], index) => [
    paint('bold', (rows[index]?.label ?? '').padEnd(labelWidth)) + first.trimStart(),
    ...rest,
  ]);
  return [[paint('bold', accept)], ...labelled];
}

/** Gives the index of the row that is opened. */
const sheetPrompt = createPrompt<SheetAnswer<number>, Sheet<unknown>>((sheet, done) => {
  const [cursor, setCursor] = useState(0);
  useRedrawOnResize();
  const notice = firstLines(wrap(sheet.notice ?? ''), MOST_NOTICE_LINES).map((line) => paint('yellow', line));
  const hints = hintLines([cursor === 0 ? 'enter accept' : 'enter open', ...HINTS]);
  const room = pageHeight(1 + notice.length + hints.length);
  const items = useMemo(() => layOut(sheet, room), [screenWidth(), room]);
  const isCut = items.flat().length > room;
  const pageSize = isCut ? room - 1 : room;

  useKeypress((key, readline) => {
    readline.clearLine(0);
    if (key.ctrl) return;
    if (isEnterKey(key)) done(cursor === 0 ? 'accept' : cursor - 1);
    else if (key.name === 'escape') done('back');
    else if (key.name === 'q') done('quit');
    else setCursor(cursorAfter(key, cursor, items.length, pageSize) ?? cursor);
  });

  const page = usePagination({
    items,
    active: cursor,
    pageSize,
    loop: false,
    renderItem: ({ item: [first = '', ...rest], isActive }) => [pointedAt(first, isActive), ...rest].join('\n'),
  });
  const title = `${usePrefix({ status: 'idle' })} ${paint('bold', oneLine(sheet.title))}`;
  const isLastShown = page.includes(items.at(-1)?.[0] ?? '');
  const more = isCut && !isLastShown ? [paint('yellow', `  ${MORE}`)] : [];
  return [title, page, ...more, ...notice, ...hints].join('\n') + HIDE_CURSOR;
});

export async function reviewSheet<Value>(
  sheet: Sheet<Value>,
  streams: Parameters<typeof sheetPrompt>[1],
): Promise<SheetAnswer<Value>> {
  const answer = await sheetPrompt(sheet, streams);
  return typeof answer === 'number' ? (sheet.rows[answer]?.value ?? 'back') : answer;
}
