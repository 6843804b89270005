// An agent's request is its last one plus a turn, so most of its bytes have been written before.
import { LastTurns } from './last-turns.js';

/** Smaller pieces would take more writes, and larger ones leave more to write again when the list grows. */
const PIECE_CHARACTERS = 16_000;
/** The bytes, and the objects that they were written from, whose text may take two bytes for each. */
const MEMORY_PER_BYTE = 3;
const MEMORY_PER_ITEM = 500;

/** Neighbours in a list, and their JSON. */
interface Piece {
  readonly items: readonly unknown[];
  readonly bytes: Buffer;
  readonly isFull: boolean;
}

/** By the index of each one's first item. */
type Pieces = ReadonlyMap<number, Piece>;

interface Written {
  readonly lists: ReadonlyMap<string, Pieces>;
  readonly memoryBytes: number;
}

type Fields = Readonly<Record<string, unknown>>;

const isList = (value: unknown): value is readonly unknown[] => Array.isArray(value);

const isPlain = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !('toJSON' in value);

/** Whether both are sure to give the same JSON. Text that came from the same item of a request is not even read. */
function writesAlike(one: unknown, other: unknown): boolean {
  if (one === other) return true;
  if (isList(one) || isList(other))
    return isList(one) && isList(other) && one.length === other.length && hasAt(one, 0, other);
  if (!isPlain(one) || !isPlain(other)) return false;
  const names = Object.keys(other);
  let count = 0;
  for (const name in one) if (name !== names[count++] || !writesAlike(one[name], other[name])) return false;
  return count === names.length;
}

function hasAt(list: readonly unknown[], start: number, items: readonly unknown[]): boolean {
  for (let index = 0; index < items.length; index++) if (!writesAlike(list[start + index], items[index])) return false;
  return start + items.length <= list.length;
}

function pieceAt(list: readonly unknown[], start: number, known: Piece | undefined): Piece {
  const mayServe = known && (known.isFull || start + known.items.length === list.length);
  if (mayServe && hasAt(list, start, known.items)) return known;
  let [text, end] = ['', start];
  for (; end < list.length && text.length < PIECE_CHARACTERS; end++)
    text += `${end > 0 ? ',' : ''}${JSON.stringify(list[end] ?? null)}`;
  return { items: list.slice(start, end), bytes: Buffer.from(text), isFull: text.length >= PIECE_CHARACTERS };
}

function piecesOf(list: readonly unknown[], last: Pieces | undefined): Pieces {
  const pieces = new Map<number, Piece>();
  for (let start = 0; start < list.length;) {
    const piece = pieceAt(list, start, last?.get(start));
    pieces.set(start, piece);
    start += piece.items.length;
  }
  return pieces;
}

/** Gives what `JSON.stringify` would, as UTF-8 in pieces. Nothing may change the body afterwards. */
export function bodyWriter(): (conversation: string, body: object) => Buffer[] {
  const turns = new LastTurns<Written>();
  return (conversation, body) => {
    const last = turns.get(conversation);
    const lists = new Map<string, Pieces>();
    const output: Buffer[] = [];
    let [text, memoryBytes] = ['{', MEMORY_PER_ITEM];

    const fields = Object.entries(body as Fields).filter(([, value]) => value !== undefined);
    for (const [index, [name, value]] of fields.entries()) {
      text += `${index > 0 ? ',' : ''}${JSON.stringify(name)}:${isList(value) ? '[' : JSON.stringify(value)}`;
      if (!isList(value)) continue;
      const pieces = piecesOf(value, last?.lists.get(name));
      lists.set(name, pieces);
      output.push(Buffer.from(text));
      for (const { bytes, items } of pieces.values()) {
        output.push(bytes);
        memoryBytes += MEMORY_PER_BYTE * bytes.length + MEMORY_PER_ITEM * items.length;
      }
      text = ']';
    }
    turns.set(conversation, { lists, memoryBytes });
    return [...output, Buffer.from(`${text}}`)];
  };
}
