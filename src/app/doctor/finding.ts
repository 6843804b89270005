import { formatKeyPath } from '../../domain/config/problem.js';

/** One line of `sonata doctor`. One that is `ok` and has a `fix` is a note: things work, and could be better. */
export interface Finding {
  readonly name: string;
  readonly ok: boolean;
  readonly detail: string;
  readonly fix?: string;
}

export const fine = (name: string, detail: string): Finding => ({ name, ok: true, detail });
export const note = (name: string, detail: string, fix: string): Finding => ({ name, ok: true, detail, fix });
export const failure = (name: string, detail: string, fix: string): Finding => ({ name, ok: false, detail, fix });

/** For a message that gives the cause in its first sentence, and the fix in the rest if it has more. */
export function failureFrom(name: string, message: string, otherwise: string): Finding {
  const [, cause = message, fix = otherwise] = /^(.*?)\.\s+(?=[A-Z])(.*)$/s.exec(message) ?? [];
  return failure(name, cause, fix);
}

export const orFine = (findings: readonly Finding[], name: string, detail: string): readonly Finding[] =>
  findings.length > 0 ? findings : [fine(name, detail)];

export const run = (command: string): string => `Run \`${command}\`.`;

/** Tells the user which line to put in which table of a config. */
export const setLine = (file: string, table: readonly string[], line: string): string =>
  `Set \`${line}\` under [${formatKeyPath(table)}] in ${file}.`;

const MOST_NAMED = 6;

export const listOf = (names: readonly string[]): string =>
  names.slice(0, MOST_NAMED).join(', ') + (names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '');
