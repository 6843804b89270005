import { expect, test } from '@jest/globals';
import { anthropic } from './frames.js';
import { ask, assistant, replayed, sent, TASK, text, toolResult, toolUse, user } from './harness.js';

const dialect = 'anthropic';
const marked = (block) => ({ ...block, cache_control: { type: 'ephemeral' } });

test.each([
  ['https://api.anthropic.com/v1', 'https://api.anthropic.com/v1/messages', undefined],
  ['https://api.z.ai/api/anthropic', 'https://api.z.ai/api/anthropic/v1/messages', 'Bearer key'],
])('%s is reached at %s, with the key as that host takes it', async (baseUrl, expected, authorization) => {
  const { url, headers } = await sent({ dialect, baseUrl, apiKey: 'key' });
  expect([url, headers['x-api-key'], headers.authorization, headers['anthropic-version']]).toEqual([
    expected,
    'key',
    authorization,
    '2023-06-01',
  ]);
});

test('unknown fields, unknown blocks and cache markers pass, and a system message joins the user turn', async () => {
  const kept = {
    novelty: 1,
    system: [marked(text('Be brief.'))],
    thinking: { type: 'adaptive' },
    context_management: { edits: [] },
  };
  const history = [user([{ type: 'novel', value: 1 }]), assistant([toolUse('t1')])];
  const messages = [
    ...history,
    user([marked(toolResult('t1'))]),
    { role: 'system', content: [marked(text('Note.'))], output_config: { effort: 'high' } },
  ];
  const { body } = await sent({ dialect, request: { ...kept, messages } });
  expect(body).toMatchObject({ ...kept, model: 'model', stream: true });
  expect(body.messages).toEqual([...history, user([marked(toolResult('t1')), marked(text('Note.'))])]);
});

test("betas of the caller's login and of dropped fields are left out", async () => {
  const anthropicBeta =
    'oauth-2025-04-20, interleaved-thinking-2025-05-14,dangerous-tool-use-2026-09-03,advanced-tool-use-2025-11-20,mid-conversation-tool-changes-2026-07-01,context-management-2025-06-27,effort-2025-11-24,novel-2030';
  expect((await sent({ dialect, call: { anthropicBeta } })).headers['anthropic-beta']).toBe(
    'interleaved-thinking-2025-05-14,novel-2030',
  );
});

test('thinking that is switched off goes neither beside an effort nor beside the edit that clears it', async () => {
  expect(
    (await sent({ dialect, level: 'high', request: { thinking: { type: 'disabled' } } })).body.thinking,
  ).toBeUndefined();
  const { body } = await sent({
    dialect,
    level: 'none',
    request: { thinking: { type: 'adaptive' }, context_management: { edits: [] } },
  });
  expect([body.thinking, body.context_management, body.output_config]).toEqual([
    { type: 'disabled' },
    undefined,
    undefined,
  ]);
});

test('a thinking budget stays below a lowered cap', async () => {
  const { body } = await sent({
    dialect,
    adjustments: { maxOutputTokens: 4096 },
    request: { thinking: { type: 'enabled', budget_tokens: 9000 } },
  });
  expect([body.max_tokens, body.thinking.budget_tokens]).toEqual([4096, 4095]);
});

test('signed and redacted thinking go back unchanged', async () => {
  const redacted = { type: 'redacted_thinking', data: 'hidden' };
  const frames = [
    ...anthropic.thinking(0, 'Plan.', 'sig:é'),
    ...anthropic.block(1, redacted),
    ...anthropic.call(2, 'toolu_9', 'Read', '{"path":"a.ts"}'),
    ...anthropic.end('tool_use'),
  ];
  expect((await replayed(frames, { dialect })).body.messages[1].content).toEqual([
    { type: 'thinking', thinking: 'Plan.', signature: 'sig:é' },
    redacted,
    toolUse('toolu_9'),
  ]);
});

test("DeepSeek gets an empty thought on another model's turn", async () => {
  const messages = [TASK, assistant([toolUse('t1')]), user([toolResult('t1')])];
  const { body } = await sent({ dialect, baseUrl: 'https://api.deepseek.com/anthropic', request: { messages } });
  expect(body.messages[1].content[0]).toEqual({ type: 'thinking', thinking: '', signature: '' });
});

test('a verdict from the gateway is dropped, and zeros do not erase the first counts', async () => {
  const start = anthropic.start({
    input_tokens: 5,
    cache_read_input_tokens: 900,
    cache_creation_input_tokens: 95,
    output_tokens: 1,
  });
  const end = anthropic.end(
    'stop_sequence',
    { input_tokens: 0, output_tokens: 10 },
    { stop_sequence: 'END', safeguard_results: [{}] },
  );
  const { success, content } = await ask([start, ...anthropic.text(0, 'Hi'), ...end], { dialect });
  expect(success).toEqual({
    stopReason: 'stop_sequence',
    stopSequence: 'END',
    usage: { input: 5, cacheRead: 900, cacheWrite: 95, output: 10, reasoning: 0 },
  });
  expect(content).toEqual([text('Hi')]);
});

test.each([
  ['a block that is not open', [{ type: 'content_block_delta', index: 4, delta: { type: 'text_delta', text: 'x' } }]],
  ['a block of another type', anthropic.block(0, toolUse('t1'), { type: 'text_delta', text: 'x' })],
])('a delta for %s is malformed', async (_, frames) => {
  expect((await ask([...frames, ...anthropic.end()], { dialect })).failure.kind).toBe('malformed');
});

test('an error event keeps its wording', async () => {
  const { failure } = await ask(
    [anthropic.start(), { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } }],
    { dialect },
  );
  expect(failure).toEqual({
    kind: 'server-error',
    status: 200,
    message: 'Overloaded',
    isGuess: true,
    promptUsage: expect.objectContaining({ input: 100 }),
  });
});
