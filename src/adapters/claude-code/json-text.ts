// Edits JSON by offsets, so that all else keeps its bytes. jsonc-parser's own `modify` reformats the neighbours.
import { createScanner, getNodeValue, parseTree, type JSONPath, type Node } from 'jsonc-parser';
import { splice } from '../system/outside-data.js';

const treeOf = (text: string): Node | undefined => parseTree(text, [], { allowTrailingComma: true });
const endOf = (node: Node): number => node.offset + node.length;

function childOf(parent: Node | undefined, step: string | number): Node | undefined {
  if (typeof step === 'number') return parent?.type === 'array' ? parent.children?.[step] : undefined;
  if (parent?.type !== 'object') return undefined;
  // Of two equal keys JSON.parse, and so Claude Code, takes the last.
  return parent.children?.findLast((property) => property.children?.[0]?.value === step)?.children?.[1];
}

const nodeAt = (text: string, path: Readonly<JSONPath>): Node | undefined => path.reduce(childOf, treeOf(text));

/** The value at `path` as it is spelt. */
export function sourceAt(text: string, path: Readonly<JSONPath>): string | undefined {
  const node = nodeAt(text, path);
  return node && text.slice(node.offset, endOf(node));
}

export function valueAt(text: string, path: Readonly<JSONPath>): unknown {
  const node = nodeAt(text, path);
  // The parser's objects have no prototype, which would make them unequal to any other.
  return node && JSON.parse(JSON.stringify(getNodeValue(node)));
}

export function replaceAt(text: string, path: Readonly<JSONPath>, source: string): string {
  const node = nodeAt(text, path);
  return node ? splice(text, node.offset, endOf(node), source) : text;
}

function indentAt(text: string, offset: number): string {
  const line = text.slice(text.lastIndexOf('\n', offset) + 1, offset);
  return line.slice(0, line.length - line.trimStart().length);
}

/** Adds a last member to the object or list at `path`, laid out like its neighbours. A list's has no `key`. */
export function appendAt(text: string, path: Readonly<JSONPath>, key: string | undefined, value: unknown): string {
  const parent = nodeAt(text, path);
  if (!parent) return text;
  const last = parent.children?.at(-1);
  const label = key === undefined ? '' : `${JSON.stringify(key)}: `;
  if (last && !text.slice(parent.offset, last.offset).includes('\n'))
    return splice(text, endOf(last), endOf(last), `, ${label}${JSON.stringify(value)}`);
  // Inside a line that holds other members, an empty one stays on that line.
  const neighbour = (parent.parent?.type === 'property' ? parent.parent : parent).parent;
  if (!last && neighbour && !text.slice(neighbour.offset, parent.offset).includes('\n'))
    return splice(text, parent.offset + 1, parent.offset + 1, label + JSON.stringify(value));

  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const outer = indentAt(text, parent.offset);
  const lineStart = newline + (last ? indentAt(text, last.offset) : outer + step);
  const member = lineStart + label + JSON.stringify(value, null, step).replaceAll('\n', lineStart);
  return last
    ? splice(text, endOf(last), endOf(last), `,${member}`)
    : splice(text, parent.offset + 1, endOf(parent) - 1, member + newline + outer);
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

/** Takes out a member with the space before it and one comma, which exactly undoes `appendAt`. Comments stay. */
export function removeAt(text: string, path: Readonly<JSONPath>): string {
  const node = nodeAt(text, path);
  const member = node?.parent?.type === 'property' ? node.parent : node;
  const siblings = member?.parent?.children;
  if (!member || !siblings) return text;
  const previous = siblings[siblings.indexOf(member) - 1];
  const before = text.slice(0, member.offset).trimEnd();
  // The line break that ends a comment has to stay.
  const start = /[,[{]$/.test(before) && !/\/\/[^\n"]*$/.test(before) ? before.length : member.offset;
  const following = commaAfter(text, member);
  if (following !== undefined) return splice(splice(text, following, following + 1), start, endOf(member));
  const without = splice(text, start, endOf(member));
  const preceding = previous && commaAfter(text, previous);
  return preceding === undefined ? without : splice(without, preceding, preceding + 1);
}
