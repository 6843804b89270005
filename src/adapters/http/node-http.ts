import type { IncomingMessage } from 'node:http';
import { pipeline, Readable } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { right } from 'fp-ts/lib/Either.js';
import type { FetchRequest, Http, HttpReply, HttpRequest, HttpStream, Result } from '../../ports/index.js';
import { fail, messageOf } from '../../ports/problem.js';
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

  async fetch(request: FetchRequest): Promise<Result<HttpReply>> {
    const { default: ky } = await import('ky');
    const deadline = AbortSignal.timeout(request.timeoutMs);
    const signal = request.signal ? AbortSignal.any([deadline, request.signal]) : deadline;
    try {
      const response = await ky(request.url, {
        method: request.method,
        timeout: false,
        // Only a GET is repeated, and only after a network error.
        retry: { limit: 1, methods: ['get'], shouldRetry: () => !signal.aborted },
        throwHttpErrors: false,
        // ky's own signal is lost in a garbage collection, and global fetch ignores the proxy variables.
        fetch: () => this.#asResponse({ ...request, signal }),
      });
      const body = await collect(response, request);
      return right({ status: response.status, headers: Object.fromEntries(response.headers), body });
    } catch (error) {
      const cause = deadline.aborted ? `no answer in ${request.timeoutMs / 1000} s` : describeNetworkError(error);
      return fail('unavailable', `${new URL(request.url).host}: ${cause}`);
    }
  }

  #send({ method, url, headers, body, signal }: HttpRequest): Promise<IncomingMessage> {
    return this.#transport.send({
      method,
      url: new URL(url),
      headers: { 'user-agent': this.#userAgent, ...headers },
      body: body === undefined ? undefined : Buffer.from(body),
      signal,
    });
  }

  async #asResponse(request: HttpRequest): Promise<Response> {
    const response = await this.#send({ ...request, headers: { 'accept-encoding': 'gzip', ...request.headers } });
    const status = response.statusCode ?? 0;
    const headers = Object.entries(response.headers).map(([name, value]): [string, string] => [name, String(value)]);
    if (![204, 205, 304].includes(status))
      return new Response(Readable.toWeb(decodedBody(response)), { status, headers });
    response.resume();
    return new Response(null, { status, headers });
  }
}

async function collect(response: Response, { maxBytes, onProgress }: FetchRequest): Promise<Uint8Array> {
  const length = response.headers.has('content-encoding') ? null : response.headers.get('content-length');
  const chunks: Uint8Array[] = [];
  let receivedBytes = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    receivedBytes += chunk.length;
    if (receivedBytes > maxBytes) throw new Error(`the reply is larger than ${maxBytes} bytes`);
    chunks.push(chunk);
    onProgress?.({ receivedBytes, totalBytes: length === null ? undefined : Number(length) });
  }
  return Buffer.concat(chunks);
}
