import { once } from 'node:events';
import { createServer } from 'node:http';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { afterEach, expect, test } from '@jest/globals';
import { NodeHttp } from '../../../src/adapters/http/node-http.js';

let server;
afterEach(() => server.close().closeAllConnections());

async function fetchFrom(answer, request = {}) {
  let calls = 0;
  server = createServer((_, response) => answer(response, ++calls));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/`;
  const reply = await new NodeHttp('0').fetch({ method: 'GET', url, timeoutMs: 5000, maxBytes: 100, ...request });
  return { ...reply, calls };
}

const dropsFirst = (response, call) => (call === 1 ? response.destroy() : response.end('here'));

test('a GET that got no reply is sent once more', async () => {
  const { right, calls } = await fetchFrom(dropsFirst);
  expect([Buffer.from(right.body).toString(), calls]).toEqual(['here', 2]);
});

test('a POST is never repeated', async () => {
  const request = { method: 'POST', body: '{}' };
  expect(await fetchFrom(dropsFirst, request)).toMatchObject({ left: { isLate: false }, calls: 1 });
});

test.each([204, 302, 503])('HTTP %i is a reply like any other', async (status) => {
  const reply = await fetchFrom((response) => response.writeHead(status, { location: '/elsewhere' }).end());
  expect(reply).toMatchObject({ right: { status }, calls: 1 });
});

test('a reply that is too large is not asked for again', async () => {
  const { left, calls } = await fetchFrom((response) => response.end('x'.repeat(101)));
  expect([left.message, calls]).toEqual([expect.stringContaining('larger than 100 bytes'), 1]);
});

test('a body that stalls runs out of time and is closed, even after a garbage collection', async () => {
  setFlagsFromString('--expose-gc');
  let closed;
  const stall = (response) => {
    closed = once(response, 'close');
    response.write('half');
  };
  const reply = await fetchFrom(stall, { timeoutMs: 1000, onProgress: () => runInNewContext('gc()') });
  expect(reply).toMatchObject({
    left: { isLate: true, message: expect.stringContaining('no answer in 1 s') },
    calls: 1,
  });
  await closed;
});
