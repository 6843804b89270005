// A gateway on a real loopback socket that answers from a script.
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';

export async function startGateway(...script) {
  const requests = [];
  const pages = new Map();
  const server = http.createServer({ noDelay: true }, async (request, response) => {
    const raw = await buffer(request).catch(() => undefined);
    if (!raw) return;
    if (pages.has(request.url)) return answersJson(200, pages.get(request.url))(response);
    const seen = {
      method: request.method,
      url: request.url,
      headers: request.headers,
      raw,
      closed: once(response, 'close'),
      get body() {
        return JSON.parse(String(raw));
      },
    };
    requests.push(seen);
    const reply = (script.length > 1 ? script.shift() : script[0]) ?? refuses(500, 'nothing was scripted');
    await reply(response, seen);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  server.unref();
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    /** Replaces the script. Replies are given in order, and the last one is repeated. */
    script: (...replies) => void (script = replies),
    /** Answers `path` with `body`, outside the script and unrecorded. */
    serve: (path, body) => void pages.set(path, body),
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

export const answersJson =
  (status, body, headers = {}) =>
  (response) =>
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));

export const refuses = (status, message, headers = {}) => answersJson(status, { error: { message } }, headers);

export const sse = (event) =>
  typeof event === 'string' ? event : `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`;

/** Steps for `streams`. */
export const pause = (ms) => () => sleep(ms);
export const hang = (response) => once(response, 'close');
export const cut = (response) => sleep(30).then(() => response.destroy());

/** An event stream. A step is an event, raw text, or a function to wait for. */
export const streams =
  (...steps) =>
  async (response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
    for (const step of steps.flat()) {
      if (response.destroyed) return;
      if (typeof step === 'function') await step(response);
      else await nextTurn(response.write(sse(step)));
    }
    response.end();
  };
