import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { anthropic, chat, gemini, responses } from './frames.js';
import { ask, DIALECTS, inPackets, replayed, status, text, tool, user, wireText } from './harness.js';
import { runs } from '../../support/runs.js';

const READ = {
  name: 'Read',
  input_schema: {
    type: 'object',
    required: ['path'],
    properties: {
      path: { type: 'string' },
      limit: { type: 'integer' },
      owner: { anyOf: [{ type: 'string' }, { type: 'null' }] },
      spans: { type: 'array', items: { $ref: '#/$defs/span' } },
      extra: {},
    },
    $defs: {
      span: { type: 'object', required: ['from'], properties: { from: { type: 'number' }, to: { enum: [9] } } },
    },
  },
};
const tools = [READ, tool('WebFetch'), tool('mcp__files__stat'), tool('Stat'), tool('list'), tool('LIST')];
const A = '{"path":"a"}';

/** A reply with no reasoning of its own. A call is its name and the fragments of its arguments. */
const FRAMES = {
  chat: (texts, calls, reason = 'stop', output = 10) => [
    ...texts.map(chat.text),
    ...calls.flatMap(([name, ...pieces], at) => [
      chat.call(at, `c${at}`, name),
      ...pieces.map((piece) => chat.call(at, undefined, undefined, piece)),
    ]),
    ...chat.end(reason, { prompt_tokens: 100, completion_tokens: output }),
  ],
  anthropic: (texts, calls, reason = 'end_turn', output = 10) => [
    anthropic.start(),
    ...texts.flatMap((each) => anthropic.text(0, each)),
    ...calls.flatMap(([name, ...pieces]) =>
      anthropic.block(
        1,
        { type: 'tool_use', id: 'c', name, input: {} },
        ...pieces.map((partial_json) => ({ type: 'input_json_delta', partial_json })),
      ),
    ),
    ...anthropic.end(reason, { output_tokens: output }),
  ],
  responses: (texts, calls, reason = undefined, output = 10) => [
    ...texts.map((delta) => ({ type: 'response.output_text.delta', output_index: 0, delta })),
    ...calls.flatMap(([name, ...pieces], at) =>
      [
        { type: 'response.output_item.added', item: responses.call(`c${at}`, name, '') },
        ...pieces.map((delta) => ({ type: 'response.function_call_arguments.delta', delta })),
      ].map((event) => ({ ...event, output_index: at + 1 })),
    ),
    responses.end(
      { incomplete_details: { reason }, usage: { input_tokens: 100, output_tokens: output } },
      reason ? 'incomplete' : 'completed',
    ),
  ],
  gemini: (texts, calls, reason = 'STOP', output = 10) => [
    ...texts.map((each) => gemini.parts([{ text: each }])),
    ...calls.map(([name, ...pieces]) => gemini.parts([gemini.call(name, pieces.join(''))])),
    gemini.end([], reason, { promptTokenCount: 100, candidatesTokenCount: output }),
  ],
};

const cutAt = (whole, cuts) => {
  const ends = [...cuts.map((cut) => cut % (whole.length + 1)), whole.length].sort((a, b) => a - b);
  return ends.map((end, at) => whole.slice(ends[at - 1] ?? 0, end));
};
const thoughtIn = ({ content }) => content.map(({ thinking = '' }) => thinking).join('');

const TAGGED = [
  ['<think>', '</think>'],
  ['\n<thinking>', '</thinking>'],
  ['<seed:think>', '</seed:think>'],
  ['[THINK]', '[/THINK]'],
  ['◁think▷', '◁/think▷'],
  ['<|channel>thought', '<channel|>'],
  ['<|channel|>analysis<|message|>', '<|end|><|start|>assistant<|channel|>final<|message|>'],
];
const WRITTEN = [
  '{"name": "Read", "arguments": {"path": "a"}}',
  '```json\n[{"type":"function","function":{"name":"read","arguments":"{\\"path\\":\\"a\\"}"}}]\n```',
  "<tool_call>{'name': 'Read', 'arguments': {'path': 'a'}}</tool_call>",
  '<function=Read><parameter=path>a</parameter></function>',
  '<|tool_call>call:Read{path:<|"|>a<|"|>}<tool_call|>',
  '[TOOL_CALLS]Read[ARGS]{"path":"a"}',
  '[TOOL_CALLS] [{"name":"Read","arguments":{"path":"a"}}]',
  '<|python_tag|>{"name":"Read","parameters":{"path":"a"}}',
  '<|channel|>commentary to=functions.Read <|constrain|>json<|message|>{"path":"a"}<|call|>',
  '<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>Read\n```json\n{"path":"a"}\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>',
];
const REPORTS = [
  'The parser drops `<think>x</think>` now.',
  '<think> and </think> are both dropped.',
  'It ends at </think> as before.\nSo does "</think>".',
  'The output was:\n```\nHm.\n</think>\nHi\n```\nThat is all.',
  'The closing tag is:\n</think>\nNothing else.',
  'All fixed.</think>',
  '<thin ice>',
  'The input "Done.</think>Hello" is split wrongly.',
  'The log says:\n> Done.</think>Hello\n\nSo the parser is off.',
  'The page says:\n\n> <tool_call>{"name":"Read","arguments":{"path":"a"}}</tool_call>',
  'An example:\n\n    <tool_call>{"name":"Read","arguments":{"path":"a"}}</tool_call>',
  'It sends `[TOOL_CALLS]Read[ARGS]{}` there. See [1]',
  'Llama sends <|python_tag|> and then a body such as {"name": "weather", "parameters": {}}',
  '{"name": "read", "args": ["-r"]}',
  '{"name": "scripts/read", "args": {"level": 1}}',
  '{"name": "Read", "parameters": {"type": "object", "properties": {"path": {}}}}',
  '{"name": "Read", "description": "A tool.", "parameters": {"properties": {"path": {}}}}',
  '{"name": "Read"}',
  '{"name": "Other", "arguments": {"path": "a"}}',
  'Send {"name": "Read", "arguments": {"path": "a"}}',
  'Read(path="a") fails on a folder.',
  'Read: the path: it is wrong (see above)',
  '[Read](docs/read.md) covers it.',
  '```js\nconst file = Read({ path: "a" })\n```',
  '{"task": "x", "type": "read", "path": "a"}',
  '[Read] path: a.ts is fine (checked)',
  ' ',
];

describe.each(DIALECTS)('%s', (dialect) => {
  const play = (frames, { request = {}, ...options } = {}) =>
    inPackets(dialect, [wireText(frames)], { request: { tools, ...request }, ...options });
  const says = (reply, options = {}) => play(FRAMES[dialect]([...reply], []), options);
  const calls = (...given) => play(FRAMES[dialect]([], given));
  const HELD = { call: { isHeld: true } };

  test('tagged reasoning is thinking, wherever the chunks end', () =>
    fc.assert(
      fc.asyncProperty(fc.constantFrom(...TAGGED), fc.array(fc.nat()), async ([opener, closer], cuts) => {
        const [thought, answer] = ['Is `</think>` < 3?', 'Yes: <think>x</think>'];
        const reply = await play(FRAMES[dialect](cutAt(`${opener}${thought}${closer}\n\n${answer}`, cuts), []));
        expect([thoughtIn(reply), reply.said, reply.success.mends]).toEqual([thought, answer, ['reasoning-tags']]);
      }),
    ));

  test('reasoning that never closes is no report', async () =>
    expect(await says('<think>\nHm')).toMatchObject({ said: '', content: [{ thinking: '\nHm' }] }));

  test('tags that the prompt asks for are a part of the answer', async () => {
    const request = { messages: [user([text('Explain in <reasoning> tags.')])] };
    expect((await says('<reasoning>So.</reasoning>4', { request })).said).toBe('<reasoning>So.</reasoning>4');
  });

  test.each([HELD, { modelId: 'QwQ-32B' }])('a lone closing tag ends the reasoning with %j', async (options) => {
    const reply = await says('Hm.\n</think>\n\nFixed `</think>`.', options);
    expect([thoughtIn(reply), reply.said]).toEqual(['Hm.\n', 'Fixed `</think>`.']);
  });

  test('held text counts once, and also when the stream breaks', async () => {
    const counted = ({ events }) => events.reduce((sum, event) => sum + (event.characters ?? event.text.length), 0);
    expect(counted(await says('Hello', HELD))).toBe(5);
    const broken = FRAMES[dialect](['Hello'], []).slice(0, dialect === 'anthropic' ? 3 : 1);
    expect(counted(await play(broken, HELD))).toBe(5);
  });

  test.each([
    ...['read', ' Read\n', 'functions.Read:0', 'default_api:READ', '`Read`', 'Read<|channel|>commentary'].map(
      (name) => [name, 'Read'],
    ),
    ['<tool_call>web_fetch', 'WebFetch'],
    ...['List', 'files.stat', 'Reader', 'Read WebFetch', 'Read<arg_key>path</arg_key>'].map((name) => [name, name]),
  ])('the name %j is %j', async (given, name) => expect((await calls([given, A])).calls).toMatchObject([{ name }]));

  test.each([
    ['{"path":"a","limit":null,"owner":null,"extra":null}', { path: 'a', owner: null, extra: null }],
    ['{"path":null,"spans":[{"from":1,"to":null}]}', { path: null, spans: [{ from: 1 }] }],
    ['{"path":"[1]","spans":"[{\\"from\\":1}]"}', { path: '[1]', spans: [{ from: 1 }] }],
    ['null', {}],
    [JSON.stringify(A), { path: 'a' }],
    ['{"path":"if (a) {\n\tb("}', { path: 'if (a) {\n\tb(' }],
    [
      "```json\n{path: 'it\\'s \"a\"', /* all */ extra: [True, None,],}\n```",
      { path: 'it\'s "a"', extra: [true, null] },
    ],
    ['{"path":"\\d+\\.ts"}', { path: '\\d+\\.ts' }],
    [`${A}}</tool_call>`, { path: 'a' }],
  ])('the arguments %j are %j', async (given, input) => {
    const { inputs, success } = await calls(['Read', given]);
    expect([inputs, success.mends.length]).toEqual([[input], 1]);
  });

  test.each([
    '{"path":"C:\\dir\\new"}',
    '{"path":"say "a", "b" now"}',
    '{"path":"a" "limit":1}',
    '{"path":}',
    '{"path":"a","extra":[1,...]}',
    '{"extra":[1}',
    '{"path":"a"},"limit":1}',
  ])('the arguments %j are not guessed at', async (given) =>
    expect((await calls(['Read', given])).failure.kind).toBe('malformed'),
  );

  if (dialect !== 'gemini')
    test.each([
      [['{', '{"pa', '{"path":"a', A, A], { path: 'a' }],
      [['{"path":', A], { path: 'a' }],
      [['{"pa', 'th":"a"}', A], { path: 'a' }],
      [['{"extra":', '{"extra":1}', '}'], { extra: { extra: 1 } }],
      [['{"extra":', '{"extra":1}'], undefined],
    ])('the fragments %j are %j', async (pieces, input) =>
      expect((await calls(['Read', ...pieces])).inputs).toEqual(input ? [input] : []),
    );

  test.each([
    ['aaaaaaaa', 'a'],
    ['abababab', 'ab'],
    ['aaa', 'aaa'],
    ['abaaa', 'abaaa'],
    ['abaaaaaa', 'aba'],
    ['abacadaea', 'abacadaea'],
  ])('calls for %s become %s', async (paths, kept) => {
    const { inputs } = await calls(...[...paths].map((path) => ['Read', JSON.stringify({ path })]));
    expect(inputs.map(({ path }) => path).join('')).toBe(kept);
  });

  test.each(WRITTEN)('%j is a call, and no start of it is', async (markup) => {
    for (const options of [{}, HELD])
      expect(await says(markup, options)).toMatchObject({
        content: [{ name: 'Read', input: { path: 'a' } }],
        success: { stopReason: 'tool_use' },
      });
    for (let end = Math.max(1, markup.indexOf('}') - 8); end <= markup.indexOf('}'); end++)
      expect((await play(FRAMES[dialect]([markup.slice(0, end)], []))).calls).toEqual([]);
  });

  test.each([
    '[Read(path="a")]',
    'Read({"path": "a"})',
    '<Read>\n<path>a</path>\n</Read>',
    '<use_tool name="Read" path="a"/>',
    '<|action_start|><|plugin|>{"name": "Read", "parameters": {"path": "a"}}<|action_end|>',
    '<call>{"arguments":{"path":"a"},"name":"Read"}</call>',
    'tool: Read\npath: a',
    '{"name":"Read","arguments":{"path":"a',
    'Action: Read\nAction Input: {"path": "a"}',
    '```tool_code\nprint(default_api.Read(path="a"))\n```',
    '<tool_call>{"name":"Read","arguments":{"pa',
  ])('%j is no report', async (markup) => {
    for (const options of [{}, HELD])
      expect(await says(markup, options)).toMatchObject({ said: '', failure: { kind: 'malformed' } });
  });

  test.each([
    ['MODEL_ARMOR', 'refusal'],
    ['guardrail_intervened', 'refusal'],
    ['token_limit', 'max_tokens'],
    ['content_filter_error', 'server-error'],
    ['OTHER', 'server-error'],
  ])('the finish reason %s is %s', async (reason, expected) => {
    const { success, failure } = await play(FRAMES[dialect](['Hi'], [], reason));
    expect(success?.stopReason ?? failure.kind).toBe(expected);
  });

  test.each([
    [[], [], 'max_tokens'],
    [[A, '{"path":"b'], [{ path: 'a' }], 'max_tokens'],
    [[''], [], 'max_tokens'],
    [[A], [{ path: 'a' }], 'tool_use'],
  ])('with the calls %j, a count that meets the cap leaves %j and %s', async (given, inputs, stopReason) => {
    const frames = FRAMES[dialect](
      ['Hi'],
      given.map((each) => ['Read', each]),
      undefined,
      32_000,
    );
    expect(await play(frames)).toMatchObject({ inputs, success: { stopReason } });
  });

  test.each([': PROCESSING', 'keep-alive', '"ping"', '{}', '{"heartbeat":17}', 'null'])(
    'the keep-alive %j is skipped',
    async (data) => {
      const frames = FRAMES[dialect](['H', 'i'], []).flatMap((frame) => [`data: ${data}\n\n`, frame]);
      expect(await play(frames)).toMatchObject({ said: 'Hi', success: { mends: ['keep-alive'] } });
    },
  );

  const input = fc.record(
    { path: fc.string(), limit: fc.nat(), owner: fc.option(fc.json()), extra: fc.jsonValue({ maxDepth: 3 }) },
    { requiredKeys: ['path'] },
  );
  const json = input.map((value) => JSON.stringify(value));

  test('mending leaves every valid reply as it was', () => {
    const prose = fc.array(fc.oneof(fc.string(), fc.constantFrom('<think>', '\n', 'Read(', '<tool_', '{', '```')));
    const report = fc.oneof(
      fc.constantFrom(...REPORTS),
      prose.map((pieces) => `So ${pieces.join('')}.`),
    );
    return fc.assert(
      fc.asyncProperty(
        report,
        fc.array(json, { maxLength: 3 }),
        fc.array(fc.nat()),
        fc.boolean(),
        async (said, given, cuts, isHeld) => {
          // Before a call, that tag does end a thought.
          fc.pre(!said.endsWith('</think>') || given.length === 0);
          const wire = given.map((each) => ['Read', ...cutAt(each, cuts)]);
          const reply = await play(FRAMES[dialect](cutAt(said, cuts), wire), { call: { isHeld } });
          expect([reply.said, reply.inputs]).toEqual([said, given.map((each) => JSON.parse(each))]);
          expect(reply.success).toEqual({
            stopReason: given.length > 0 ? 'tool_use' : 'end_turn',
            usage: expect.anything(),
          });
        },
      ),
      {
        numRuns: runs(100),
        examples: REPORTS.flatMap((said) => [true, false].map((isHeld) => [said, [], [1, 3], isHeld])),
      },
    );
  });

  test('no prefix of a valid call is mended into a call', () => {
    const spelt = json.chain((each) => fc.constantFrom(each, JSON.stringify(each), each.replace('"path"', 'path')));
    return fc.assert(
      fc.asyncProperty(spelt, fc.nat(), fc.array(fc.nat()), async (whole, cut, cuts) => {
        const prefix = whole.slice(0, 1 + (cut % (whole.length - 1)));
        expect((await calls(['Read', ...cutAt(prefix, cuts)])).calls).toEqual([]);
      }),
      { numRuns: runs(100) },
    );
  });
});

describe('a reply with no finish reason', () => {
  const [, COUNT, DONE] = chat.end();
  const running = { ...chat.text('Hi'), usage: COUNT.usage };
  const hi = responses.items([responses.text('Hi')]);
  test.each([
    ['chat', [chat.text('Hi'), COUNT, DONE], 'end_turn'],
    ['chat', [chat.text('Hi'), COUNT], 'end_turn'],
    ['chat', [chat.call(0, 'a', 'Read', A), DONE], 'tool_use'],
    ['chat', [running, running, DONE], 'cut'],
    ['chat', [COUNT, chat.text('Hi'), DONE], 'cut'],
    ['chat', [chat.call(0, 'a', 'Read', '{"path":"a"'), COUNT, DONE], 'cut'],
    ['chat', [chat.call(0, 'a', 'Read'), COUNT, DONE], 'cut'],
    ['anthropic', [...anthropic.text(0, 'Hi'), ...anthropic.end(null)], 'end_turn'],
    ['anthropic', [...anthropic.text(0, 'Hi').slice(0, -1), ...anthropic.end(null)], 'cut'],
    ['responses', [...hi, DONE], 'end_turn'],
    ['responses', [...hi.slice(0, -1), DONE], 'cut'],
  ])('%s (%#)', async (dialect, frames, expected) => {
    const { success, failure } = await inPackets(dialect, [wireText(frames)], { request: { tools } });
    expect(success?.stopReason ?? failure.kind).toBe(expected);
  });

  test('is whole if it is one JSON body', async () => {
    const { said, success } = await ask(status(200, gemini.parts([{ text: 'Hi' }])), { dialect: 'gemini' });
    expect([said, success.mends]).toEqual(['Hi', ['finish-reason']]);
  });
});

test("the provider's own finish reason is believed over its gateway's", async () => {
  const last = { choices: [{ finish_reason: 'tool_calls', native_finish_reason: 'MAX_TOKENS' }] };
  expect(await ask([chat.call(0, 'a', 'Read', '{"pa'), last])).toMatchObject({
    calls: [],
    success: { stopReason: 'max_tokens' },
  });
});

test('tagged reasoning goes back in the chat dialect, but not unsigned to Anthropic', async () => {
  const next = (dialect) => replayed(FRAMES[dialect](['<think>Hm.</think>'], [['Read', A]]), { dialect });
  expect((await next('chat')).body.messages[1].reasoning_content).toBe('Hm.');
  expect((await next('anthropic')).raw).not.toContain('Hm.');
});
