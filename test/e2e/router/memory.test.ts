import { gzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { eventually } from '../../support/eventually.js';
import { chat } from '../../support/replies.js';
import { asAgent, configure, routerHeaders, serve } from '../../support/routed.js';
import { sandbox } from '../../support/use-sandbox.js';

const large = (model) =>
  JSON.stringify({ model, messages: [{ role: 'user', content: [PICTURE, { type: 'text', text: '—' }] }] });
const PICTURE = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'A'.repeat(8e6) } };

test.each([
  ['plain', (text) => ({ body: text })],
  ['chunked', (text) => ({ body: new Blob([text]).stream(), duplex: 'half' })],
  ['compressed', (text) => ({ body: gzipSync(text), headers: { 'content-encoding': 'gzip' } })],
])("large %s requests take turns in a small heap, and Claude's subagents do not wait", async (_, encode) => {
  const box = sandbox();
  const { url, first, claude } = await configure(box);
  await serve(box, { env: { NODE_OPTIONS: '--max-old-space-size=128' } });
  const post = async (model, agent) => {
    const { headers, ...init } = encode(large(model));
    const all = { ...routerHeaders(box), ...asAgent(agent), ...headers };
    const response = await fetch(`${url}/v1/messages`, { method: 'POST', headers: all, ...init });
    await response.text();
    return response.status === 529 && !response.headers.has('x-should-retry') ? 'retry' : response.status;
  };
  let open;
  const gate = new Promise((resolve) => (open = resolve));
  first.script((response) => gate.then(() => chat.says('Seen.')(response)));

  const agents = Array.from({ length: 8 }, (_, n) => post('sonata-code-simple', `a${n}`));
  await eventually(() => first.requests.length > 0);
  expect(await Promise.all([post('claude-opus-5', 'c1'), post('claude-opus-5', 'c2')])).toEqual([200, 200]);
  expect([first.requests.length, claude.requests.length]).toEqual([1, 2]);
  open();
  const outcomes = await Promise.all(agents);
  expect(outcomes.filter((outcome) => outcome !== 200 && outcome !== 'retry')).toEqual([]);
  expect(first.requests.length).toBeGreaterThan(1);
  expect(await post('sonata-code-simple', 'last')).toBe(200);
});
