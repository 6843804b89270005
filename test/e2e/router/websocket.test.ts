import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { eventually } from '../../support/eventually.js';
import { chat } from '../../support/replies.js';
import { routed, TASK } from '../../support/routed.js';
import { sandbox } from '../../support/use-sandbox.js';
import { echoing, handshake } from '../../support/websocket.js';

/** A router whose Claude is a WebSocket server that never closes its own half. */
async function withEcho() {
  const box = sandbox();
  const setup = await routed(box);
  const server = http.createServer();
  const accepted = echoing(box, server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  box.defer(() => void server.close());
  const url = `http://127.0.0.1:${server.address().port}/base`;
  box.write(box.machineConfig, box.read(box.machineConfig).replace(setup.claude.url, url));
  return { ...setup, accepted };
}

test("bytes pass both ways from the very first, without sonata's headers", async () => {
  const { port, headers, accepted } = await withEcho();
  const client = handshake(port, { ...headers, 'x-api-key': 'key' }, 'early;');
  await eventually(() => client.received().endsWith('\r\n\r\nhello;early;'));
  client.socket.write('late');
  await eventually(() => client.received().endsWith('early;late'));
  expect(client.received()).toMatch(/^HTTP\/1.1 101 .*Upgrade: websocket\r\n.*Sec-WebSocket-Accept: proof\r\n/s);
  expect(accepted[0].request).toMatchObject({ url: '/base/v1/ws?a=1', headers: { 'x-api-key': 'key' } });
  expect(Object.keys(accepted[0].request.headers).join()).not.toContain('sonata');
});

test.each([
  ['client', 'end'],
  ['client', 'resetAndDestroy'],
  ['server', 'end'],
  ['server', 'resetAndDestroy'],
])('when the %s does %s, the other side is closed and the router goes on', async (side, how) => {
  const { port, accepted, ask, first } = await withEcho();
  const client = handshake(port);
  await eventually(() => client.received().includes('hello'));
  const [closing, other] = side === 'client' ? [client, accepted[0]] : [accepted[0], client];
  closing.socket[how]();
  await eventually(() => other.socket.readableEnded || other.socket.destroyed);
  first.script(chat.says('Alive.'));
  expect((await ask()).text).toBe('Alive.');
});

test('an open socket does not keep a stopped router', async () => {
  const { port, router } = await withEcho();
  const client = handshake(port);
  await eventually(() => client.received().includes('hello'));
  router.child.kill('SIGTERM');
  expect((await router.closed)[0]).toBe(0);
});

test.each([{ origin: 'https://page.example' }, { host: 'page.example' }])('%j is refused', async (headers) => {
  const { port, accepted } = await withEcho();
  const client = handshake(port, headers);
  await once(client.socket, 'close');
  expect([client.received().slice(0, 12), accepted]).toEqual(['HTTP/1.1 403', []]);
});

test('a refusal is relayed whole, and so is a server that is down', async () => {
  const { port, claude } = await routed(sandbox());
  const body = 'no '.repeat(1e6);
  claude.script((response) => response.writeHead(401, { 'content-length': body.length }).end(body));
  const refused = handshake(port);
  await once(refused.socket, 'close');
  expect([refused.received().slice(0, 12), refused.received().endsWith(body)]).toEqual(['HTTP/1.1 401', true]);
  claude.close();
  const unreached = handshake(port);
  await once(unreached.socket, 'close');
  expect(unreached.received()).toMatch(/^HTTP\/1.1 502.*cannot reach/s);
});

test.each(['h2c', 'websocket'])("an agent's request that offers %s is answered as any other", async (upgrade) => {
  const { url, headers, first, claude } = await routed(sandbox());
  first.script(chat.says('From the first.'));
  const offer = { ...headers, connection: 'Upgrade', upgrade };
  const request = http.request(`${url}/v1/messages`, { method: 'POST', headers: offer, agent: false });
  const [response] = await once(request.end(JSON.stringify({ model: 'first', messages: [TASK] })), 'response');
  expect([await text(response), claude.requests]).toEqual([expect.stringContaining('From the first.'), []]);
});
