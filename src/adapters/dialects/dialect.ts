// In every dialect a request must begin with the same bytes as the one before it, or the provider's prompt cache
// misses.
import type { Decoder } from './reply/decoder.js';
import type { ReplyWriter } from './reply/writer.js';
import type { Attempt } from './request/attempt.js';

export interface WireRequest {
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: object;
}

export interface Dialect {
  encode(attempt: Attempt): WireRequest;
  decoder(attempt: Attempt, reply: ReplyWriter): Decoder;
}
