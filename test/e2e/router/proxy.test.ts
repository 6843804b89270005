import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { dirname } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { proxyFor } from '../../../src/adapters/http/proxy-rule.js';
import { certificateFor } from '../../support/certificate.js';
import { eventually } from '../../support/eventually.js';
import { chat } from '../../support/replies.js';
import { configure, routerHeaders, serve, TASK } from '../../support/routed.js';
import { sandbox } from '../../support/use-sandbox.js';
import { echoing, handshake } from '../../support/websocket.js';

const NO_STORE = { SSL_CERT_FILE: '/missing', SSL_CERT_DIR: '/missing' };

async function listening(box, server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  box.defer(() => server.close().closeAllConnections());
  return server.address().port;
}

/** A TLS gateway on loopback, with a certificate made for this test, and a proxy that tunnels only to it. */
async function behindProxy(box, status = '200 OK', scheme = 'http') {
  const { file: cert, identity: tls } = await certificateFor(box, 'IP:127.0.0.1');
  const reply = (request, response) => chat.says('Over TLS.')(response, request.resume());
  const gateway = https.createServer(tls, reply);
  echoing(box, gateway);
  const port = await listening(box, gateway);
  const tunnels = [];
  const proxy = (scheme === 'https' ? https.createServer(tls) : http.createServer()).on(
    'connect',
    (request, client) => {
      tunnels.push(request.url);
      const upstream = net.connect(port, '127.0.0.1', () => client.write(`HTTP/1.1 ${status}\r\n\r\n`));
      for (const socket of [client, upstream]) socket.on('error', () => {});
      client.pipe(upstream).pipe(client);
    },
  );
  const env = { HTTPS_PROXY: `${scheme}://127.0.0.1:${await listening(box, proxy)}`, NODE_EXTRA_CA_CERTS: cert };
  return { host: `127.0.0.1:${port}`, tunnels, env };
}

async function askThrough(box, host, env) {
  const { first, url } = await configure(box);
  box.write(box.machineConfig, box.read(box.machineConfig).replace(first.url, `https://${host}`));
  await serve(box, { env });
  const body = JSON.stringify({ model: 'first', messages: [TASK] });
  return (await fetch(`${url}/v1/messages`, { method: 'POST', headers: routerHeaders(box), body })).json();
}

test.each([
  ['goes through HTTPS_PROXY', {}, 1],
  ['goes around it for a host in NO_PROXY', { NO_PROXY: 'other.example, 127.0.0.1' }, 0],
])('a call %s', async (_, variables, tunnelCount) => {
  const box = sandbox();
  const { host, tunnels, env } = await behindProxy(box);
  expect((await askThrough(box, host, { ...env, ...variables })).content).toEqual([
    { type: 'text', text: 'Over TLS.' },
  ]);
  expect(tunnels).toEqual(Array(tunnelCount).fill(host));
});

describe('a certificate', () => {
  const [TRUSTED, REFUSED] = [/Over TLS/, /self-signed certificate/];

  test.each([
    ["in the system's file", (cert) => ({ SSL_CERT_FILE: cert }), TRUSTED],
    ["in the system's folder", (cert) => ({ SSL_CERT_DIR: dirname(cert) }), TRUSTED],
    ['that is extra, with no system store', (cert) => ({ NODE_EXTRA_CA_CERTS: cert, ...NO_STORE }), TRUSTED],
    ['in no store', () => ({}), REFUSED],
    [
      'in a store that the client does not use',
      (cert) => ({ SSL_CERT_FILE: cert, CLAUDE_CODE_CERT_STORE: 'bundled' }),
      REFUSED,
    ],
  ])('%s', async (_, variables, outcome) => {
    const box = sandbox();
    const { host, env } = await behindProxy(box);
    expect(JSON.stringify(await askThrough(box, host, variables(env.NODE_EXTRA_CA_CERTS)))).toMatch(outcome);
  });

  test("in the system's store serves a TLS proxy, and Claude's requests and WebSockets through it", async () => {
    const box = sandbox();
    const { host, tunnels, env } = await behindProxy(box, '200 OK', 'https');
    const { claude, url, port } = await configure(box);
    box.write(box.machineConfig, box.read(box.machineConfig).replace(claude.url, `https://${host}`));
    await serve(box, { env: { HTTPS_PROXY: env.HTTPS_PROXY, SSL_CERT_FILE: env.NODE_EXTRA_CA_CERTS } });
    expect(await (await fetch(`${url}/v1/models`)).text()).toMatch(TRUSTED);
    const client = handshake(port, {}, 'echo');
    await eventually(() => client.received().endsWith('hello;echo'));
    expect(tunnels).toEqual([host, host]);
  });
});

test("a proxy's refusal is not blamed on the gateway's key", async () => {
  const box = sandbox();
  const { host, env } = await behindProxy(box, '403 Forbidden');
  expect((await askThrough(box, host, env)).error.message).toMatch(
    /unreachable.*the proxy refused the connection with HTTP 403/,
  );
});

test.each([
  ['https://llm.corp.example', 'corp.example', false],
  ['https://corp.example', '*.Corp.example', false],
  ['https://10.1.2.3', 'a.example 10.0.0.0/8', false],
  ['https://[::1]:8443', '::1', false],
  ['https://corp.example', 'corp.example:443', false],
  ['https://corp.example', '*', false],
  ['http://localhost:8000', '', false],
  ['https://notcorp.example', 'corp.example,10.0.0.0/99', true],
  ['https://corp.example', 'corp.example:8443', true],
])('%s with NO_PROXY=%s is proxied: %s', (url, no_proxy, isProxied) => {
  const env = { HTTPS_PROXY: 'proxy.example:8080', http_proxy: 'proxy.example:8080', no_proxy };
  expect(proxyFor(new URL(url), env)?.origin).toBe(isProxied ? 'http://proxy.example:8080' : undefined);
});

test('a SOCKS proxy is refused by name', () => {
  expect(() => proxyFor(new URL('https://a.example'), { HTTPS_PROXY: 'socks5://proxy.example' })).toThrow(
    'HTTPS_PROXY must be',
  );
});
