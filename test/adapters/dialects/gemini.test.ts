import { expect, test } from '@jest/globals';
import { gemini } from './frames.js';
import { ask, assistant, IMAGE, replayed, sent, TASK, tool, toolResult, toolUse, user } from './harness.js';

const target = { dialect: 'gemini', modelId: 'gemini-3-pro' };
const PNG = { inlineData: { mimeType: 'image/png', data: 'UE5H' } };
const messages = [
  TASK,
  assistant([toolUse('a'), toolUse('b', 'Grep')]),
  user([{ ...toolResult('b', 'bad'), is_error: true }, toolResult('a', [IMAGE])]),
];

test('the key goes in a header, and the model in the path', async () => {
  const { url, headers } = await sent({ ...target, modelId: 'models/odd?name', apiKey: 'key' });
  expect([url, headers['x-goog-api-key']]).toEqual([
    'http://127.0.0.1:9/v1/models/odd%3Fname:streamGenerateContent?alt=sse',
    'key',
  ]);
});

test('schemas go as JSON Schema, with a constant as an enum', async () => {
  const { body } = await sent({
    ...target,
    request: { tools: [tool('Read', { kind: { const: 'file' }, tags: { type: 'array' } })] },
  });
  const parametersJsonSchema = {
    type: 'object',
    properties: { kind: { enum: ['file'] }, tags: { type: 'array', items: {} } },
  };
  expect(body.tools).toEqual([
    { functionDeclarations: [{ name: 'Read', description: 'A tool.', parametersJsonSchema }] },
  ]);
});

test("a step's results share a turn, and its first foreign call gets the placeholder", async () => {
  const { contents } = (await sent({ ...target, request: { messages } })).body;
  expect(contents[1].parts.map((part) => part.thoughtSignature)).toEqual([
    'skip_thought_signature_validator',
    undefined,
  ]);
  expect(contents[2].parts).toEqual([
    { functionResponse: { id: 'a', name: 'Read', response: { output: 'The result is attached.' }, parts: [PNG] } },
    { functionResponse: { id: 'b', name: 'Grep', response: { error: 'bad' } } },
  ]);
});

test("an older model gets a result's image in a later turn, and no placeholder", async () => {
  const { body, raw } = await sent({ ...target, modelId: 'gemini-2.5-flash', request: { messages } });
  expect(body.contents[3].parts[1]).toEqual(PNG);
  expect(raw).not.toContain('thoughtSignature');
});

test('each signature goes back on its own part', async () => {
  const frames = [
    gemini.parts([{ text: 'Hm.', thought: true }, { text: 'Read' }]),
    gemini.parts([
      { text: 'ing.' },
      gemini.call('Read', undefined, { thoughtSignature: 'on:call' }),
      gemini.call('Read', { a: 1 }),
    ]),
    gemini.end([{ text: '', thoughtSignature: 'on text' }]),
  ];
  expect((await replayed(frames, target)).body.contents[1].parts).toEqual([
    { text: 'Reading.', thoughtSignature: 'on text' },
    { functionCall: expect.objectContaining({ args: {} }), thoughtSignature: 'on:call' },
    { functionCall: expect.objectContaining({ args: { a: 1 } }) },
  ]);
});

test.each([
  [gemini.end([], 'CONTINUATION'), 'max_tokens'],
  [gemini.end([], 'RECITATION'), 'refusal'],
  [{ promptFeedback: { blockReason: 'OTHER' } }, 'refusal'],
  [gemini.end([], 'MALFORMED_FUNCTION_CALL'), 'malformed'],
  [gemini.end([], 'OTHER'), 'server-error'],
  [[{ error: { code: 503, message: 'overloaded', status: 'UNAVAILABLE' } }], 'server-error'],
])('%j is %s', async (frame, expected) => {
  const { success, failure } = await ask([frame], target);
  expect(success?.stopReason ?? failure.kind).toBe(expected);
});

test('thoughts are billed as output', async () => {
  const usage = {
    promptTokenCount: 100,
    cachedContentTokenCount: 90,
    candidatesTokenCount: 10,
    thoughtsTokenCount: 500,
  };
  expect((await ask([gemini.end([], 'STOP', usage)], target)).success.usage).toEqual({
    input: 10,
    cacheRead: 90,
    cacheWrite: 0,
    output: 510,
    reasoning: 500,
  });
});
