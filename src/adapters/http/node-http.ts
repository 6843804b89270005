import type { IncomingMessage } from 'node:http';
import { pipeline, type Readable } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { left, right, type Either } from 'fp-ts/lib/Either.js';
import type { FetchProblem, FetchRequest, Http, HttpReply, HttpRequest, HttpStream } from '../../ports/index.js';
import { messageOf } from '../../ports/problem.js';
import { describeNetworkError, Transport } from './transport.js';

/** How long a body that is no longer read may take to end, so that its connection can be used again. */
const LINGER_MS = 500;

function decodedBody(response: IncomingMessage): Readable {
  const encoding = response.headers['content-encoding'];
  if (encoding !== 'gzip' && encoding !== 'deflate' && encoding !== 'br') return response;
  return pipeline(response, encoding === 'br' ? createBrotliDecompress() : createUnzip(), () => undefined);
}

function readText(body: Readable, onText: (text: string) => 'stop' | undefined): Promise<void> {
  return new Promise((resolve, reject) => {
    const cut = (): void => reject(new Error('the connection was cut'));
    const onData = (text: string): void => {
      try {
        if (onText(text) !== 'stop') return;
      } catch (error) {
        body.destroy();
        reject(new Error(messageOf(error), { cause: error }));
        return;
      }
      const linger = setTimeout(() => body.destroy(), LINGER_MS).unref();
      body.off('data', onData).off('close', cut);
      body.once('close', () => clearTimeout(linger));
      resolve();
    };
    if (body.destroyed) cut();
    body.setEncoding('utf8').on('data', onData).on('error', cut).once('close', cut);
    body.once('end', () => {
      body.off('close', cut);
      resolve();
    });
  });
}

export class NodeHttp implements Http {
  readonly #transport = new Transport();
  readonly #userAgent: string;

  constructor(version: string) {
    this.#userAgent = `sonata/${version}`;
  }

  async stream(request: HttpRequest): Promise<HttpStream> {
    const response = await this.#send(request).catch((error: unknown) => {
      throw new Error(describeNetworkError(error), { cause: error });
    });
    return {
      status: response.statusCode ?? 0,
      headers: response.headers,
      read: (onText) => readText(decodedBody(response), onText),
    };
  }

  async fetch(request: FetchRequest): Promise<Either<FetchProblem, HttpReply>> {
    const { default: ky, TimeoutError } = await import('ky');
    // ky's own signal is lost in a garbage collection, so this one closes what a time-out leaves open.
    const over = new AbortController();
    const signal = request.signal ? AbortSignal.any([over.signal, request.signal]) : over.signal;
    let response: IncomingMessage | undefined;
    try {
      const reply = await ky(request.url, {
        method: request.method,
        timeout: request.timeoutMs,
        // Only a GET that got no reply is repeated. A POST may spend a refresh token, or money.
        retry: { limit: 1, methods: ['get'], shouldRetry: () => (response || signal.aborted ? false : undefined) },
        throwHttpErrors: false,
        // Global fetch ignores the proxy variables. The body is read in here, so that ky's time limit covers it.
        fetch: async () => {
          response = await this.#send({
            ...request,
            headers: { 'accept-encoding': 'gzip', ...request.headers },
            signal,
          });
          return asResponse(response, request);
        },
      });
      const body = new Uint8Array(await reply.arrayBuffer());
      return right({ status: reply.status, headers: Object.fromEntries(reply.headers), body });
    } catch (error) {
      over.abort();
      const isLate = error instanceof TimeoutError;
      const cause = isLate ? `no answer in ${request.timeoutMs / 1000} s` : describeNetworkError(error);
      return left({ kind: 'unavailable', message: `${new URL(request.url).host}: ${cause}`, isLate });
    }
  }

  #send({ method, url, headers, body, signal }: HttpRequest): Promise<IncomingMessage> {
    return this.#transport.send({
      method,
      url: new URL(url),
      headers: { 'user-agent': this.#userAgent, ...headers },
      body: typeof body === 'string' ? [Buffer.from(body)] : body,
      signal,
    });
  }
}

async function asResponse(response: IncomingMessage, { maxBytes, onProgress }: FetchRequest): Promise<Response> {
  const status = response.statusCode ?? 0;
  const headers = Object.entries(response.headers).map(([name, value]): [string, string] => [name, String(value)]);
  const length = response.headers['content-encoding'] ? undefined : response.headers['content-length'];
  const chunks: Uint8Array[] = [];
  let receivedBytes = 0;
  for await (const chunk of decodedBody(response) as AsyncIterable<Uint8Array>) {
    receivedBytes += chunk.length;
    if (receivedBytes > maxBytes) throw new Error(`the reply is larger than ${maxBytes} bytes`);
    chunks.push(chunk);
    onProgress?.({ receivedBytes, totalBytes: length === undefined ? undefined : Number(length) });
  }
  // A Response refuses even an empty body with a status such as 204.
  return new Response(receivedBytes > 0 ? Buffer.concat(chunks) : null, { status, headers });
}
