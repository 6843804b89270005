// The two ends of a WebSocket's handshake. What follows it is plain bytes, which the router does not read.
import net from 'node:net';

const ACCEPTED =
  'HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Accept: proof\r\n\r\n';

/** Has `server` accept every upgrade, greet, and echo. Gives the list of those that it has accepted. */
export function echoing(box, server) {
  const accepted = [];
  server.on('upgrade', (request, socket) => {
    accepted.push({ request, socket });
    box.defer(() => void socket.destroy());
    socket.on('error', () => {}).on('data', (bytes) => socket.write(bytes));
    socket.write(`${ACCEPTED}hello;`);
  });
  return accepted;
}

export function handshake(port, headers = {}, firstBytes = '') {
  const all = { host: `127.0.0.1:${port}`, connection: 'keep-alive, Upgrade', upgrade: 'WebSocket', ...headers };
  const lines = Object.entries(all).map(([name, value]) => `${name}: ${value}\r\n`);
  let received = '';
  const socket = net.connect(port, '127.0.0.1').on('error', () => {});
  socket
    .on('data', (bytes) => (received += bytes))
    .write(`GET /v1/ws?a=1 HTTP/1.1\r\n${lines.join('')}\r\n${firstBytes}`);
  return { socket, received: () => received };
}
