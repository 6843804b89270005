import type { AST } from 'toml-eslint-parser';
import type { ConfigValue } from '../../../ports/index.js';
import { splice } from '../../system/outside-data.js';
import {
  indentAt,
  isSamePath,
  lineStart,
  nextLineStart,
  sharedLength,
  startsWith,
  type Document,
  type Path,
} from './document.js';
import { spellKey, spellValue } from './spelling.js';

const COMMENT_LINES = /^(?:[ \t]*#[^\n]*\n)*/;

/** The last of the items that are most closely related, if any is. */
function closest<Item>(items: readonly Item[], kinship: (item: Item) => number): Item | undefined {
  const best = items.reduce((most, item) => Math.max(most, kinship(item)), 1);
  return items.findLast((item) => kinship(item) === best);
}

const entryLine = ({ lineBreak }: Document, key: Path, value: ConfigValue, indent = ''): string =>
  `${indent}${spellKey(key)} = ${spellValue(value, { indent, lineBreak })}${lineBreak}`;

function belowLineOf(document: Document, { range }: AST.TOMLNode, key: Path, value: ConfigValue): string {
  const { text } = document;
  const at = nextLineStart(text, range[1]);
  return splice(text, at, at, entryLine(document, key, value, indentAt(text, range[0])));
}

function intoInlineTable({ text }: Document, table: AST.TOMLInlineTable, key: Path, value: ConfigValue): string {
  const entry = `${spellKey(key)} = ${spellValue(value)}`;
  const end = table.body.at(-1)?.range[1];
  if (end !== undefined) return splice(text, end, end, `, ${entry}`);
  return `${text.slice(0, table.range[0])}{ ${entry} ${text.slice(table.range[0] + 1).replace(/^[ \t]+/, '')}`;
}

/** Puts lines at `at`, set off from what is around them by a blank line. */
function asParagraph({ text, lineBreak }: Document, at: number, lines: string): string {
  const isClearAbove = text.slice(lineStart(text, Math.max(0, at - 1)), at).trim() === '';
  const isClearBelow = /^([ \t]*\r?\n|$)/.test(text.slice(at));
  return splice(text, at, at, (isClearAbove ? '' : lineBreak) + lines + (isClearBelow ? '' : lineBreak));
}

/** Above the first table and the comment that introduces it, but below a `#:schema` line, which must come first. */
function topLevelEnd({ text, tables: [first] }: Document): number {
  let at = first ? lineStart(text, first.range[0]) : text.length;
  while (first && at > 0 && /^[ \t]*#(?!:)/.test(text.slice(lineStart(text, at - 1), at))) at = lineStart(text, at - 1);
  return at;
}

/** Past the comments that close a table. Those that run on into the next header are that one's. */
function tableEnd({ text }: Document, { range }: AST.TOMLTable): number {
  const end = nextLineStart(text, range[1]);
  const commentsEnd = end + (COMMENT_LINES.exec(text.slice(end))?.[0].length ?? 0);
  return /^[ \t]*\[/.test(text.slice(commentsEnd)) ? end : commentsEnd;
}

/** Puts the text of whole tables where a new table with this path belongs. */
export function insertTables(document: Document, path: Path, lines: string): string {
  const kin = closest(document.tables, ({ resolvedKey }) => sharedLength(resolvedKey, path));
  return asParagraph(document, kin ? tableEnd(document, kin) : document.text.length, lines);
}

/** Adds a key that the document lacks, in the manner in which its kin are written. */
export function insert(document: Document, path: Path, value: ConfigValue): string {
  const { lineBreak, tables, entries } = document;
  const parent = path.slice(0, -1);

  const holder = entries.findLast((entry) => startsWith(parent, entry.path));
  if (holder?.node.value.type === 'TOMLInlineTable')
    return intoInlineTable(document, holder.node.value, path.slice(holder.path.length), value);

  const lines = entries.filter(({ node }) => node.parent.type !== 'TOMLInlineTable');
  const header = tables.find(({ resolvedKey }) => isSamePath(resolvedKey, parent));
  if (header || parent.length === 0) {
    const above = lines.findLast(({ home }) => isSamePath(home, parent))?.node ?? header;
    if (above) return belowLineOf(document, above, path.slice(-1), value);
    return asParagraph(document, topLevelEnd(document), entryLine(document, path, value));
  }

  // A table that dotted keys have made cannot also have a header.
  const kinship = (other: Path): number => sharedLength(other, parent);
  const dotted = closest(lines, (entry) => (kinship(entry.path) > entry.home.length ? kinship(entry.path) : 0));
  const kin = closest(tables, ({ resolvedKey }) => kinship(resolvedKey));
  if (dotted && kinship(dotted.path) >= kinship(kin?.resolvedKey ?? []))
    return belowLineOf(document, dotted.node, path.slice(dotted.home.length), value);

  return insertTables(
    document,
    parent,
    `[${spellKey(parent)}]${lineBreak}${entryLine(document, path.slice(-1), value)}`,
  );
}
