import { getStaticTOMLValue, parseTOML, type AST } from 'toml-eslint-parser';
import type { KeyPath } from '../../domain/config/problem.js';

interface Place {
  readonly line: number;
  /** Where in the text its value is, unless that has parts. */
  range?: AST.Range;
  readonly parts: Map<string | number, Place>;
}

function enter(from: Place, keys: KeyPath, { loc }: AST.TOMLNode): Place {
  return keys.reduce((above, key) => {
    const place = above.parts.get(key) ?? { line: loc.start.line, parts: new Map() };
    above.parts.set(key, place);
    return place;
  }, from);
}

function record(place: Place, node: AST.TOMLNode): void {
  if (node.type === 'TOMLValue') place.range = node.range;
  if (node.type === 'TOMLKeyValue') record(enter(place, getStaticTOMLValue(node.key), node), node.value);
  if (node.type === 'TOMLArray') node.elements.forEach((item, index) => record(enter(place, [index], item), item));
  if (node.type === 'TOMLInlineTable' || node.type === 'TOMLTopLevelTable' || node.type === 'TOMLTable') {
    const table = node.type === 'TOMLTable' ? enter(place, node.resolvedKey, node) : place;
    for (const entry of node.body) record(table, entry);
  }
}

function placesIn(text: string): Place | undefined {
  const top: Place = { line: 1, parts: new Map() };
  try {
    record(top, parseTOML(text, { tomlVersion: '1.1' }).body[0]);
    return top;
  } catch {
    // Two parsers may disagree on an odd file, whose errors are still worth showing.
    return undefined;
  }
}

/** Each value as the file spells it. */
export function spelledValues(text: string): { path: KeyPath; source: string; start: number }[] {
  const below = ({ range, parts }: Place, path: KeyPath): ReturnType<typeof spelledValues> =>
    range
      ? [{ path, source: text.slice(...range), start: range[0] }]
      : [...parts].flatMap(([key, part]) => below(part, [...path, key]));
  const top = placesIn(text);
  return top ? below(top, []) : [];
}

/** Finds the line of a key, or for one that is missing, the line of its table. */
export function keyLines(text: string): (path: KeyPath) => number | undefined {
  const top = placesIn(text);
  return (path) => {
    if (!top) return undefined;
    let place = top;
    for (const key of path) {
      const part = place.parts.get(key);
      if (!part) break;
      place = part;
    }
    return place.line;
  };
}
