import { expect, test } from '@jest/globals';
import { call, startLlamaServer } from '../support/llama-server.js';
import { routerHeaders, serve, TASK } from '../support/routed.js';
import { freePort } from '../support/sandbox.js';
import { startGateway } from '../support/scripted-gateway.js';
import { sandbox } from '../support/use-sandbox.js';
import { delegate } from './claude-code/session.js';

const WINDOW = 65_536;

/** Runs `init` against a server with two slots. */
async function setUp(box, steps) {
  const claude = await startGateway();
  box.defer(claude.close);
  const url = await startLlamaServer(box, steps, ['--ctx-size', 2 * WINDOW, '--parallel', 2]);
  const port = await freePort();
  const where = ['--config-scope', 'global', '--port', String(port), '--passthrough-url', claude.url];
  await box.sonata(['init', '--yes', '--providers', `local=${url}`, '--routing', 'global', ...where]);
  return { claude, router: `http://127.0.0.1:${port}` };
}

test('Claude Code has an agent on llama-server read a file, write another and report', async () => {
  const box = sandbox();
  box.write('project/question.txt', 'What is six times seven?');
  const report = 'The answer is in answer.txt.';
  const { claude } = await setUp(box, [
    { say: call('Read', { file_path: box.path('project/question.txt') }) },
    { after: 'six times seven', say: call('Write', { file_path: box.path('project/answer.txt'), content: '42' }) },
    { after: 'File created successfully', say: report },
  ]);
  expect(box.read(box.machineConfig)).toMatch(/^context_window = 65_?536$/m);

  const { status } = await delegate({ box, claude }, 'code', { args: ['--permission-mode', 'acceptEdits'] });

  expect([status, box.read('project/answer.txt')]).toEqual([0, '42']);
  expect(JSON.stringify(claude.requests.at(-1).body.messages)).toContain(report);
  const { routes } = await box.json(['status']);
  expect(routes.flatMap(({ attempts }) => attempts.map(({ outcome }) => outcome))).toEqual(Array(3).fill('answered'));
});

test.each([
  ['chat', ''],
  ['responses', 'api = "responses"'],
])('%s: a call, its result and a pinned effort all reach the model', async (_dialect, api) => {
  const box = sandbox();
  const { router } = await setUp(box, [
    { say: call('Look', { at: 'sky' }) },
    { after: 'cloudless', say: 'Sunny.' },
    { after: 'Effort: high', say: 'Sunny, on reflection.' },
  ]);
  box.write(box.machineConfig, box.read(box.machineConfig).replace('[models.tiny]', `[models.tiny]\n${api}`));
  await serve(box);
  const tools = [{ name: 'Look', input_schema: { type: 'object', properties: { at: { type: 'string' } } } }];
  async function ask(model, messages) {
    const body = JSON.stringify({ model, max_tokens: 100, tools, messages });
    const reply = await (
      await fetch(`${router}/v1/messages`, { method: 'POST', headers: routerHeaders(box), body })
    ).json();
    return reply.content ?? reply;
  }

  const content = await ask('tiny', [TASK]);
  expect(content).toMatchObject([{ type: 'tool_use', name: 'Look', input: { at: 'sky' } }]);
  const result = { type: 'tool_result', tool_use_id: content[0].id, content: 'cloudless' };
  const messages = [TASK, { role: 'assistant', content }, { role: 'user', content: [result] }];
  expect(await ask('tiny@low', messages)).toMatchObject([{ text: 'Sunny.' }]);
  expect(await ask('tiny@high', messages)).toMatchObject([{ text: 'Sunny, on reflection.' }]);
});
