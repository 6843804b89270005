import {
  createPrompt,
  isEnterKey,
  isSpaceKey,
  useKeypress,
  useMemo,
  usePagination,
  usePrefix,
  useState,
  type KeypressEvent,
} from '@inquirer/core';
import { SCORE_HEADINGS, scoreCells } from '../../app/wording/candidates.js';
import type { Board } from '../../ports/index.js';
import { candidatesOf, moveRow, takeProposal, toggleRow, type BoardState } from './board-state.js';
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
  summaryOf,
  useRedrawOnResize,
  wrap,
} from './screen.js';

const HINTS = [
  '↑↓ cursor',
  'shift-↑↓ or u/d move row',
  'space in/out',
  'r suggested order',
  'enter confirm',
  '← discard',
];
const EMPTY = 'The list needs a candidate. Put one in with space.';
const MARGIN = '❯ 999. '.length;

/** What does not change while the board is open. */
function layOut(board: Board) {
  const rowOf = new Map(board.rows.map((row) => [row.candidate, row]));
  const rows = candidatesOf(board, board.order).map((candidate) => rowOf.get(candidate) ?? { candidate });
  const cells = [['candidate', ...SCORE_HEADINGS], ...rows.map((row) => [row.candidate, ...scoreCells(row)])];
  const [heading = '', ...lines] = fittedLines(cells, MARGIN, { alignRight: [1, 2] });
  const shown = rows.map(({ candidate, why = '' }, index) => ({ candidate, line: lines[index], why: wrap(why) }));
  return {
    heading,
    rows: new Map(shown.map((row) => [row.candidate, row])),
    // Room for the longest reason, so that the rows stay still.
    reasonHeight: Math.max(1, ...shown.map(({ why }) => why.length)),
    footer: [...hintLines(HINTS), ...wrap(board.credit ?? '').map((line) => paint('dim', line))],
  };
}

function afterKey(board: Board, state: BoardState, key: KeypressEvent, pageSize: number): BoardState {
  const { order, cursor } = state;
  if (key.name === 'u' || (key.shift && key.name === 'up')) return moveRow(board, state, -1);
  if (key.name === 'd' || (key.shift && key.name === 'down')) return moveRow(board, state, 1);
  if (key.name === 'r') return takeProposal(board, state);
  if (isSpaceKey(key)) return toggleRow(board, state);
  if (isEnterKey(key)) return { order, cursor, notice: EMPTY };
  return { order, cursor: cursorAfter(key, cursor, candidatesOf(board, order).length, pageSize) ?? cursor };
}

export const rankOnBoard = createPrompt<string[] | undefined, Board>((board, done) => {
  const { heading, rows, reasonHeight, footer } = useMemo(() => layOut(board), [screenWidth()]);
  const [state, setState] = useState<BoardState>({ order: board.order, cursor: 0 });
  useRedrawOnResize();
  const [outcome, setOutcome] = useState<string>();
  const { order, cursor, notice } = state;
  const candidates = candidatesOf(board, order);
  const pageSize = pageHeight(3 + reasonHeight + footer.length);

  useKeypress((key, readline) => {
    readline.clearLine(0);
    if (key.ctrl) return;
    if (key.name === 'left' || key.name === 'escape') {
      setOutcome('left as it was');
      done(undefined);
    } else if (isEnterKey(key) && order.length > 0) {
      setOutcome(summaryOf(order, board.title));
      done([...order]);
    } else setState(afterKey(board, state, key, pageSize));
  });

  const title = `${usePrefix({ status: outcome ? 'done' : 'idle' })} ${paint('bold', oneLine(board.title))}`;
  const page = usePagination({
    items: candidates,
    active: cursor,
    pageSize,
    loop: false,
    renderItem({ item, index, isActive }) {
      const isIn = index < order.length;
      const line = `${(isIn ? `${index + 1}.` : 'out').padStart(4)} ${rows.get(item)?.line ?? oneLine(item)}`;
      return pointedAt(isIn || isActive ? line : paint('dim', line), isActive);
    },
  });
  if (outcome) return `${title} ${paint('cyan', outcome)}`;

  const reason = notice ? [paint('yellow', notice)] : (rows.get(candidates[cursor] ?? '')?.why ?? []);
  return (
    [
      title,
      paint('dim', ' '.repeat(MARGIN) + heading),
      page,
      candidates.length > pageSize
        ? paint('dim', `${' '.repeat(MARGIN)}row ${cursor + 1} of ${candidates.length}`)
        : '',
      ...Array.from({ length: reasonHeight }, (_, index) => reason[index] ?? ''),
      ...footer,
    ].join('\n') + HIDE_CURSOR
  );
});
