// Thrown by a decoder to leave the stream, and turned into a CallFailure by the exchange.
import type { FailureKind } from '../../../ports/index.js';

export class ReplyFailure extends Error {
  readonly kind: FailureKind;

  constructor(kind: FailureKind, message: string) {
    super(message);
    this.kind = kind;
  }
}

/** An error that the gateway sent inside a 200. */
export class GatewayError extends Error {
  readonly body: unknown;

  constructor(body: unknown) {
    super('the gateway sent an error');
    this.body = body;
  }
}

export const malformed = (message: string): ReplyFailure => new ReplyFailure('malformed', message);

/** A web page, or other text, in place of a reply. No retry mends a wrong path, so only an outage's own page is one. */
export const notAModel = (summary: string): ReplyFailure =>
  new ReplyFailure(
    /\b5\d\d\b|maintenance|unavailable|error|timed? ?out/i.test(summary) ? 'server-error' : 'not-found',
    `the reply is not a model's (check base_url): ${summary}`,
  );

export const tooLarge = (what: string, limit: number): ReplyFailure =>
  malformed(`${what} is larger than ${limit} characters`);

/** For a finish reason that is no finish. */
export const stoppedEarly = (reason: string): ReplyFailure =>
  new ReplyFailure(
    /malformed|tool_call|schema/i.test(reason) ? 'malformed' : 'server-error',
    `the model stopped with ${reason}`,
  );
