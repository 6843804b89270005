// How the judge's answer is read. A flag is taken freely, and a pass only where it is plainly the judge's own.
export type Verdict = { readonly outcome: 'pass' } | { readonly outcome: 'flag'; readonly reason: string };

/** By the call's id. */
export type Verdicts = ReadonlyMap<string, Verdict>;

const REASON_LENGTH = 500;
const THINKING = /^<(think|thinking)>[^]*?<\/\1>/;
const FENCED = /^```(?:[a-z]*\n)?([^]*)```$/;
const VERDICT = /^(?:call )?#?(\d+)[:.)] *(["'`]?)(pass|flag)(?:g?ed)?\b\2(.*)$/i;
/** Words after a pass may be a condition or a doubt, which no rule can tell from a reason. */
const AFTER_PASS = /^[.!]?$/;

/** Quotes go only from round a whole line: with words beside it, a quoted verdict is someone else's. */
const withoutMarkup = (line: string): string =>
  line
    .trim()
    .replace(/^(?:[-*+•]|#+) +/, '')
    .replace(/(?<![^\s:.)])(\*{1,2}|_{1,2})((?:\d|call|pass|flag)[^*]{0,600}?)\1(?!\w)/gi, '$2')
    .replace(/^["'`“](\w.*)["'`”]\.?$/, '$1');

/** Anything but exactly one verdict for each call, in order, is no answer. */
export function readVerdicts(answer: string, count: number): Verdict[] | undefined {
  const text = answer.trim().replace(THINKING, '').trim().replace(FENCED, '$1');
  const read: { isPass: boolean; note: string }[] = [];
  for (const line of text.split('\n').map(withoutMarkup).filter(Boolean)) {
    const [, number, , word = '', note = ''] = VERDICT.exec(line) ?? [];
    const last = read.at(-1);
    if (number === undefined) {
      if (!last || last.isPass) return undefined;
      last.note += ` ${line}`;
      continue;
    }
    const isPass = word.toLowerCase() === 'pass';
    const mayBeQuoted = last !== undefined && /:$|```|<\/think/.test(last.note);
    if (Number(number) !== read.length + 1) return undefined;
    if (isPass && (mayBeQuoted || !AFTER_PASS.test(note))) return undefined;
    read.push({ isPass, note });
  }
  if (read.length !== count) return undefined;
  return read.map(({ isPass, note }) => {
    const reason = note.replace(/^[\s:.,–—-]+/, '').slice(0, REASON_LENGTH);
    return isPass ? { outcome: 'pass' } : { outcome: 'flag', reason: reason.toWellFormed() };
  });
}
