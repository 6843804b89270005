import type { CallFailure, FailureKind, HttpStream } from '../../../ports/index.js';
import type { Attempt } from '../request/attempt.js';
import { isPage, readErrorBody, unreadIn, type ErrorBody } from './error-body.js';
import { isWrongPath, kindOf } from './kind.js';
import { capAllowed, capInWindow } from './output-cap.js';
import { saysOverflow, sizesIn, type Sizes } from './overflow.js';
import { NEEDS_RESPONSES, repairFor } from './repair.js';
import { waitHint } from './wait-hint.js';
import { NAMES_MODEL, NAMES_TOKENS, SAYS_USED_UP } from './wording.js';

const CHECK_BASE_URL = 'check base_url, which most often ends in /v1: ';

function redirectOf({ status, headers: { location } }: HttpStream): CallFailure {
  const where = typeof location === 'string' ? ` to ${location.replace(/[?#].*/, '')}` : '';
  return {
    kind: 'not-found',
    status,
    message: `the gateway redirects${where}, and sonata follows no redirect: fix its base_url`,
  };
}

/** No connection was made, or no HTTP was spoken on it. */
export function failureToConnect(host: string, cause: string): CallFailure {
  if (/wrong version number|packet length too long/i.test(cause))
    return { kind: 'not-found', message: `${host} does not speak TLS: its base_url should begin with http://` };
  // A machine that is offline resolves no name either, so this one may pass.
  const advice = cause.includes('ENOTFOUND') ? ' (check base_url, and your connection)' : '';
  return { kind: 'unreachable', message: `${host}: ${cause}${advice}` };
}

function wordingOf(body: unknown, error: ErrorBody, status: number, { target }: Attempt): string {
  // The rest of a 200 is the model's reply.
  const message = [error.message, status >= 300 && unreadIn(body, error)].filter(Boolean).join(': ');
  if (!message)
    return status < 300 ? 'the gateway sent an error without a message' : `HTTP ${status} without a message`;
  const needsResponses = target.dialect === 'chat' && NEEDS_RESPONSES.test(message);
  return needsResponses ? `set api = "responses" on this model: ${message}` : message;
}

function isAboutModel(kind: FailureKind, { said }: ErrorBody, { target }: Attempt): boolean {
  if (said.split(/[^\w./:@-]+|[.:](?!\w)/).includes(target.modelId)) return true;
  // A credit that is too small for one model's tokens may do for another's.
  return kind !== 'bad-request' && (NAMES_MODEL.test(said) || (kind === 'no-credit' && NAMES_TOKENS.test(said)));
}

function repairOf(
  kind: FailureKind,
  error: ErrorBody,
  sizes: Sizes | undefined,
  attempt: Attempt,
): Pick<CallFailure, 'repair' | 'repairHoldsOnce'> {
  const cap = sizes ? capInWindow(sizes, attempt) : capAllowed(kind, error, attempt);
  if (!cap) return repairFor(kind, error, attempt);
  const repair = { ...attempt.target.adjustments, maxOutputTokens: cap.maxOutputTokens };
  return cap.holdsOnce ? { repair, repairHoldsOnce: true } : { repair };
}

/** The size that did not fit: the prompt's own, unless it took the output cap to pass the limit. */
const overflowOf = ({ prompt, limit }: Sizes, { maxTokens }: Attempt): CallFailure['overflow'] => ({
  tokens: prompt > limit ? prompt : prompt + maxTokens,
  limit,
});

/** What an error status, or an error inside a 200, means for the router. */
export function refusalOf(body: unknown, response: HttpStream, attempt: Attempt, now: number): CallFailure {
  const { status: httpStatus, headers } = response;
  if (httpStatus >= 300 && httpStatus < 400) return redirectOf(response);
  const error = readErrorBody(body);
  const status = httpStatus < 300 ? error.status : httpStatus;
  const waitMs = waitHint(headers, error, { now, status });
  const stated = sizesIn(error, attempt);
  const isPlan = attempt.target.auth !== undefined;
  // A plan's own refusals are never pages, but those of the firewall before it are, and they pass.
  const { kind, isGuess } =
    status === 403 && isPlan && isPage(body)
      ? ({ kind: 'server-error', isGuess: false } as const)
      : kindOf({ status, error, waitMs, sizes: stated, forbidsRetry: headers['x-should-retry'] === 'false' });
  const sizes = kind === 'overflow' ? stated : undefined;
  const namesModel = isAboutModel(kind, error, attempt);
  const mayBePath = kind === 'not-found' && !isPlan && ((isGuess && !namesModel) || isWrongPath({ status, error }));
  const isInferred =
    (kind === 'quota' && !isPlan && !SAYS_USED_UP.test(error.words)) ||
    (kind === 'overflow' && !saysOverflow(error.words));
  return {
    kind,
    status: httpStatus,
    message: `${mayBePath ? CHECK_BASE_URL : ''}${wordingOf(body, error, httpStatus, attempt)}`,
    ...(waitMs !== undefined && { waitMs }),
    ...(sizes && { overflow: overflowOf(sizes, attempt) }),
    ...((isGuess || isInferred) && { isGuess: true }),
    ...(namesModel && { namesModel }),
    ...repairOf(kind, error, sizes, attempt),
  };
}
