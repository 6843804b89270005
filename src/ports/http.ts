import type { Either } from 'fp-ts/lib/Either.js';
import type { DownloadProgress } from './catalog.js';
import type { Problem } from './problem.js';

/** Names are in lower case. */
export type ResponseHeaders = Readonly<Record<string, string | string[] | undefined>>;

export interface HttpRequest {
  readonly method: 'GET' | 'POST';
  readonly url: string;
  readonly headers?: Readonly<Record<string, string>>;
  /** Text, or its bytes in pieces. */
  readonly body?: string | readonly Uint8Array[];
  readonly signal?: AbortSignal;
}

export interface HttpStream {
  readonly status: number;
  readonly headers: ResponseHeaders;
  /**
   * Hands the body over as text, whole characters at a time. Resolves at its end, or as soon as `onText` returns
   * `'stop'`. Rejects when the connection breaks, the request is aborted or `onText` throws.
   */
  read(onText: (text: string) => 'stop' | undefined): Promise<void>;
}

export interface FetchRequest extends HttpRequest {
  /** For one try, to the end of its body. A try that runs out of time is the last. */
  readonly timeoutMs: number;
  readonly maxBytes: number;
  readonly onProgress?: (progress: DownloadProgress) => void;
}

export interface HttpReply {
  readonly status: number;
  readonly headers: ResponseHeaders;
  readonly body: Uint8Array;
}

export interface FetchProblem extends Problem {
  readonly isLate: boolean;
}

/** Honours the proxy variables. Never follows a redirect, so a key reaches only the URL that it was sent to. */
export interface Http {
  /** For model replies. Rejects when no reply begins; once connected, it has no time limit of its own. */
  stream(request: HttpRequest): Promise<HttpStream>;
  /** For everything else. Any status is a reply; only a broken, late or oversized exchange is a problem. */
  fetch(request: FetchRequest): Promise<Either<FetchProblem, HttpReply>>;
}
