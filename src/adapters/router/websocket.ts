import { createServer, IncomingMessage, ServerResponse, type Server, type ServerOptions } from 'node:http';
import type { Socket } from 'node:net';

const QUIET_MS = 1000;
const LONGEST_GRACE_MS = 30_000;

const offersUpgrade = new WeakSet<IncomingMessage>();

export function isWebSocket(request: IncomingMessage): boolean {
  if (!offersUpgrade.has(request)) return false;
  const { method, headers } = request;
  const hasBody = Number(headers['content-length']) > 0 || 'transfer-encoding' in headers;
  return method === 'GET' && !hasBody && headers.upgrade?.toLowerCase() === 'websocket';
}

/**
 * Node gives every request with `upgrade` set to the upgrade listener, unread. Some clients offer h2c on an ordinary
 * POST, and Node 20 has no `shouldUpgradeCallback` to decline with.
 */
class UpgradingOnlyToWebSocket extends IncomingMessage {
  get upgrade(): boolean {
    return isWebSocket(this);
  }

  set upgrade(isOffered: boolean | null) {
    if (isOffered) offersUpgrade.add(this);
    else offersUpgrade.delete(this);
  }
}

/** A WebSocket has no end to wait for, so once the server has stopped it is closed at its first quiet moment. */
function closeAfter(http: Server, socket: Socket): void {
  let [traffic, graceMs] = [0, LONGEST_GRACE_MS];
  const watch = setInterval(() => {
    const before = traffic;
    traffic = socket.bytesRead + socket.bytesWritten;
    if (!http.listening && (traffic === before || (graceMs -= QUIET_MS) <= 0)) socket.destroy();
  }, QUIET_MS);
  socket.once('close', () => clearInterval(watch));
}

/** A server on which a WebSocket's handshake is a `request` like any other, and so meets the same guards. */
export function createServerWithWebSockets(options: ServerOptions): Server {
  const http = createServer({ ...options, IncomingMessage: UpgradingOnlyToWebSocket });
  return http.on('upgrade', (request: IncomingMessage, socket: Socket, head: Buffer) => {
    const response = new ServerResponse(request);
    socket.on('error', () => undefined).unshift(head);
    // It was sent behind a request that is still being answered.
    if ('_httpMessage' in socket && socket._httpMessage) return void socket.destroy();
    socket.on('drain', () => response.emit('drain')).once('end', () => socket.destroySoon());
    response.shouldKeepAlive = false;
    response.once('finish', () => socket.destroySoon()).assignSocket(socket);
    closeAfter(http, socket);
    http.emit('request', request, response);
  });
}

/** Relays a 101, and then all that either side sends. When one side ends, so does the other. */
export function joinSockets(response: ServerResponse, upstream: IncomingMessage): void {
  const [client, server] = [response.req.socket, upstream.socket];
  if (client.destroyed || server.destroyed) return [client, server].forEach((socket) => socket.destroy());
  response.writeHead(101, upstream.statusMessage, upstream.rawHeaders).flushHeaders();
  server.once('close', () => client.destroySoon()).pipe(client);
  client.once('close', () => server.destroySoon()).pipe(server);
}
