import { isDeepStrictEqual } from 'node:util';
import { getStaticTOMLValue, type AST } from 'toml-eslint-parser';
import { groupBy } from '../../../domain/money/tally.js';
import type { ConfigEdit, ConfigValue } from '../../../ports/index.js';
import { splice } from '../../system/outside-data.js';
import { indentAt, isSamePath, readDocument, startsWith, type Document } from './document.js';
import { insert, insertTables } from './insert.js';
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

/** The leading edits that fill new tables of one kind, such as `[models.a]` and `[models.b]`, table by table. */
function newTables({ tables, entries }: Document, edits: readonly ConfigEdit[]): ConfigEdit[][] {
  const kind = edits[0]?.path[0];
  if (entries.some(({ path, home }) => home.length === 0 && path[0] === kind)) return [];
  const taken = [...tables.map(({ resolvedKey }) => resolvedKey), ...entries.map(({ path }) => path)];
  const end = edits.findIndex(
    ({ path, value }) =>
      value === undefined ||
      path.length < 3 ||
      path[0] !== kind ||
      taken.some((other) => startsWith(other, path.slice(0, 2))),
  );
  return [...groupBy(end < 0 ? edits : edits.slice(0, end), ({ path }) => path[1]).values()];
}

/** Each change is parsed anew, so new tables are written apart: hundreds of models would otherwise take minutes. */
function applyAll(original: Document, edits: readonly ConfigEdit[]): Document {
  const { lineBreak } = original;
  let [document, done] = [original, 0];
  for (const [index, edit] of edits.entries()) {
    if (index < done) continue;
    const tables = newTables(document, edits.slice(index));
    const isMany = tables.length > 1;
    const textOf = (table: ConfigEdit[]): string => applyAll(readDocument('', lineBreak), table).text;
    const text = isMany
      ? insertTables(document, edit.path.slice(0, 1), tables.map(textOf).join(lineBreak))
      : apply(document, edit);
    if (isMany) done = index + tables.flat().length;
    if (text !== document.text) document = readDocument(text, lineBreak);
  }
  return document;
}

/** Applies the edits in order, and keeps every byte that they do not concern. Throws if one breaks the TOML. */
export function editToml(original: string, edits: readonly ConfigEdit[]): string {
  const bom = original.startsWith(BOM) ? BOM : '';
  const body = original.slice(bom.length);
  const lineBreak = /\r?\n/.exec(body)?.[0] ?? '\n';
  const lacksLastBreak = body !== '' && !body.endsWith('\n');
  const document = applyAll(readDocument(lacksLastBreak ? body + lineBreak : body, lineBreak), edits);
  return bom + (lacksLastBreak ? document.text.replace(/\r?\n$/, '') : document.text);
}
