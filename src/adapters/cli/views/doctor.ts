import type { Diagnosis } from '../../../app/doctor/doctor.js';
import type { Finding } from '../../../app/doctor/finding.js';
import { count } from '../../../app/wording/words.js';
import type { Terminal } from '../../terminal/terminal.js';

const STYLES = { ok: 'green', note: 'yellow', FAIL: 'red' } as const;
type Label = keyof typeof STYLES;

const INDENT = ' '.repeat('FAIL '.length);

function labelOf({ ok, fix }: Finding): Label {
  if (!ok) return 'FAIL';
  return fix === undefined ? 'ok' : 'note';
}

/** Breaks between words, but never inside `a command`, which has to survive being copied. */
function fold(line: string, width: number): string[] {
  if (line.length <= width) return [line];
  const rows: string[] = [];
  for (const word of line.match(/(?:`[^`]*`|\S)+/g) ?? []) {
    const last = rows.at(-1);
    if (last !== undefined && last.length + word.length < width) rows.splice(-1, 1, `${last} ${word}`);
    else rows.push(word);
  }
  return rows;
}

export function doctorView({ checks }: Diagnosis, { columns, isInteractive, paint }: Terminal): string {
  // Piped lines stay whole, for grep.
  const width = isInteractive ? columns - INDENT.length : Infinity;
  const rowsOf = (text: string): string[] => text.split('\n').flatMap((line) => fold(line, width));
  const entries = checks.map((finding) => {
    const { name, detail, fix } = finding;
    const label = labelOf(finding);
    const rows = [
      ...rowsOf(`${name}: ${detail}`),
      ...(fix ? rowsOf(`fix: ${fix}`) : []).map((row) => paint('cyan', row)),
    ];
    return paint(STYLES[label], label.padEnd(INDENT.length)) + rows.join(`\n${INDENT}`);
  });
  const total = (label: Label): number => checks.filter((finding) => labelOf(finding) === label).length;
  const failures = total('FAIL') > 0 ? count(total('FAIL'), 'failure') : 'No failures';
  return [...entries, '', `${failures}${total('note') > 0 ? `, ${count(total('note'), 'note')}` : ''}.`].join('\n');
}
