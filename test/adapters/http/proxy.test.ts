import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { expect, test } from '@jest/globals';
import { chat } from '../../support/replies.js';
import { configure, routerHeaders, serve, TASK } from '../../support/routed.js';
import { sandbox } from '../../support/use-sandbox.js';

async function listening(box, server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  box.defer(() => server.close().closeAllConnections());
  return server.address().port;
}

/** A TLS gateway on loopback, with a certificate made for this test, and a proxy that tunnels only to it. */
async function behindProxy(box) {
  const [key, cert] = [box.path('key.pem'), box.path('cert.pem')];
  const subject = ['-subj', '/CN=test', '-addext', 'subjectAltName=IP:127.0.0.1'];
  await box.exec('openssl', [
    'req',
    '-x509',
    '-newkey',
    'rsa:2048',
    '-nodes',
    '-keyout',
    key,
    '-out',
    cert,
    ...subject,
  ]);
  const reply = (request, response) => chat.says('Over TLS.')(response, request.resume());
  const port = await listening(box, https.createServer({ key: readFileSync(key), cert: readFileSync(cert) }, reply));
  const tunnels = [];
  const proxy = http.createServer().on('connect', (request, client) => {
    tunnels.push(request.url);
    const upstream = net.connect(port, '127.0.0.1', () => client.write('HTTP/1.1 200 OK\r\n\r\n'));
    for (const socket of [client, upstream]) socket.on('error', () => {});
    client.pipe(upstream).pipe(client);
  });
  const env = { HTTPS_PROXY: `http://127.0.0.1:${await listening(box, proxy)}`, NODE_EXTRA_CA_CERTS: cert };
  return { host: `127.0.0.1:${port}`, tunnels, env };
}

test.each([
  ['goes through HTTPS_PROXY', {}, 1],
  ['goes around it for a host in NO_PROXY', { NO_PROXY: 'other.example, 127.0.0.1' }, 0],
])('a call %s', async (_, variables, tunnelCount) => {
  const box = sandbox();
  const { host, tunnels, env } = await behindProxy(box);
  const { first, url } = await configure(box);
  box.write(box.machineConfig, box.read(box.machineConfig).replace(first.url, `https://${host}`));
  await serve(box, { env: { ...env, ...variables } });
  const body = JSON.stringify({ model: 'first', messages: [TASK] });
  const reply = await fetch(`${url}/v1/messages`, { method: 'POST', headers: routerHeaders(box), body });
  expect(await reply.json()).toEqual(expect.objectContaining({ content: [{ type: 'text', text: 'Over TLS.' }] }));
  expect(tunnels).toEqual(Array(tunnelCount).fill(host));
});
