import { isDeepStrictEqual } from 'node:util';
import { getStaticTOMLValue, type AST } from 'toml-eslint-parser';
import type { ConfigEdit, ConfigValue } from '../../../ports/index.js';
import { splice } from '../../system/outside-data.js';
import { indentAt, isSamePath, readDocument, type Document } from './document.js';
import { insert } from './insert.js';
import { remove } from './remove.js';
import { rewriteList } from './rewrite-list.js';
import { LONGEST_LIST, spellValue } from './spelling.js';

const BOM = '\uFEFF';

function replace(document: Document, { value: old, parent, range }: AST.TOMLKeyValue, value: ConfigValue): string {
  const { text, lineBreak } = document;
  if (isDeepStrictEqual(getStaticTOMLValue(old), value)) return text;
  const layout = parent.type === 'TOMLInlineTable' ? undefined : { indent: indentAt(text, range[0]), lineBreak };
  const afresh = spellValue(value, layout);
  const written = text.slice(...old.range);
  const isEmpty = /^\[\s*\]$/.test(written);
  const outgrowsLine = afresh.includes('\n') && !written.includes('\n') && written.length <= LONGEST_LIST;
  const keepsLayout = old.type === 'TOMLArray' && typeof value === 'object' && !isEmpty && !outgrowsLine;
  return splice(text, ...old.range, keepsLayout ? rewriteList(document, old, value) : afresh);
}

function apply(document: Document, { path, value }: ConfigEdit): string {
  if (value === undefined) return remove(document, path);
  const present = document.entries.find((entry) => isSamePath(entry.path, path));
  return present ? replace(document, present.node, value) : insert(document, path, value);
}

/** Applies the edits in order, and keeps every byte that they do not concern. Throws if one breaks the TOML. */
export function editToml(original: string, edits: readonly ConfigEdit[]): string {
  const bom = original.startsWith(BOM) ? BOM : '';
  const body = original.slice(bom.length);
  const lineBreak = /\r?\n/.exec(body)?.[0] ?? '\n';
  const lacksLastBreak = body !== '' && !body.endsWith('\n');
  let document = readDocument(lacksLastBreak ? body + lineBreak : body, lineBreak);
  for (const edit of edits) {
    const text = apply(document, edit);
    if (text !== document.text) document = readDocument(text, lineBreak);
  }
  return bom + (lacksLastBreak ? document.text.replace(/\r?\n$/, '') : document.text);
}
