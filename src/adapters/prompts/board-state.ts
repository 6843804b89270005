import type { Board } from '../../ports/index.js';

export interface BoardState {
  readonly order: readonly string[];
  /** An index into `candidatesOf`. */
  readonly cursor: number;
  /** The answer to the last key, where the rows do not show it. */
  readonly notice?: string;
}

/** The list, and below it the candidates that are out of it. */
export const candidatesOf = ({ rows }: Board, order: readonly string[]): string[] => [
  ...new Set([...order, ...rows.map(({ candidate }) => candidate)]),
];

/** Moves the row under the cursor, and the cursor with it. A row from outside joins the list at its end. */
export function moveRow(board: Board, state: BoardState, step: -1 | 1): BoardState {
  const { order, cursor } = state;
  if (cursor >= order.length) return step < 0 ? toggleRow(board, state) : { order, cursor };
  const target = Math.max(0, Math.min(order.length - 1, cursor + step));
  const moved = [...order];
  moved.splice(target, 0, ...moved.splice(cursor, 1));
  return { order: moved, cursor: target };
}

/** The cursor follows a row that joins the list, which is likely to be moved next. */
export function toggleRow(board: Board, { order, cursor }: BoardState): BoardState {
  const candidate = candidatesOf(board, order)[cursor];
  if (candidate === undefined) return { order, cursor };
  if (cursor >= order.length) return { order: [...order, candidate], cursor: order.length };
  const rest = order.toSpliced(cursor, 1);
  return { order: rest, cursor: Math.min(cursor, candidatesOf(board, rest).length - 1) };
}

export function takeProposal({ proposal }: Board, { order, cursor }: BoardState): BoardState {
  if (proposal.length === 0) return { order, cursor, notice: 'The catalog has no order to suggest for this list.' };
  return { order: proposal, cursor: 0, notice: 'This is the order that the catalog suggests.' };
}
