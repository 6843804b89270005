import { left, right, type Either } from 'fp-ts/lib/Either.js';
import { parse, TomlError } from 'smol-toml';
import { decodeConfig } from '../../domain/config/decode.js';
import { formatKeyPath, type ConfigProblem } from '../../domain/config/problem.js';
import type { LoadedConfig, Result, Scope } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { groupedDigits } from './grouped-digits.js';
import { NOT_UTF8, utf8Text } from './small-file.js';

const MOST_SHOWN = 50;

function parseToml(text: string): Either<TomlError, unknown> {
  try {
    return right(parse(text));
  } catch (error) {
    if (error instanceof TomlError) return left(error);
    throw error;
  }
}

/** Common slips, by what the parser says or the line holds. The first that matches gives the fix. */
const SYNTAX_FIXES: readonly (readonly [RegExp, string])[] = [
  [/^trying to redefine/, 'Keep one of the two definitions.'],
  [/\n(<{7}|={7}|>{7})/, 'Resolve the merge conflict.'],
  [/\n```/, 'Remove the Markdown fence.'],
  [/\r(?!$)/, 'Save the file with LF or CRLF line endings.'],
  [/[“”‘’]/, 'Use straight quotes (") in place of curly ones.'],
  [/[\u00a0\u2000-\u200f\u202f\u2060\u3000\ufeff]/, 'Retype the line: it holds a non-breaking or invisible space.'],
  [/escape/, 'Write a backslash as \\\\, or put the text in single quotes.'],
  [/\n\s*(\/\/|;)/, 'Start a comment with #.'],
  [
    /^illegal character in key.*\n\s*\[/,
    'Close the [header], and quote a name that has more than letters, digits, - and _.',
  ],
  [/^illegal character in key/, 'Write the line as key = value, and start a comment with #.'],
  [/^control characters are not allowed in strings|^unfinished string/, 'Close the quotes on this line.'],
  [/^expected comma|^unfinished/, 'Put a comma between items, and close each bracket.'],
];

/** The parser's own message quotes the lines around the problem, which may hold a secret. */
function explainSyntax({ message, line, column }: TomlError, text: string): string {
  const reason = message.replace(/^Invalid TOML document: |\.?\n[^]*/g, '');
  const evidence = `${reason}\n${text.split('\n')[line - 1] ?? ''}`;
  const fix = SYNTAX_FIXES.find(([pattern]) => pattern.test(evidence))?.[1];
  const usual = 'Write one key = value on a line, with text in "quotes" and numbers as 1234.5.';
  return `not valid TOML at column ${column}: ${reason}. ${fix ?? usual}`;
}

async function listProblems(path: string, text: string, problems: readonly ConfigProblem[]): Promise<string> {
  const lineOf = (await import('./key-lines.js')).keyLines(text);
  const lines = problems
    .map((problem) => ({ ...problem, line: lineOf(problem.path) }))
    .sort((a, b) => (a.line ?? 0) - (b.line ?? 0))
    .slice(0, MOST_SHOWN)
    .map(({ line, path: key, message }) => `${path}${line ? `:${line}` : ''}: ${formatKeyPath(key)}: ${message}`);
  if (problems.length === 1) return lines.join('');
  const shown = problems.length > MOST_SHOWN ? `, of which these are the first ${MOST_SHOWN}` : '';
  return [`The config has ${problems.length} errors${shown}:`, ...lines].join('\n');
}

/** `routerPort` is the machine's, for a project config. */
export async function parseConfig(
  path: string,
  scope: Scope,
  bytes: Buffer,
  routerPort?: number,
): Promise<Result<LoadedConfig>> {
  const text = utf8Text(bytes);
  if (text === undefined) return fail('bad-config', `${path}: ${NOT_UTF8}`);
  const data = parseToml(text);
  if (data._tag === 'Left') return fail('bad-config', `${path}:${data.left.line}: ${explainSyntax(data.left, text)}`);
  const config = decodeConfig(data.right, scope, routerPort);
  const misread = await groupedDigits(text);
  if (config._tag === 'Right' && misread.length === 0) return right({ path, scope, config: config.right });
  const explained = new Set(misread.map((problem) => formatKeyPath(problem.path)));
  const others =
    config._tag === 'Left' ? config.left.filter((problem) => !explained.has(formatKeyPath(problem.path))) : [];
  return fail('bad-config', await listProblems(path, text, [...misread, ...others]));
}

const MOST_DROPPED_LINES = 20;

/** The TOML that is left once the lines that break it are dropped. */
export function parseReadableLines(bytes: Buffer): unknown {
  const lines = new TextDecoder().decode(bytes).split('\n');
  for (let dropped = 0; dropped <= MOST_DROPPED_LINES; dropped++) {
    const data = parseToml(lines.join('\n'));
    if (data._tag === 'Right') return data.right;
    // An unclosed bracket is noticed only on a later line, which is not the one to drop.
    const before = lines.slice(0, data.left.line - 1);
    const open = parseToml(before.join('\n'));
    lines.splice((open._tag === 'Left' ? open.left.line : data.left.line) - 1, 1);
  }
  return {};
}
