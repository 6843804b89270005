import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync } from 'node:fs';
import { isLeft, right } from 'fp-ts/lib/Either.js';
import * as t from 'io-ts';
import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import type { Result, Variables } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { fieldsOf } from '../system/outside-data.js';
import { valueAt } from './json-text.js';

export interface SettingsText {
  readonly bom: string;
  readonly text: string;
}

/** Undefined when there is no such file. */
export function readSettingsText(path: string): Result<SettingsText | undefined> {
  if (!existsSync(path)) return right(undefined);
  const bytes = readFileSync(path);
  if (!isUtf8(bytes)) return fail('bad-file', `${path} is not UTF-8. Save it as UTF-8 and try again.`);
  const whole = bytes.toString();
  const bom = whole.startsWith('\uFEFF') ? '\uFEFF' : '';
  return right({ bom, text: whole.slice(bom.length) });
}

function firstProblem(text: string, isLenient: boolean): string | undefined {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { disallowComments: !isLenient, allowTrailingComma: isLenient });
  const [problem] = errors;
  if (!problem) return t.UnknownRecord.is(value) ? undefined : 'line 1: an object expected';
  const words = printParseErrorCode(problem.error).replace(/\B[A-Z]/g, ' $&');
  return `line ${text.slice(0, problem.offset).split('\n').length}: ${words.toLowerCase()}`;
}

/** Claude Code ignores a whole file for one comment or trailing comma, so only taking entries out `isLenient`. */
export function checkSyntax(source: string, text: string, isLenient = false): Result<string> {
  const problem = firstProblem(text, isLenient);
  if (!problem) return right(text);
  const cause = firstProblem(text, true)
    ? 'is not valid JSON'
    : 'has a comment or a trailing comma, for which Claude Code ignores the whole file';
  return fail('bad-file', `${source} ${cause} (${problem}). Correct it and try again; it was left as it is.`);
}

/** The text that a `--settings` value stands for: JSON itself, or the path of a file. */
export function flagSettings(flag: string): Result<string> {
  if (flag.trimStart().startsWith('{')) return checkSyntax('The --settings value', flag);
  const read = readSettingsText(flag);
  if (isLeft(read)) return read;
  return read.right ? checkSyntax(flag, read.right.text) : fail('not-found', `--settings: there is no file ${flag}.`);
}

const Scalar = t.union([t.string, t.number, t.boolean]);

export function variablesIn(text: string): Variables {
  const env = valueAt(text, ['env']);
  const entries = Object.entries(fieldsOf(env));
  return Object.fromEntries(entries.flatMap(([name, value]) => (Scalar.is(value) ? [[name, String(value)]] : [])));
}
