import { expect, test } from '@jest/globals';
import { responses } from './frames.js';
import { ask, assistant, IMAGE, replayed, sent, TASK, toolResult, toolUse, user } from './harness.js';

const dialect = 'responses';
const READ = responses.call('c1', 'Read', '{"path":"a"}');
const OUTPUT = [
  responses.reasoning('sealed', 'One.', 'Two.'),
  responses.text('Reading.', { phase: 'commentary' }),
  READ,
];
const REPLAYED = [
  { type: 'reasoning', summary: OUTPUT[0].summary, encrypted_content: 'sealed' },
  {
    type: 'message',
    role: 'assistant',
    content: [{ type: 'output_text', text: 'Reading.', annotations: [] }],
    phase: 'commentary',
  },
  { type: 'function_call', call_id: 'c1', name: 'Read', arguments: '{"path":"a"}' },
];

test('a request stores nothing, asks for sealed reasoning and keeps tools lenient', async () => {
  const messages = [TASK, assistant([toolUse('t1')]), user([toolResult('t1', [IMAGE])])];
  const { url, body } = await sent({ dialect, request: { system: 'Be brief.', messages, max_tokens: 1 } });
  expect(url).toBe('http://127.0.0.1:9/v1/responses');
  expect(body).toMatchObject({
    store: false,
    include: ['reasoning.encrypted_content'],
    reasoning: { summary: 'auto' },
    max_output_tokens: 16,
    tools: [{ name: 'Read', strict: false }],
  });
  expect(body.prompt_cache_key).toHaveLength(32);
  expect(body.input[0]).toMatchObject({ role: 'system', content: [{ text: 'Be brief.' }] });
  expect(body.input[3].output[1]).toMatchObject({ type: 'input_image', image_url: 'data:image/png;base64,UE5H' });
});

test('a model that does not reason is not asked to', async () => {
  expect((await sent({ dialect, level: 'high', facts: { reasons: false } })).raw).not.toContain('reasoning');
});

const only = (pattern) => responses.reply(OUTPUT).filter(({ type }) => pattern.test(type));
test.each([
  ['every event', responses.reply(OUTPUT)],
  ['no deltas', only(/item|completed/)],
  ['only the final event', only(/completed/)],
  ['a final event that lists nothing', [...responses.items(OUTPUT), { ...responses.end(), type: 'response.done' }]],
  [
    'new item ids in the final event',
    [...responses.items(OUTPUT), responses.end({ output: OUTPUT.map((item) => ({ ...item, id: 'new' })) })],
  ],
  ['one index for all items', responses.reply(OUTPUT).map((event) => ({ ...event, output_index: 0 }))],
  [
    'the seal and the phase only in the final event',
    [
      ...responses.items(OUTPUT.map((item) => ({ ...item, encrypted_content: null, phase: null }))),
      responses.end({ output: OUTPUT }),
    ],
  ],
])('with %s, the reply is whole and goes back in order, without item ids', async (_, frames) => {
  const { content, said, inputs } = await ask(frames, { dialect });
  expect([content[0].thinking, said, inputs]).toEqual(['One.\n\nTwo.', 'Reading.', [{ path: 'a' }]]);
  expect((await replayed(frames, { dialect })).body.input.slice(1, -1)).toEqual(REPLAYED);
});

test.each([
  ['by its call id', (item_id) => ({ item_id })],
  ['not at all', () => ({})],
])('calls may have no index and no item id, with each piece naming its call %s', async (_, naming) => {
  const output = ['a', 'b'].map((path) => ({ ...responses.call(path, 'Read', `{"path":"${path}"}`), id: undefined }));
  const frames = [
    ...output.flatMap((item) => [
      { type: 'response.output_item.added', item: { ...item, arguments: '' } },
      { type: 'response.function_call_arguments.delta', delta: item.arguments, ...naming(item.call_id) },
    ]),
    ...output.map((item) => ({ type: 'response.output_item.done', item })),
    responses.end({ output }),
  ];
  expect((await ask(frames, { dialect })).inputs).toEqual([{ path: 'a' }, { path: 'b' }]);
});

test('arguments may come only in their own done event', async () => {
  const [added] = responses.items([READ]);
  const done = { type: 'response.function_call_arguments.done', output_index: 0, arguments: READ.arguments };
  expect((await ask([added, done, responses.end()], { dialect })).inputs).toEqual([{ path: 'a' }]);
});

test.each([
  [responses.end({ incomplete_details: { reason: 'content_filter' } }, 'incomplete'), 'refusal'],
  [responses.end({ error: { code: 'server_error', message: 'it broke' } }, 'failed'), 'server-error'],
  [responses.end({ error: { code: 'context_length_exceeded', message: 'too much' } }, 'failed'), 'overflow'],
  [responses.end({}, 'failed'), 'server-error'],
  [{ type: 'error', code: 'rate_limit_exceeded', message: 'slow down' }, 'rate-limit'],
])('%j is %s', async (last, expected) => {
  const { success, failure } = await ask([...responses.items([responses.text('So far')]), last], { dialect });
  expect(success?.stopReason ?? failure.kind).toBe(expected);
});

test('cached tokens are counted once', async () => {
  const usage = {
    input_tokens: 100,
    input_tokens_details: { cached_tokens: 90 },
    output_tokens: 10,
    output_tokens_details: { reasoning_tokens: 4 },
  };
  expect((await ask([responses.end({ usage })], { dialect })).success.usage).toEqual({
    input: 10,
    cacheRead: 90,
    cacheWrite: 0,
    output: 10,
    reasoning: 4,
  });
});
