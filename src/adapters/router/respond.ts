import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { isWorthRetrying, statusOf, type Refusal, type RefusalKind } from '../../domain/routing/refusal.js';

export function sendJson(response: ServerResponse, status: number, body: unknown, headers?: OutgoingHttpHeaders): void {
  const text = JSON.stringify(body);
  response.writeHead(status, {
    'content-type': 'application/json',
    'content-length': Buffer.byteLength(text),
    ...headers,
  });
  response.end(text);
}

export interface ErrorBody {
  readonly type: 'error';
  readonly error: { readonly type: string; readonly message: string };
}

export const errorBody = (type: string, message: string): ErrorBody => ({ type: 'error', error: { type, message } });

const ERROR_TYPES: Readonly<Record<RefusalKind, string>> = {
  'bad-request': 'invalid_request_error',
  cap: 'billing_error',
  forbidden: 'permission_error',
  'too-large': 'request_too_large',
  overloaded: 'overloaded_error',
};

/** Claude Code gives up at once on a longer `retry-after`. */
const LONGEST_RETRY_AFTER_S = 60;

/** The one place where a refusal becomes a status. */
export function refuse(response: ServerResponse, refusal: Refusal): void {
  const headers: OutgoingHttpHeaders = isWorthRetrying(refusal) ? {} : { 'x-should-retry': 'false' };
  const seconds = Math.ceil((refusal.retryInMs ?? 0) / 1000);
  if (seconds > 0 && seconds < Infinity)
    headers['retry-after'] = String(isWorthRetrying(refusal) ? Math.min(seconds, LONGEST_RETRY_AFTER_S) : seconds);
  sendJson(response, statusOf(refusal), errorBody(ERROR_TYPES[refusal.kind], refusal.message), headers);
}
