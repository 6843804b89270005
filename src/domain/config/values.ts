import { left, right, type Either } from 'fp-ts/lib/Either.js';
import * as t from 'io-ts';
import type { Candidate } from '../../ports/index.js';
import { BUILT_IN_HARNESSES } from '../known/harnesses.js';
import { ALIAS_PREFIX, MILLION_SUFFIX, parseAgentName, ROLE_NAME_RULES } from './agent-name.js';
import { EFFORTS, parseCandidate } from './effort.js';
import { scalar, type Field, type JsonSchema } from './field.js';
import { mayBeSecret, quote, STORE_THE_KEY } from './problem.js';
import { didYouMean } from './suggest.js';

type Range = Pick<JsonSchema, 'minimum' | 'exclusiveMinimum' | 'maximum'>;

/** Says why a number in range cannot be meant, if it cannot. */
type Slip = (value: number) => string | undefined;

function numeric(type: 'number' | 'integer', wanted: string, range: Range, slip?: Slip): Field<number> {
  const { minimum = -Infinity, exclusiveMinimum = -Infinity, maximum = Infinity } = range;
  const isOfType = type === 'integer' ? Number.isSafeInteger : Number.isFinite;
  return scalar(t.number, wanted, { type, ...range }, (value) => {
    const isInRange = isOfType(value) && value >= minimum && value > exclusiveMinimum && value <= maximum;
    const refusal = isInRange ? slip?.(value) : `must be ${wanted}, not ${value}.`;
    return refusal === undefined ? right(value) : left(refusal);
  });
}

export const number = (wanted: string, range: Range): Field<number> => numeric('number', wanted, range);
export const integer = (wanted: string, range: Range): Field<number> => numeric('integer', wanted, range);

/** Less than any model costs for a million tokens, and more than any costs for one. */
export const LOWEST_RATE = 0.001;

export const rate = numeric('number', 'a number of US dollars per million tokens, 0 or more', { minimum: 0 }, (usd) =>
  usd > 0 && usd < LOWEST_RATE
    ? `${usd} looks like the price of one token, but rates are per million. Write ${Number((usd * 1e6).toPrecision(12))}, or 0 if it is free.`
    : undefined,
);

/** The least that a local server starts with. */
export const SMALLEST_WINDOW = 512;

export const contextWindow = numeric('integer', 'a whole number of tokens above 0', { minimum: 1 }, (tokens) =>
  tokens < SMALLEST_WINDOW || tokens === 1000
    ? `${tokens} tokens hold no conversation. It counts single tokens: for ${tokens}K, write ${(tokens * 1000).toLocaleString('en-US').replaceAll(',', '_')}.`
    : undefined,
);

export const seconds = numeric(
  'number',
  'a number of seconds above 0, up to 2000000',
  // A timer cannot be set much further ahead than this.
  { exclusiveMinimum: 0, maximum: 2_000_000 },
  (time) =>
    time % 60_000 === 0
      ? `${time} looks like milliseconds, and as seconds is ${Math.round(time / 3600)} hours. Write ${time / 1000}, or 2000000 for the longest wait.`
      : undefined,
);

export function oneOf<const Word extends string>(words: readonly Word[]): Field<Word> {
  const wanted = `${words.length > 1 ? 'one of ' : ''}${words.map(quote).join(', ')}`;
  return scalar(t.string, wanted, { type: 'string', enum: words }, (text) => {
    const word = words.find((known) => known === text);
    if (word !== undefined) return right(word);
    if (mayBeSecret(text)) return left(`must be ${wanted}. If this is a secret, remove it. ${STORE_THE_KEY}.`);
    return left(`must be ${wanted}, not ${quote(text)}.${didYouMean(text, words)}`);
  });
}

/** A pattern that matches from the start of good text, and the refusal of text that it does not match. */
type Rule = readonly [pattern: string, refusal: string];

function text(wanted: string, ...rules: Rule[]): Field<string> {
  const checks = rules.map(([pattern, refusal]) => ({ pattern: new RegExp(`^${pattern}`, 'u'), refusal }));
  const pattern = `^${rules.map(([source]) => `(?=${source})`).join('')}`;
  return scalar(t.string, wanted, { type: 'string', pattern }, (value) => {
    const broken = checks.find((check) => !check.pattern.test(value));
    return broken ? left(broken.refusal) : right(value);
  });
}

const NAME_RULES: Rule[] = [
  ['[^]', 'is empty. Give it a name.'],
  ['[^\\s\\p{C}]*$', 'holds a space or an invisible character. Remove it.'],
  ['.{1,128}$', 'is longer than 128 characters. Shorten it.'],
];

export const name = text('a name in quotes', ...NAME_RULES);

export const modelKey = text(
  'a model key',
  ...NAME_RULES,
  ['[^@]*$', 'a model key cannot hold "@", which starts an effort level. Rename it, and pin the level in the tier.'],
  ['(?!.*\\[1[mM]\\]$)', `Claude Code strips ${MILLION_SUFFIX} from a model name. Drop it, and set context_window.`],
  [`(?!${ALIAS_PREFIX})`, `a model key cannot start with "${ALIAS_PREFIX}", as the tier aliases do. Rename it.`],
);

export const customHarnessName = text('a name', ...NAME_RULES, [
  `(?!(${BUILT_IN_HARNESSES.join('|')})$)`,
  'is the name of a built-in harness. Choose another name, or remove this table to use the built-in one.',
]);

export const modelId = text(
  'a model id in quotes',
  ['[^]', 'is empty. Give the id of the model.'],
  ['(?!\\s)[^\\p{C}]*(?<!\\s)$', 'holds an invisible character, or a space at one end. Remove it.'],
);

export const roleName = text('a name', ...ROLE_NAME_RULES);

export const description = text(
  'text in quotes',
  ['\\s*\\S', 'is empty. Say what the role does.'],
  ['[^]{1,2000}$', 'is longer than 2000 characters. Shorten it, and put the rest in the prompt.'],
  ['(\\s|\\P{Cc})*$', 'holds a control character. Remove it.'],
);

const BACKSLASH = 'holds a backslash. Write / between folders.';

export const filePath = text(
  'the path of a file in quotes',
  ['[^]', 'is empty. Give the path of a file.'],
  // In double quotes, TOML has made a tab of the one in "roles\test.md".
  ['(?![^ \\p{Cc}]*\\p{Cc}[^ ]*\\.\\w+$)', BACKSLASH],
  ['\\P{Cc}{1,1024}$', 'must be the path of a file, not its text. Put the text in a file, and name that here.'],
  ['[^\\\\]*$', BACKSLASH],
);

export const skillName = text('the name of a skill in quotes', [
  '\\w[\\w.:-]{0,127}$',
  'must be the name of a skill, such as "style-guide" or "plugin:skill".',
]);

export const mcpTool = text('the name of an MCP tool in quotes', [
  '(?!.*---)mcp__[\\w-]{1,200}(__\\*)?$',
  'must be an MCP tool as Claude Code names it, "mcp__<server>__<tool>", or "mcp__<server>" for all of a server.',
]);

export const flag = scalar(t.boolean, 'true or false', { type: 'boolean' }, right);

export const argument = text('text in quotes', ['[^\\0]*$', 'holds a NUL character. Remove it.']);

const VARIABLE = /^[A-Za-z_][A-Za-z0-9_]*$/;

export const variableName = scalar(
  t.string,
  'a name in quotes',
  { type: 'string', pattern: VARIABLE.source },
  (value) =>
    VARIABLE.test(value) && !mayBeSecret(value)
      ? right(value)
      : left(`must be the name of a variable, such as "ACME_API_KEY", with no "$". Is it the key? ${STORE_THE_KEY}.`),
);

const TIME = /^([01]\d|2[0-3]):[0-5]\d$/;
const A_TIME = 'a UTC time in quotes, from "00:00" to "23:59"';

/** Decodes to minutes after midnight. */
export const timeOfDay = scalar(t.string, A_TIME, { type: 'string', pattern: TIME.source }, (value) =>
  TIME.test(value)
    ? right(Number(value.slice(0, 2)) * 60 + Number(value.slice(3)))
    : left(`must be ${A_TIME}, not ${quote(value)}.`),
);

export const candidate = scalar(
  t.string,
  'a model key in quotes',
  { type: 'string', pattern: `^[^@\\s]+(@(${EFFORTS.join('|')}))?$` },
  (value): Either<string, Candidate> =>
    /^[^@]*$|^[^@]+@\w{0,20}$/.test(value)
      ? parseCandidate(value)
      : left(`${quote(value)} must be "key" or "key@effort", with one of ${EFFORTS.join(', ')}.`),
);

export const agentName = scalar(t.string, 'the name of an agent in quotes', { type: 'string' }, (value) =>
  parseAgentName(value)
    ? right(value)
    : left(`must be the name of an agent, such as "code-complex", not ${quote(value)}. See \`sonata agents --list\`.`),
);

/** A URL to which sonata adds a path that `endpoint` matches. Decodes without a trailing slash, and is never echoed. */
export function baseUrl(endpoint: RegExp, { takesQuery = false } = {}): Field<string> {
  const pattern = `^https?://[^\\s${takesQuery ? '' : '?'}#]+$`;
  return scalar(t.string, 'a URL in quotes', { type: 'string', pattern }, (written) => {
    const value = written.trim();
    if (!/^https?:\/\/[^\s\p{C}]+$/iu.test(value) || !URL.canParse(value))
      return left('must be a URL that starts with https:// or http://, and has a host and no spaces.');
    const { origin, pathname, search, username, password } = new URL(value);
    if (username || password) return left(`holds a user name or password. Remove it. ${STORE_THE_KEY}.`);
    if (value.includes('#'))
      return left('cannot have a fragment. Remove everything from the "#" on, or write it as %23.');
    if (value.includes('?') && !takesQuery) return left('cannot have a query. Remove everything from the "?" on.');
    const path = pathname.replace(/(?<!\/)\/+$/, '');
    const ending = endpoint.exec(path)?.[0];
    return ending
      ? left(`ends in ${quote(ending)}, which sonata adds itself. Remove it.`)
      : right(origin + path + search);
  });
}

/** Parts a URL that `baseUrl` decoded. Only the first part may be shown, since a query may hold a secret. */
export function splitQuery(url: string): { baseUrl: string; query?: string } {
  const at = url.indexOf('?');
  return at < 0 ? { baseUrl: url } : { baseUrl: url.slice(0, at), query: url.slice(at + 1) };
}
