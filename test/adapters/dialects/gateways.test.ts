// What holds in every dialect.
import { describe, expect, test } from '@jest/globals';
import { http, HttpResponse } from 'msw';
import { anthropic, chat, gemini, REPLIES, responses } from './frames.js';
import {
  ask,
  assistant,
  DIALECTS,
  gateways,
  IMAGE,
  modelCall,
  nextTurn,
  PDF,
  replayed,
  sent,
  server,
  status,
  TASK,
  text,
  tool,
  toolResult,
  toolUse,
  user,
  wireText,
} from './harness.js';

const afterRead = (content) => [TASK, assistant([toolUse('t1')]), user([toolResult('t1', content)])];
const neverEnding = (start) => () =>
  new HttpResponse(new ReadableStream({ start: (body) => body.enqueue(Buffer.from(start)) }));

describe.each(DIALECTS)('%s', (dialect) => {
  const wire = async (request, more = {}) => (await sent({ dialect, request, ...more })).raw;
  const reply = REPLIES[dialect];

  test("nothing about the user or the client's own effort goes to the gateway", async () => {
    const { raw, headers } = await sent({
      dialect,
      request: {
        safeguards: [{ classifier_context: 'PRIVATE' }],
        metadata: { user_id: 'PRIVATE' },
        mcp_servers: [{ authorization_token: 'PRIVATE' }],
        system: 'x-anthropic-billing-header: PRIVATE\nBe brief.',
        output_config: { effort: 'high' },
      },
      call: { conversation: 'PRIVATE' },
      baseUrl: 'https://opencode.ai/zen/v1',
    });
    expect(raw + JSON.stringify(headers)).not.toMatch(/PRIVATE|high/i);
    expect(raw).toContain('Be brief.');
    expect(headers['x-opencode-session']).toMatch(/^[0-9a-f]{32}$/);
  });

  test('sealed state goes back to its issuer, and to no other model or gateway', async () => {
    const frames = reply([], ['{}']);
    expect((await replayed(frames, { dialect })).raw).toContain('"SEALED"');
    const others = [
      { dialect, modelId: 'other' },
      { dialect, baseUrl: 'http://127.0.0.1:8/v1' },
      ...DIALECTS.filter((other) => other !== dialect).map((other) => ({ dialect: other })),
    ];
    for (const other of others)
      expect((await replayed(frames, { dialect }, other)).raw).not.toMatch(/SEALED|Hm\.|sonata:/);
  });

  test('foreign thinking, and a turn that held nothing else, leave no trace', async () => {
    const foreign = [
      { type: 'thinking', thinking: '', signature: 'sonata-keep-alive' },
      { type: 'redacted_thinking', data: 'x' },
      text(''),
    ];
    expect(await wire({ messages: [TASK, assistant(foreign), user('More.')] })).toBe(
      await wire({ messages: [user([text(TASK.content), text('More.')])] }),
    );
  });

  test('ids that a gateway repeats become distinct and valid, and stay distinct on the way back', async () => {
    const [first, second] = [
      await ask(reply([], ['{}', '{"a":1}']), { dialect }),
      await ask(reply([], ['{}']), { dialect }),
    ];
    const ids = [...first.calls, ...second.calls].map(({ id }) => id);
    expect(new Set(ids.filter((id) => /^[\w-]+$/.test(id))).size).toBe(3);
    const raw = await wire({ messages: nextTurn(second.content, nextTurn(first.content)) });
    expect(raw.match(/"call_0"/g)).toHaveLength(2);
  });

  test('a long or odd tool name is shortened everywhere, and restored in the reply', async () => {
    const name = `mcp__docs.site__${'search_'.repeat(12)}`;
    const request = {
      tools: [tool(name)],
      tool_choice: { type: 'tool', name },
      messages: [TASK, assistant([toolUse('t1', name)]), user([toolResult('t1')])],
    };
    const names = (await wire(request)).match(/mcp__[^"]+/g);
    expect(names.length).toBeGreaterThanOrEqual(3);
    expect([...new Set(names)]).toEqual([expect.stringMatching(/^[\w-]{64}$/)]);
    expect((await ask(reply([], ['{}'], names[0]), { dialect, request })).calls[0].name).toBe(name);
  });

  test('tool search becomes plain tools and text', async () => {
    const tools = ['DeferredToolPlaceholder', 'WebFetch'].map((name) => ({ ...tool(name), defer_loading: true }));
    const removal = {
      role: 'system',
      content: [{ type: 'tool_removal', tool: { type: 'tool_reference', name: 'Old' } }],
    };
    const raw = await wire({
      tools,
      messages: [...afterRead([{ type: 'tool_reference', tool_name: 'WebFetch' }]), removal],
    });
    expect(raw).not.toMatch(/defer_loading|Placeholder|tool_reference|"system"/);
    expect(raw).toMatch(/"name":"WebFetch".*WebFetch is now loaded.*Old is no longer available/);
  });

  test('a pattern with a Unicode escape is dropped, but a property named "pattern" is not', async () => {
    const raw = await wire({
      tools: [
        tool('Grep', { pattern: { type: 'string', pattern: '^\\p{L}+$' }, glob: { anyOf: [{ pattern: '^a' }] } }),
      ],
    });
    expect(raw).toContain('{"pattern":{"type":"string"},"glob":{"anyOf":[{"pattern":"^a"}]}}');
  });

  test('no tool choice goes without tools', async () => {
    expect(await wire({ tools: [], tool_choice: { type: 'any' } })).not.toMatch(/tool/i);
  });

  test('images and PDFs arrive, or a note does when the model cannot read them', async () => {
    const request = { messages: afterRead([IMAGE, PDF]) };
    expect(await wire(request)).toMatch(/UE5H.*UERG/);
    const textOnly = await wire(request, { facts: { seesImages: false, readsPdfs: false } });
    expect(textOnly).toMatch(/An image was left out.*A PDF was left out/);
    expect(textOnly).not.toMatch(/UE5H|UERG/);
  });

  test('a text document is its text', async () => {
    const document = {
      type: 'document',
      title: 'Notes',
      source: { type: 'text', media_type: 'text/plain', data: 'Remember.' },
    };
    expect(await wire({ messages: [user([document])] }, { facts: { readsPdfs: false } })).toMatch(/Notes.*Remember\./);
  });

  test('lone surrogates are replaced', async () => {
    const half = 'cut \ud83d';
    const messages = [
      user(half),
      assistant([text(half), toolUse('t1', 'Read', { path: half })]),
      user([toolResult('t1', half)]),
    ];
    const raw = await wire({
      system: half,
      tools: [{ ...tool('Read', { path: { description: half } }), description: half }],
      messages,
    });
    expect(raw.match(/cut \ufffd/g)).toHaveLength(7);
  });

  test('a call without a result gets one, and a nameless call or a stray result becomes text', async () => {
    const raw = await wire({
      messages: [TASK, assistant([toolUse('t1'), toolUse('nameless', '')]), user([toolResult('nameless', 'stray')])],
    });
    expect(raw).toMatch(/named no tool.*interrupted.*earlier call.*stray/);
    expect(raw).not.toContain('nameless');
  });

  test('the schema of a structured reply reaches the model', async () => {
    const format = { type: 'json_schema', schema: { type: 'object', required: ['title'] } };
    expect(await wire({ output_config: { format } })).toMatch(/chema":{"type":"object","required":\["title"\]}/);
  });

  test.each([
    ['[1]'],
    ['"text"'],
    ['7'],
    [`${'{"a":'.repeat(5000)}1${'}'.repeat(5000)}`],
    [`{"a":"${'x'.repeat(4_000_000)}"}`],
  ])('arguments that are no object, or beyond a bound, fail the whole reply (%#)', async (args) => {
    const { failure, calls } = await ask(reply([], ['{}', args]), { dialect });
    expect([failure.kind, calls]).toEqual(['malformed', []]);
  });

  test('a call without a name is malformed', async () => {
    expect((await ask(reply([], ['{}'], ''), { dialect })).failure.kind).toBe('malformed');
  });

  test("Read's blank `pages` is left out", async () => {
    expect((await ask(reply([], ['{"path":"","pages":""}']), { dialect })).inputs).toEqual([{ path: '' }]);
  });

  test('an event that is not JSON is malformed', async () => {
    expect((await ask(['data: {"cut\n\n', ...reply(['Hi'], [])], { dialect })).failure.kind).toBe('malformed');
  });

  test('a JSON body that is no reply is a failure, in its own words if it has any', async () => {
    expect((await ask(status(200, {}), { dialect })).failure.kind).toBe('malformed');
    expect((await ask(status(200, { code: 500, msg: 'broken' }), { dialect })).failure).toMatchObject({
      kind: 'server-error',
      message: 'broken',
    });
  });
});

test.each([
  [
    'chat',
    {
      choices: [{ message: { content: 'Hi', tool_calls: [{ function: { name: 'Read', arguments: '{"a":1}' } }] } }],
      usage: { prompt_tokens: 5, completion_tokens: 2 },
    },
  ],
  [
    'anthropic',
    {
      content: [text('Hi'), toolUse('t1', 'Read', { a: 1 })],
      stop_reason: 'tool_use',
      usage: { input_tokens: 5, output_tokens: 2 },
    },
  ],
  [
    'responses',
    {
      status: 'completed',
      output: [responses.text('Hi'), responses.call('c', 'Read', '{"a":1}')],
      usage: { input_tokens: 5, output_tokens: 2 },
    },
  ],
  [
    'gemini',
    [
      gemini.parts([{ text: 'Hi' }]),
      gemini.end([gemini.call('Read', { a: 1 })], 'STOP', { promptTokenCount: 5, candidatesTokenCount: 2 }),
    ],
  ],
])('%s: one JSON body serves as well as a stream', async (dialect, body) => {
  const { said, inputs, success } = await ask(status(200, body), { dialect });
  expect([said, inputs, success]).toMatchObject([
    'Hi',
    [{ a: 1 }],
    { stopReason: 'tool_use', usage: { input: 5, output: 2 } },
  ]);
});

describe.each(['{"pa', ''])('a call that the output limit cut at %j is left out', (half) => {
  const incomplete = responses.end({ incomplete_details: { reason: 'max_output_tokens' } }, 'incomplete');
  test.each([
    ['chat', [chat.call(0, 'a', 'Read', '{}'), chat.call(1, 'b', 'Read', half), ...chat.end('length')]],
    [
      'anthropic',
      [
        ...anthropic.call(0, 'a', 'Read', '{}'),
        ...anthropic.call(1, 'b', 'Read', half),
        ...anthropic.end('max_tokens'),
      ],
    ],
    [
      'responses',
      [...responses.items([responses.call('a', 'Read', '{}'), responses.call('b', 'Read', half)]), incomplete],
    ],
  ])('%s', async (dialect, frames) => {
    const { inputs, success } = await ask(frames, { dialect });
    expect([inputs, success.stopReason]).toEqual([[{}], 'max_tokens']);
  });
});

test.each([
  ['chat', [chat.delta({ role: 'assistant', content: '', tool_calls: [] }), chat.call(0, '', '', ''), { choices: [] }]],
  ['anthropic', [anthropic.start(), { type: 'ping' }]],
  [
    'responses',
    [{ type: 'response.in_progress' }, { type: 'keepalive' }, { type: 'response.output_text.delta', delta: '' }],
  ],
  ['gemini', [gemini.parts([{ text: '' }]), { usageMetadata: { promptTokenCount: 1 } }]],
])('%s: pings, comments and empty deltas are no progress', async (dialect, frames) => {
  const { events, failure } = await ask([': waiting\n\n', ...frames], { dialect });
  expect([events, failure.kind, failure.usage]).toEqual([[], 'cut', undefined]);
});

test.each(['chat', 'anthropic', 'responses'])(
  '%s: the last event ends the call, though the connection stays open',
  async (dialect) => {
    const { success } = await ask(neverEnding(wireText(REPLIES[dialect](['Hi'], []))), { dialect });
    expect(success.stopReason).toBe('end_turn');
  },
);

test('an abort ends the call as a cut', async () => {
  server.resetHandlers(http.all('*', neverEnding(wireText([chat.text('Hi')]))));
  const controller = new AbortController();
  const outcome = await gateways.call(modelCall({ call: { signal: controller.signal } }), () => controller.abort());
  expect(outcome.left.kind).toBe('cut');
});

test.each([
  ['an event', () => [`data: ${'x'.repeat(16_000_001)}`]],
  ['the reply', () => Array.from({ length: 17 }, () => chat.text('x'.repeat(1_000_000)))],
])('%s is bounded', async (what, frames) => {
  expect((await ask(frames())).failure).toMatchObject({
    kind: 'malformed',
    message: `${what} is larger than 16000000 characters`,
  });
});
