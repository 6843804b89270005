import http, { type Agent, type ClientRequest, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import { Readable } from 'node:stream';
import { messageOf } from '../../ports/problem.js';
import { errorCode } from '../system/read-file.js';
import { proxyFor } from './proxy-rule.js';

const CONNECT_TIMEOUT_MS = 30_000;
// TCP keep-alive probes hold a connection open through NAT while a model thinks in silence. The timeout
// ends only idle connections.
const POOLING = { keepAlive: true, keepAliveMsecs: 30_000, noDelay: true, timeout: 60_000 };
/** A reset that comes later than this is from a server that has seen the request, and may have billed it. */
const STALE_WITHIN_MS = 400;

export interface Exchange {
  readonly method: string;
  readonly url: URL;
  /** Replaces the URL's own, for a path that must not be normalised. */
  readonly path?: string;
  readonly headers: OutgoingHttpHeaders;
  readonly body?: readonly Uint8Array[] | Readable;
  readonly signal?: AbortSignal;
}

/** Node reports a refusal on every address of a host as an error with a code and no message. */
export const describeNetworkError = (error: unknown): string => messageOf(error) || String(errorCode(error));

const clientFor = async (url: URL): Promise<Pick<typeof http, 'Agent' | 'request'>> =>
  url.protocol === 'https:' ? (await import('node:https')).default : http;

async function createAgent(url: URL, isUpgrade: boolean): Promise<Agent> {
  const proxy = proxyFor(url, process.env);
  const usesTls = url.protocol === 'https:' || proxy?.protocol === 'https:';
  const secureContext = usesTls ? await (await import('./certificates.js')).trustedContext() : undefined;
  const options = { ...POOLING, secureContext };
  if (proxy) return (await import('./proxy-agent.js')).proxyAgent(url, proxy, options, isUpgrade);
  return new (await clientFor(url)).Agent(options);
}

function limitConnectTime(request: ClientRequest): void {
  if (request.reusedSocket) return;
  const timer = setTimeout(() => request.destroy(new Error('the connection timed out')), CONNECT_TIMEOUT_MS);
  const cancel = (): void => clearTimeout(timer);
  request.once('finish', cancel).once('response', cancel).once('close', cancel);
  request.once('socket', (socket) => (socket.connecting ? socket.once('connect', cancel) : cancel()));
}

function headersOf({ headers, body }: Exchange): OutgoingHttpHeaders {
  if (!body || body instanceof Readable) return headers;
  return { ...headers, 'content-length': body.reduce((length, piece) => length + piece.length, 0) };
}

/** Requests on node:http: unlike global fetch, it waits past five minutes, and it costs a third of the CPU. */
export class Transport {
  readonly #agents = new Map<string, Promise<Agent>>();

  /** Resolves when the reply's headers arrive. After a 101, the reply's socket is the caller's. */
  async send(exchange: Exchange, mayResend = true): Promise<IncomingMessage> {
    const { method, url, path = url.pathname + url.search, headers, body, signal } = exchange;
    const agent = await this.#agentFor(url, 'upgrade' in headers);
    const client = await clientFor(url);
    signal?.throwIfAborted();
    const isReplayable = !(body instanceof Readable);
    return new Promise((resolve, reject) => {
      const sentAt = performance.now();
      let hasReply = false;
      const request = client.request(url, { method, path, headers: headersOf(exchange), agent }, (response) => {
        hasReply = true;
        resolve(response);
      });
      if ('upgrade' in headers)
        request.once('upgrade', (response, socket, head) => {
          hasReply = true;
          socket.on('error', () => undefined).unshift(head);
          resolve(response);
        });
      const abort = (): void => void request.destroy(new Error('the request was cancelled'));
      signal?.addEventListener('abort', abort);
      request.once('close', () => signal?.removeEventListener('abort', abort));
      request.on('error', (error) => {
        if (hasReply) return;
        // The server closed an idle pooled connection just as it was picked, and the other idle ones are no younger.
        const wasReset = request.reusedSocket && ['ECONNRESET', 'EPIPE'].includes(errorCode(error) ?? '');
        if (wasReset && mayResend && isReplayable && performance.now() - sentAt < STALE_WITHIN_MS) {
          for (const idle of Object.values(agent.freeSockets).flat()) idle?.destroy();
          resolve(this.send(exchange, false));
        } else reject(error);
      });
      // The agent would pass a proxy's refusal off as the gateway's own reply.
      request.once('proxyConnect', ({ statusCode }: { statusCode: number }) => {
        if (statusCode !== 200) request.destroy(new Error(`the proxy refused the connection with HTTP ${statusCode}`));
      });
      limitConnectTime(request);
      if (!isReplayable) return void body.pipe(request);
      for (const piece of body ?? []) request.write(piece);
      request.end();
    });
  }

  #agentFor(url: URL, isUpgrade: boolean): Promise<Agent> {
    const key = `${url.origin} ${isUpgrade}`;
    const agent = this.#agents.get(key) ?? createAgent(url, isUpgrade);
    this.#agents.set(key, agent);
    return agent;
  }
}
