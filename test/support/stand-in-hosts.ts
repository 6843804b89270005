import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { buffer } from 'node:stream/consumers';
import { getResponse } from 'msw';
import { certificateFor } from './certificate.js';

/** The variables that lead a program's HTTPS calls to msw's `handlers`, through a proxy on loopback that forwards nothing. */
export async function standInFor(box, hosts, handlers) {
  const { file, identity } = await certificateFor(box, ...hosts.map((host) => `DNS:${host}`));
  const mock = https.createServer(identity, async (request, response) => {
    const { method, headers, url } = request;
    const body = await buffer(request);
    const asked = new Request(`https://${headers.host}${url}`, { method, headers, ...(body.length > 0 && { body }) });
    const answer = (await getResponse(handlers, asked)) ?? new Response('{}', { status: 404 });
    response.writeHead(answer.status, { ...Object.fromEntries(answer.headers), connection: 'close' });
    response.end(await answer.text());
  });
  const proxy = http.createServer().on('connect', (_, socket) => {
    socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
    mock.emit('connection', socket);
  });
  await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
  box.defer(() => void proxy.close());
  return { HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}`, NODE_EXTRA_CA_CERTS: file };
}
