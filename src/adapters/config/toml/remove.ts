import type { AST } from 'toml-eslint-parser';
import { splice } from '../../system/outside-data.js';
import { lineStart, nextLineStart, readDocument, startsWith, type Document, type Path } from './document.js';

/** Takes out whole lines but for their comments, and the blank one that would then be doubled or end the file. */
function withoutLines({ text, lineBreak, comments }: Document, [start, end]: AST.Range): string {
  const [from, to] = [lineStart(text, start), nextLineStart(text, end)];
  const [before, after] = [text.slice(0, from), text.slice(to)];
  const kept = comments.filter(({ range: [at] }) => at >= from && at < to);
  if (kept.length > 0) return before + kept.map(({ range }) => text.slice(...range) + lineBreak).join('') + after;
  if (after === '') return before.replace(/(?<=\n)\r?\n$/, '');
  return before + (before === '' || /\n\r?\n$/.test(before) ? after.replace(/^\r?\n/, '') : after);
}

function withoutInlineEntry({ text, tokens }: Document, { range: [start, end] }: AST.TOMLKeyValue): string {
  const next = tokens.find(({ range }) => range[0] >= end);
  const previous = tokens.findLast(({ range }) => range[1] <= start);
  if (next?.value === ',') {
    const rest = splice(text, next.range[0], next.range[1]);
    return rest.slice(0, start) + rest.slice(end).replace(/^[ \t]+/, '');
  }
  const rest = text.slice(0, start).replace(/[ \t]+$/, '') + text.slice(end);
  return previous?.value === ',' ? splice(rest, ...previous.range) : rest;
}

/** Removes the key or the table at `path`, in however many places it is written. */
export function remove(document: Document, path: Path): string {
  const { text, lineBreak, tables, entries } = document;
  const node =
    tables.find(({ resolvedKey }) => startsWith(resolvedKey, path)) ??
    entries.find((entry) => startsWith(entry.path, path))?.node;
  if (!node) return text;
  const isInline = node.type === 'TOMLKeyValue' && node.parent.type === 'TOMLInlineTable';
  const rest = isInline ? withoutInlineEntry(document, node) : withoutLines(document, node.range);
  return remove(readDocument(rest, lineBreak), path);
}
