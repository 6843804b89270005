// An agent's request is its last one plus a turn. Finding the items that it repeats spares parsing them again.

export const MAX_DEPTH = 200;
/** Of the lists, items and commas between them: far more than any conversation has. A body with more is not worth taking apart. */
const MOST_MARKS = 100_000;
/** Inside the body's braces and a list's brackets. */
const ITEM_DEPTH = 2;

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}');

/** An object in one of the body's own lists: a message, a tool or a block of the system prompt. */
export interface Item {
  readonly start: number;
  readonly end: number;
  readonly values: number;
  /** Shared by every request that repeats these bytes, so nothing may change it. */
  parsed?: unknown;
}

export interface Outline {
  readonly bytes: Buffer;
  /** Empty if there are too many. */
  readonly lists: readonly (readonly Item[])[];
  /** About how many JSON values the body has. */
  readonly values: number;
}

/** Where the string that opens at `start` closes. */
function closingQuote(bytes: Buffer, start: number): number {
  let at = start + 1;
  for (const { length } = bytes; at < length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) break;
    if (byte === BACKSLASH) at++;
  }
  return at;
}

function repeatAt(bytes: Buffer, start: number, lastBytes: Buffer, item: Item): Item | undefined {
  const end = start + item.end - item.start;
  const isSame = end <= bytes.length && bytes.compare(lastBytes, item.start, item.end, start, end) === 0;
  return isSame ? { start, end, values: item.values, parsed: item.parsed } : undefined;
}

/**
 * Reads only what differs from the item in the same place of `last`, and does not check that it is JSON. Gives nothing
 * for a body that is nested too deeply, which it would stall the router to parse.
 */
export function outlineOf(bytes: Buffer, last?: Outline): Outline | undefined {
  const lists: Item[][] = [];
  let list: Item[] | undefined;
  let open: { readonly start: number; readonly valuesBefore: number } | undefined;
  let [depth, values, marks] = [0, 1, 0];

  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) at = closingQuote(bytes, at);
    else if (byte === COMMA) {
      values++;
      if (depth <= ITEM_DEPTH) marks++;
    } else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) {
      if (--depth < ITEM_DEPTH) list = undefined;
      if (depth !== ITEM_DEPTH || !open) continue;
      list?.push({ start: open.start, end: at + 1, values: values - open.valuesBefore, parsed: undefined });
      open = undefined;
    } else if (byte === OPEN_OBJECT && depth === ITEM_DEPTH && list && ++marks <= MOST_MARKS) {
      const known = last?.lists[lists.length - 1]?.[list.length];
      const repeat = known && repeatAt(bytes, at, last.bytes, known);
      if (repeat) {
        list.push(repeat);
        values += repeat.values;
        at = repeat.end - 1;
      } else {
        open = { start: at, valuesBefore: values++ };
        depth++;
      }
    } else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
      values++;
      if (++depth > MAX_DEPTH) return undefined;
      if (byte === OPEN_LIST && depth === ITEM_DEPTH && ++marks <= MOST_MARKS) lists.push((list = []));
    }
  }
  return { bytes, lists: marks > MOST_MARKS ? [] : lists, values };
}
