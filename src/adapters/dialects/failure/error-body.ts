import type { Json, JsonObject } from '../../../ports/index.js';
import { nestsDeeperThan, parseJson } from '../../system/outside-data.js';
import { isList, isObject } from '../json.js';

const LONGEST_READ = 4000;
const DEEPEST_READ = 8;
const WRAPPERS = [
  'error',
  'errors',
  'error_description',
  'message',
  'msg',
  'detail',
  'metadata',
  'raw',
  'details',
  'innererror',
];
const LABELS = ['type', 'code', 'status', 'reason'];

/** An error body, whichever vendor's shape it had. */
export interface ErrorBody {
  readonly message: string;
  /** The message without what it quotes of the request. */
  readonly said: string;
  /** That, with the codes, types and parameter, to match wording against. */
  readonly words: string;
  /** The HTTP status that the body gives for itself. */
  readonly status?: number;
  /** Every object in the error, outermost first. */
  readonly parts: readonly JsonObject[];
}

/** A tool's name, and the input that a Python validator quotes, are the user's words and say nothing of the gateway. */
const ECHOES = /\bmcp__[\w-]+|'input': .*/gs;

export const isPage = (body: unknown): boolean =>
  typeof body === 'string' &&
  /^\s*<(!doctype|!--|\?xml|(html|head|body|title|meta|script|h1|div|center|pre|p)[\s>])/i.test(body);

/** An HTML page by its title, and any other text as it is. */
export function summarise(text: string): string {
  if (!isPage(text)) return text;
  const title = /<(?:title|h1)[^<>]*>([^<]+)/i.exec(text)?.[1]?.trim();
  return title ? `an HTML page, "${title}"` : 'an HTML page';
}

const HOLDS_TEXT = /[:[]"[^"]/;

/** What a short page says below its title. A long one is a site's own, and tells nothing more of the request. */
function textOfPage(page: string): string {
  if (page.length > LONGEST_READ) return '';
  return page.replace(/<(head|title|h1|script|style)\b.*?<\/\1>|<[^<>]*>/gis, ' ').trim();
}

/**
 * Words of a refusal that `message` lacks: a page's text, or a body in a shape that no known vendor has. They are for
 * the user to read, and decide nothing.
 */
export function unreadIn(body: unknown, { message }: ErrorBody): string {
  if (typeof body === 'string') {
    const text = isPage(body) ? textOfPage(body) : '';
    return /\p{L}/u.test(text) ? text : '';
  }
  if (message || nestsDeeperThan(DEEPEST_READ, body)) return '';
  const json = JSON.stringify(body ?? null).slice(0, LONGEST_READ);
  return HOLDS_TEXT.test(json) ? json : '';
}

export function readErrorBody(body: unknown): ErrorBody {
  const texts = new Set<string>();
  const parts: JsonObject[] = [];
  // Gateways wrap their upstream's error, as an object, in a list or as JSON text.
  const visit = (value: unknown, depth: number): void => {
    if (depth > DEEPEST_READ) return;
    if (typeof value === 'string') {
      const inner = parseJson(value);
      if (isObject(inner) || isList(inner)) visit(inner, depth + 1);
      else if (value.trim()) texts.add(summarise(value).slice(0, LONGEST_READ));
    } else if (isList(value)) for (const item of value.slice(0, 10)) visit(item, depth + 1);
    else if (isObject(value)) {
      parts.push(value);
      // A validator's complaint has the field apart from the words.
      if (isList(value.loc) && typeof value.msg === 'string')
        texts.add(`${value.loc.filter((step) => typeof step === 'string').join('.')}: ${value.msg}`);
      else for (const key of WRAPPERS) visit(value[key], depth + 1);
    }
  };
  visit(body, 0);
  const valuesOf = (keys: string[]): (Json | undefined)[] => parts.flatMap((part) => keys.map((key) => part[key]));
  const labels = valuesOf([...LABELS, 'param'])
    .filter((label) => typeof label === 'string')
    .filter((label) => label !== 'error')
    .join(' ')
    .slice(0, LONGEST_READ);
  const message = [...texts].join(': ').slice(0, LONGEST_READ) || labels;
  const statuses = valuesOf(['code', 'status', 'status_code']).map((code) =>
    typeof code === 'object' ? NaN : Number(code),
  );
  const said = message.replace(ECHOES, '');
  return {
    message,
    said,
    words: `${said}. ${labels.replace(ECHOES, '')}`,
    status: statuses.find((code) => code >= 400 && code < 600),
    parts,
  };
}

/** Google lists the quotas that were met, by ids that name their period. */
export const namesDailyQuota = (parts: ErrorBody['parts']): boolean =>
  parts.some(({ violations }) => JSON.stringify(violations ?? '').includes('PerDay'));
