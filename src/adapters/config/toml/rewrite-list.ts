import { getStaticTOMLValue, type AST } from 'toml-eslint-parser';
import { indentAt, lineStart, type Document } from './document.js';
import { spellValue } from './spelling.js';

interface Item {
  readonly value: unknown;
  readonly spelling: string;
  /** The whole lines of comment, and the blank ones, between it and the item before. */
  readonly above: string;
  /** The comment that ends its line, with the space before that. */
  readonly beside: string;
}

/** Splits what stands between two items, or an item and a bracket, into the end of one line and the whole lines after. */
function readGap(gap: string): { beside: string; lines: string } {
  const [, beside = '', lines = ''] = /^([^\r\n]*)(?:\r?\n([^]*\n)?)?/.exec(gap.replace(/^([ \t]*),/m, '$1')) ?? [];
  return { beside: beside.includes('#') ? beside : '', lines };
}

/** The new text of a list that has items. Those that stay keep their spelling and their comments. */
export function rewriteList({ text, lineBreak }: Document, list: AST.TOMLArray, values: readonly string[]): string {
  const { elements, range } = list;
  const gaps = [range[0] + 1, ...elements.map((element) => element.range[1])].map((from, index) =>
    text.slice(from, elements[index]?.range[0] ?? range[1] - 1),
  );
  const [opening = '', closing = ''] = [gaps[0], gaps.at(-1)];
  const unplaced = elements.map((element, index): Item => ({
    value: getStaticTOMLValue(element),
    spelling: text.slice(...element.range),
    above: readGap(gaps[index] ?? '').lines,
    beside: readGap(gaps[index + 1] ?? '').beside,
  }));
  const items = values.map((value): Item => {
    const index = unplaced.findIndex((item) => item.value === value);
    const [kept] = index < 0 ? [] : unplaced.splice(index, 1);
    return kept ?? { value, spelling: spellValue(value), above: '', beside: '' };
  });

  if (!gaps.some((gap) => gap.includes('#'))) {
    const between = gaps.slice(1, -1);
    const usual = between.at(-1) ?? (opening.includes('\n') ? `,${opening}` : ', ');
    const filled = items.map(({ spelling }, index) => (index === 0 ? '' : (between[index - 1] ?? usual)) + spelling);
    return items.length === 0 ? '[]' : `[${opening}${filled.join('')}${closing}]`;
  }

  const outer = indentAt(text, range[0]);
  const leading = elements.find(({ range: [at] }) => text.slice(lineStart(text, at), at).trim() === '');
  const indent = leading ? indentAt(text, leading.range[0]) : `${outer}  `;
  const endsInComma = /^[ \t]*,/m.test(closing);
  const lineOf = ({ above, spelling, beside }: Item, mark: string, comma: string): string =>
    above + indent + mark + spelling + comma + beside + lineBreak;
  return [
    `[${readGap(opening).beside}${lineBreak}`,
    ...items.map((item, index) => lineOf(item, '', endsInComma || index < items.length - 1 ? ',' : '')),
    // A comment on an item that leaves would be lost without it, or be taken for another's.
    ...unplaced.filter(({ above, beside }) => (above + beside).includes('#')).map((item) => lineOf(item, '# ', ',')),
    `${readGap(closing).lines}${closing.includes('\n') ? indentAt(text, range[1] - 1) : outer}]`,
  ].join('');
}
