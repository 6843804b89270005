import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { pipeline, type Transform } from 'node:stream';
import { describeNetworkError, Transport } from '../http/transport.js';
import { errorBody, sendJson } from './respond.js';
import { isWebSocket, joinSockets } from './websocket.js';

/** These describe one connection, not the message. */
const HOP_BY_HOP = /^(connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade)$/i;
const NOT_FORWARDED = /^(host|expect|x-sonata-.*)$/;

function forwardedHeaders({ headers }: IncomingMessage, body: Buffer | undefined): OutgoingHttpHeaders {
  const kept = Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name) && !NOT_FORWARDED.test(name));
  if (!body && headers['transfer-encoding']) kept.push(['transfer-encoding', 'chunked']);
  return Object.fromEntries(kept);
}

/** What may be done with Claude's reply, beside passing it on. */
export interface ReplyHandling {
  /** Resolves to true if the client is to get another reply in its place. */
  readonly isReplaced?: (upstream: IncomingMessage) => Promise<boolean>;
  /** Gives what its body passes through, if that is to change. */
  readonly edit?: (upstream: IncomingMessage) => Transform | undefined;
  /** Sees a reply that has begun to flow to the client. */
  readonly watch?: (upstream: IncomingMessage) => void;
}

function passOn(upstream: IncomingMessage, response: ServerResponse, { edit, watch }: ReplyHandling): void {
  const editor = edit?.(upstream);
  const isKept = (name = ''): boolean => !HOP_BY_HOP.test(name) && !(editor && /^content-length$/i.test(name));
  const headers = upstream.rawHeaders.filter((_, index, all) => isKept(all[index - (index % 2)]));
  response.writeHead(upstream.statusCode ?? 502, upstream.statusMessage, headers).flushHeaders();
  // A cut on either side is passed on as a cut.
  pipeline(editor ? [upstream, editor, response] : [upstream, response], () => undefined);
  watch?.(upstream);
}

/** Carries Claude's own traffic. */
export class Passthrough {
  readonly #transport = new Transport();

  constructor(private readonly baseUrl: () => Promise<string>) {}

  /** `body` stands in for a request whose own has been read. */
  async forward(
    request: IncomingMessage,
    response: ServerResponse,
    body?: Buffer,
    handling: ReplyHandling = {},
  ): Promise<void> {
    const url = new URL(await this.baseUrl());
    const isUpgrade = isWebSocket(request);
    const content = body ? [body] : request;
    const exchange = {
      method: request.method ?? 'GET',
      url,
      path: url.pathname.replace(/\/$/, '') + (request.url ?? '/'),
      headers: {
        ...forwardedHeaders(request, body),
        ...(isUpgrade && { connection: 'Upgrade', upgrade: 'websocket' }),
      },
      body: isUpgrade ? undefined : content,
      signal: hangUpSignal(response),
    };
    try {
      const upstream = await this.#transport.send(exchange);
      if (isUpgrade && upstream.statusCode === 101) {
        joinSockets(response, upstream);
        return;
      }
      if (await handling.isReplaced?.(upstream)) upstream.resume();
      else passOn(upstream, response, handling);
    } catch (error) {
      const message = `sonata cannot reach ${url.origin}: ${describeNetworkError(error)}`;
      sendJson(response, 502, errorBody('api_error', message));
    }
  }
}

/** Aborts when the client leaves before its reply has ended. */
export function hangUpSignal(response: ServerResponse): AbortSignal {
  const controller = new AbortController();
  if (response.destroyed) controller.abort();
  response.once('close', () => response.writableEnded || controller.abort());
  return controller.signal;
}
