import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import tls from 'node:tls';
import { expect, test } from '@jest/globals';
import { anthropic, chat } from '../support/replies.js';
import { startGateway } from '../support/scripted-gateway.js';
import { inTerminal, KEYS } from '../support/terminal.js';
import { sandbox } from '../support/use-sandbox.js';

const KEY = 'sk-or-0123456789abcdef';
const priced = (id, prompt, completion) => ({ id, context_length: 200_000, pricing: { prompt, completion } });
const MODELS = [priced('acme/flash', '0.0000003', '0.0000012'), priced('acme/pro', '0.000002', '0.000008')];

/** A loopback gateway that answers as openrouter.ai, behind a proxy that lets nothing else through. */
async function asOpenRouter(box) {
  const gateway = await startGateway();
  box.defer(gateway.close);
  gateway.serve('/api/v1/models', { data: MODELS });
  gateway.serve('/api/v1/key', { data: {} });
  const [key, cert] = [box.path('key.pem'), box.path('cert.pem')];
  const subject = '-subj /CN=test -addext subjectAltName=DNS:openrouter.ai'.split(' ');
  await box.exec('openssl', [
    ...'req -x509 -newkey rsa:2048 -nodes'.split(' '),
    '-keyout',
    key,
    '-out',
    cert,
    ...subject,
  ]);
  const identity = { isServer: true, key: readFileSync(key), cert: readFileSync(cert) };
  const proxy = http.createServer().on('connect', ({ url }, client) => {
    client.on('error', () => {});
    if (url !== 'openrouter.ai:443') return client.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    const ends = [new tls.TLSSocket(client, identity), net.connect(Number(new URL(gateway.url).port), '127.0.0.1')];
    for (const end of ends) end.on('error', () => {});
    ends[0].pipe(ends[1]).pipe(ends[0]);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  box.defer(() => proxy.close().closeAllConnections());
  Object.assign(box.env, {
    HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}`,
    NO_PROXY: '127.0.0.1',
    NODE_EXTRA_CA_CERTS: cert,
  });
  delete box.env.SONATA_OFFLINE;
  return gateway;
}

test('a fresh home with one key goes from `sonata init` to a finished task with three presses of enter', async () => {
  const box = sandbox();
  box.write('project/README.md', 'It counts sheep.\n');
  const [openrouter, claude] = [await asOpenRouter(box), await startGateway()];
  box.defer(claude.close);
  openrouter.script(chat.calls('read_note', { name: 'test' }), chat.says('marmalade'));

  // The flag only keeps Claude's own traffic on loopback.
  const init = inTerminal(box, ['init', '--passthrough-url', claude.url], { OPENROUTER_API_KEY: KEY });
  await init.shows('q quit');
  const screen = await init.screen();
  expect(screen.length).toBeLessThanOrEqual(24);
  expect(screen.join('\n')).toMatch(/simple +flash +\$0\.30 in, \$1\.20 out[^]*\$25\.00 a day[^]*Remote[^]*CLAUDE\.md/);
  await init.answer('like this?', KEYS.enter);
  await init.shows('It costs at most $0.03.');
  expect(openrouter.requests).toEqual([]);
  await init.answer('Make the call?', KEYS.enter);
  expect([await init.exitCode, init.output()]).toEqual([0, expect.stringContaining('The test call worked')]);
  expect(await box.sonata(['usage'])).toContain('flash');

  // The third runs the command that init printed.
  const [, prompt, agent] = /claude "(Use the (\S+) agent.*)"/.exec(init.output());
  const task = { subagent_type: agent, description: 'Look', prompt: 'What does it do?', run_in_background: false };
  claude.script(anthropic.calls('Agent', task), anthropic.says('Done.'));
  openrouter.script(chat.calls('Read', { file_path: `${box.project}/README.md` }), chat.says('A sheep counter.'));
  const run = await box.claude(prompt, { anthropicUrl: claude.url });

  expect([run.status, run.result.permission_denials]).toEqual([0, []]);
  const { raw, headers } = openrouter.requests.at(-1);
  expect([String(raw), headers.authorization]).toEqual([expect.stringContaining('It counts sheep.'), `Bearer ${KEY}`]);
  expect(String(claude.requests.at(-1).raw)).toContain('A sheep counter.');
});
