// Finds a review's verdict. Models are asked to open with it, but dress it in markup, or put a title or a remark first.
const VERDICT =
  /^((?:\w+ )?verdict\W*)?(?:(approved?)|request(?:ed|ing)?[ -]changes|changes requested)(?:$| ?[.:!,(–—]| - | with )/i;
const VERDICT_HEADING = /^(\w+ )?verdict:?$/i;
const CODE_BLOCK = /^```[^]*?^```/gm;
const MARKUP = /[#*`"[\]\p{Extended_Pictographic}✓✗]|\uFE0F/gu;
const LONGEST_LINE = 200;

const plain = (line: string): string => line.slice(0, LONGEST_LINE).replace(MARKUP, '').replaceAll('_', ' ').trim();
const linesOf = (text: string): string[] => text.split('\n').map(plain).filter(Boolean);

/** Whether a report approves. Undefined if it gives no verdict, or both. */
export function verdictIn(report: string): boolean | undefined {
  const opening = VERDICT.exec(linesOf(report)[0]?.replace(/^[>-] */, '') ?? '');
  if (opening) return opening[2] !== undefined;

  // Further down, the words may be quoted from a file, or begin a sentence.
  const lines = linesOf(report.replace(CODE_BLOCK, ''));
  const given = lines.flatMap((line, index) => {
    const [found, before = ''] = [VERDICT.exec(line), lines[index - 1]];
    const isLabelled = found?.[1] !== undefined || VERDICT_HEADING.test(before);
    const standsAlone = /^[A-Z -]+\.?$/.test(line) && !before.endsWith(':');
    return found && (isLabelled || standsAlone) ? found[2] !== undefined : [];
  });
  return new Set(given).size === 1 ? given[0] : undefined;
}
