import type { CallFailure, FailureKind, HttpStream } from '../../../ports/index.js';
import type { Attempt } from '../request/attempt.js';
import { isPage, readErrorBody, type ErrorBody } from './error-body.js';
import { OVERFLOW_WORDING, overflowIn } from './overflow.js';
import { NEEDS_RESPONSES, repairFor } from './repair.js';
import { waitHint } from './wait-hint.js';

/** The first rule that matches, by status or by wording, decides. Rate limits speak of tokens too, so they come early. */
const RULES: readonly (readonly [FailureKind, readonly number[], RegExp?])[] = [
  [
    'quota',
    [],
    /insufficient_quota|usage_limit_reached|UsageLimitError|(reached|exceeded) your (specified |monthly |weekly )+(API )?usage limit/i,
  ],
  [
    'no-credit',
    [402],
    /credit balance is too low|insufficient[ _](balance|credits|funds)|CreditsError|usage_not_included/i,
  ],
  ['rate-limit', [429], /rate[ _-]?limit|too many requests|tokens per (min|day)|RESOURCE_EXHAUSTED|throttl/i],
  ['not-found', [], /model_not_found|invalid_model|\bModelError/],
  // The key is good for the gateway's other models, though the status says otherwise.
  ['not-found', [], /not allowed to access model|model is not available in your region/i],
  [
    'bad-key',
    [401],
    /API_KEY_INVALID|API key (not valid|expired)|(invalid|incorrect)[ _]api[ _]key|authentication_error/i,
  ],
  ['overflow', [], OVERFLOW_WORDING],
  ['bad-request', [], /requires moderation|no endpoints found that support image/i],
  ['bad-key', [403], /permission_error/],
  ['not-found', [404, 405, 410], /not_found_error/],
  ['server-error', [408, 409, 424, 498, 499]],
];

/** A tool's name, and the input that a Python validator quotes, are the user's words and say nothing of the gateway. */
const ECHOES = /\bmcp__[\w-]+|'input': .*/gs;

function kindOf(httpStatus: number, { words: withEchoes, status: ownStatus }: ErrorBody): FailureKind {
  const words = withEchoes.replace(ECHOES, '');
  const status = httpStatus < 300 ? ownStatus : httpStatus;
  const [kind] = RULES.find(([, statuses, wording]) => statuses.includes(status ?? 0) || wording?.test(words)) ?? [];
  const blamesRequest =
    status === undefined ? /invalid_(request|prompt|argument|encrypted)/i.test(words) : status < 500;
  return kind ?? (blamesRequest ? 'bad-request' : 'server-error');
}

function redirectOf({ status, headers: { location } }: HttpStream): CallFailure {
  const where = typeof location === 'string' ? ` to ${location.replace(/[?#].*/, '')}` : '';
  return {
    kind: 'not-found',
    status,
    message: `the gateway redirects${where}, and sonata follows no redirect: fix its base_url`,
  };
}

function wordingOf({ message }: ErrorBody, status: number, { target }: Attempt): string {
  if (!message)
    return status < 300 ? 'the gateway sent an error without a message' : `HTTP ${status} without a message`;
  const needsResponses = target.dialect === 'chat' && NEEDS_RESPONSES.test(message);
  return needsResponses ? `set api = "responses" on this model: ${message}` : message;
}

/** What an error status, or an error inside a 200, means for the router. */
export function refusalOf(body: unknown, response: HttpStream, attempt: Attempt, now: number): CallFailure {
  const { status, headers } = response;
  if (status >= 300 && status < 400) return redirectOf(response);
  const error = readErrorBody(body);
  // A plan's own refusals are never pages, but those of the firewall before it are, and they pass.
  const isFirewall = status === 403 && attempt.target.auth !== undefined && isPage(body);
  const kind = isFirewall ? 'server-error' : kindOf(status, error);
  const waitMs = waitHint(headers, error, now);
  const overflow = kind === 'overflow' ? overflowIn(error.message) : undefined;
  return {
    kind,
    status,
    message: wordingOf(error, status, attempt),
    ...(waitMs !== undefined && { waitMs }),
    ...(overflow && { overflow }),
    ...repairFor(kind, error, attempt),
  };
}
