// What a refusal is about. Its status and fields come first, and its words settle what they leave open.
import type { FailureKind } from '../../../ports/index.js';
import { namesDailyQuota, type ErrorBody } from './error-body.js';
import { saysOverflow, type Sizes } from './overflow.js';
import {
  NAMES_ALLOWANCE,
  NAMES_ATTACHMENT,
  NAMES_CAP,
  NAMES_KEY,
  NAMES_LONG_PERIOD,
  NAMES_MONEY,
  NAMES_PART,
  NAMES_PATH,
  NAMES_TOKENS,
  SAYS_BAD_CALL,
  SAYS_BAD_KEY,
  SAYS_FILTERED,
  SAYS_NO_CREDIT,
  SAYS_NO_MODEL,
  SAYS_RATE_LIMIT,
  SAYS_USED_UP,
} from './wording.js';

/** A limit that comes back later than this is an allowance. */
const LONGEST_RATE_WAIT_MS = 3_600_000;
const PASSING = [408, 409, 424, 498, 499];
const NOT_THERE = [404, 405, 410];

export interface Evidence {
  /** Absent for an error inside a 200 that names none of its own. */
  readonly status: number | undefined;
  readonly error: ErrorBody;
  readonly waitMs: number | undefined;
  readonly sizes: Sizes | undefined;
  /** By its `x-should-retry` header. */
  readonly forbidsRetry: boolean;
}

type Rule = (evidence: Evidence) => FailureKind | false;

/** The gateway checked the model's call itself, and hands back what the model wrote. */
const badCall: Rule = ({ error: { words, parts } }) =>
  (parts.some((part) => 'failed_generation' in part) || SAYS_BAD_CALL.test(words)) && 'malformed';

const limit: Rule = ({ status, error: { words, parts }, waitMs, forbidsRetry }) => {
  if (SAYS_USED_UP.test(words) || namesDailyQuota(parts)) return 'quota';
  if (status === 402 || SAYS_NO_CREDIT.test(words)) return 'no-credit';
  if (status !== 429 && !SAYS_RATE_LIMIT.test(words)) return false;
  const isLasting = waitMs === undefined ? forbidsRetry || isOfLongPeriod(words) : waitMs > LONGEST_RATE_WAIT_MS;
  return isLasting ? 'quota' : 'rate-limit';
};

/** A message that lists several limits does not say which one was met. */
const isOfLongPeriod = (words: string): boolean =>
  NAMES_LONG_PERIOD.test(words) && !/per[ _-]?(min|sec)|\b[RT]PM\b|每分/i.test(words);

const noModel: Rule = ({ status = 400, error: { said, words, parts } }) => {
  const blamesModel = status < 500 && parts.some(({ param }) => param === 'model') && !NAMES_CAP.test(said);
  return (blamesModel || SAYS_NO_MODEL.test(words)) && !NAMES_PART.test(words) && !saysOverflow(words) && 'not-found';
};

const badKey: Rule = ({ status, error }) => (status === 401 || SAYS_BAD_KEY.test(error.words)) && 'bad-key';

/** A server whose shared cache is full also speaks of its context, so a 5xx needs the numbers. */
const overflow: Rule = ({ status = 400, error, sizes }) => {
  const isRelayed = /maximum context length|context_?(length|window)_?exceeded|too long/i.test(error.words);
  const isShown = sizes !== undefined && (status < 500 || sizes.isCounted || NAMES_TOKENS.test(error.words));
  return (isShown || (saysOverflow(error.words) && (status < 500 || isRelayed))) && 'overflow';
};

const forbidden: Rule = ({ status, error: { words }, waitMs }) => {
  if (status !== 403) return false;
  if (waitMs !== undefined || NAMES_ALLOWANCE.test(words)) return 'quota';
  if (NAMES_PART.test(words) || SAYS_FILTERED.test(words)) return 'bad-request';
  return NAMES_KEY.test(words) && 'bad-key';
};

export const isWrongPath = ({ status = 400, error: { said } }: Pick<Evidence, 'status' | 'error'>): boolean =>
  (status < 500 || status === 501) && NAMES_PATH.test(said) && !NAMES_PART.test(said) && !/model/i.test(said);

const notThere: Rule = (evidence) => {
  const { status = 0, error } = evidence;
  // OpenRouter answers 404 when none of a model's hosts takes a part of the request.
  if (status === 404 && NAMES_ATTACHMENT.test(error.words) && /support/i.test(error.words)) return 'bad-request';
  return (isWrongPath(evidence) || /not_found_error/.test(error.words)) && 'not-found';
};

const explainedRequest: Rule = ({ status = 500, error: { words } }) =>
  [400, 422].includes(status) && (NAMES_PART.test(words) || SAYS_FILTERED.test(words)) && 'bad-request';

/** The first that holds decides. Rate limits speak of tokens too, so they come before an overflow. */
const RULES = [badCall, limit, noModel, badKey, overflow, forbidden, notThere, explainedRequest];

function byStatus({ status, error }: Evidence): FailureKind {
  if (status === undefined)
    return /invalid_(request|prompt|argument|encrypted)/i.test(error.words) ? 'bad-request' : 'server-error';
  if (status === 403) return 'bad-key';
  if (NOT_THERE.includes(status)) return 'not-found';
  return status >= 500 || PASSING.includes(status) ? 'server-error' : 'bad-request';
}

export function kindOf(evidence: Evidence): { readonly kind: FailureKind; readonly isGuess: boolean } {
  const kind = RULES.map((rule) => rule(evidence)).find(Boolean);
  // A 402 that speaks of no money may be about one model, or a part of the request that the plan leaves out.
  if (kind === 'no-credit') return { kind, isGuess: !NAMES_MONEY.test(evidence.error.words) };
  return kind ? { kind, isGuess: false } : { kind: byStatus(evidence), isGuess: true };
}
