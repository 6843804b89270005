import { describe, expect, test } from '@jest/globals';
import { chat } from './frames.js';
import {
  ask,
  assistant,
  IMAGE,
  nextTurn,
  PDF,
  replayed,
  sent,
  TASK,
  text,
  tool,
  toolResult,
  toolUse,
  user,
} from './harness.js';

const [A, B] = ['{"path":"a"}', '{"path":"b"}'];
const { call } = chat;
const READS = [call(0, 'c1', 'Read', A), ...chat.end('tool_calls')];
const AFTER_READ = [TASK, assistant([toolUse('toolu_1')]), user([toolResult('toolu_1'), text('Go on.')])];
const KIMI = { baseUrl: 'https://api.moonshot.ai/v1', modelId: 'kimi-k3' };
const replyIn = ({ body }) => body.messages.find(({ role }) => role === 'assistant');

describe('requests', () => {
  test('a conversation is translated whole, with results in the order of their calls and media after them', async () => {
    const messages = [
      TASK,
      assistant([text('Reading.'), toolUse('a'), toolUse('b')]),
      user([{ ...toolResult('b', 'no such file'), is_error: true }, toolResult('a', [IMAGE, PDF])]),
      { role: 'system', content: 'The date changed.' },
    ];
    const request = {
      messages,
      system: [{ ...text('Be brief.'), cache_control: { type: 'ephemeral' } }],
      temperature: 0,
      stop_sequences: [...'abcde'],
      tool_choice: { type: 'any', disable_parallel_tool_use: true },
    };
    const { url, headers, body } = await sent({ apiKey: 'key', request });
    const read = (id) => ({ id, type: 'function', function: { name: 'Read', arguments: '{"path":"a.ts"}' } });
    expect([url, headers.authorization]).toEqual(['http://127.0.0.1:9/v1/chat/completions', 'Bearer key']);
    expect(body).toEqual({
      model: 'model',
      tools: [
        { type: 'function', function: { name: 'Read', description: 'A tool.', parameters: tool('Read').input_schema } },
      ],
      messages: [
        { role: 'system', content: 'Be brief.' },
        TASK,
        { role: 'assistant', content: 'Reading.', tool_calls: [read('a'), read('b')] },
        { role: 'tool', tool_call_id: 'a', content: 'The result is attached.' },
        { role: 'tool', tool_call_id: 'b', content: 'Error: no such file' },
        user([
          text('Attached to the result of Read (a):'),
          { type: 'image_url', image_url: { url: 'data:image/png;base64,UE5H' } },
          { type: 'file', file: { filename: 'document.pdf', file_data: 'data:application/pdf;base64,UERG' } },
          text('The date changed.'),
        ]),
      ],
      tool_choice: 'required',
      parallel_tool_calls: false,
      max_tokens: 32_000,
      temperature: 0,
      stop: [...'abcd'],
      stream: true,
      stream_options: { include_usage: true },
    });
  });

  test("OpenAI's reasoning models get their cap field, a cache key for the conversation and no sampling", async () => {
    const target = {
      baseUrl: 'https://api.openai.com/v1',
      provider: 'openai',
      modelId: 'gpt-5.6',
      request: { temperature: 0 },
    };
    const { body } = await sent(target);
    expect([body.max_completion_tokens, body.max_tokens, body.temperature]).toEqual([32_000, undefined, undefined]);
    expect((await sent(target)).body.prompt_cache_key).toBe(body.prompt_cache_key);
    expect((await sent({ ...target, call: { conversation: 'other' } })).body.prompt_cache_key).not.toBe(
      body.prompt_cache_key,
    );
  });

  test('Mistral gets nine-character ids, no user after a tool, a user last and no stream options', async () => {
    const { body } = await sent({ provider: 'mistral', request: { messages: [...AFTER_READ, assistant('So')] } });
    expect(body.messages.map(({ role }) => role).join(' ')).toBe('user assistant tool assistant user assistant user');
    expect(body.messages[1].tool_calls[0].id).toMatch(/^[a-z0-9]{9}$/);
    expect(body.messages[2].tool_call_id).toBe(body.messages[1].tool_calls[0].id);
    expect(body.stream_options).toBeUndefined();
  });

  test('Kimi gets its own ids back, and ids of that form for other calls', async () => {
    const { content } = await ask([call(0, 'functions.Read:7', 'Read', A), ...chat.end()], KIMI);
    const { body } = await sent({ ...KIMI, request: { messages: nextTurn(content, AFTER_READ) } });
    expect(body.messages.flatMap(({ tool_call_id }) => tool_call_id ?? [])).toEqual([
      'functions.Read:0',
      'functions.Read:7',
    ]);
  });

  test('Kimi gets schemas in its own flavour, and no temperature', async () => {
    const properties = {
      pair: { type: 'array', items: [{ type: 'string' }] },
      id: { type: 'string', anyOf: [{ minLength: 1 }] },
    };
    const { body } = await sent({ ...KIMI, request: { tools: [tool('Read', properties)], temperature: 0 } });
    expect(body.tools[0].function.parameters.properties).toEqual({
      pair: { type: 'array', prefixItems: [{ type: 'string' }] },
      id: { anyOf: [{ type: 'string', minLength: 1 }] },
    });
    expect(body.temperature).toBeUndefined();
  });

  test('DeepSeek is forced to call a tool only when it does not think, and gets a schema in words', async () => {
    const request = {
      tool_choice: { type: 'any' },
      output_config: { format: { type: 'json_schema', schema: { required: ['a'] } } },
    };
    const { body } = await sent({ provider: 'deepseek', request });
    expect([body.tool_choice, body.response_format]).toEqual([undefined, { type: 'json_object' }]);
    expect(body.messages[0].content).toContain('{"required":["a"]}');
    expect((await sent({ provider: 'deepseek', level: 'none', request })).body.tool_choice).toBe('required');
  });

  test("on OpenRouter, only models that need them get cache markers: at the prompt, the last request's end and this one's", async () => {
    const target = { provider: 'openrouter', request: { system: 'Be brief.', messages: AFTER_READ } };
    const { body, headers } = await sent({ ...target, modelId: 'anthropic/claude-sonnet-5' });
    expect(body.messages.map(({ content }) => Boolean(content?.[0].cache_control))).toEqual([
      true,
      true,
      false,
      false,
      true,
    ]);
    expect(headers['x-session-id']).toHaveLength(32);
    expect((await sent({ ...target, modelId: 'openai/gpt-5.6' })).raw).not.toContain('cache_control');
  });
});

describe('reasoning', () => {
  test.each([
    [{}, { reasoning_content: 'Hm.', reasoning: 'Hm.' }, { reasoning_content: 'Hm.' }],
    [{}, { reasoning: 'Hm.' }, { reasoning: 'Hm.' }],
    [{ provider: 'groq', modelId: 'deepseek-r1' }, { reasoning_content: 'Hm.' }, { reasoning: 'Hm.' }],
    [{ provider: 'deepseek' }, {}, { reasoning_content: '' }],
    [KIMI, {}, { reasoning_content: '' }],
    [{ modelId: 'kimi-k3' }, { reasoning: 'Hm.' }, { reasoning: 'Hm.', reasoning_content: 'Hm.' }],
    [{ facts: { reasoningField: 'reasoning_content' } }, {}, { reasoning_content: '' }],
    [
      { provider: 'mistral' },
      { content: [{ type: 'thinking', thinking: [text('Hm.')] }] },
      { content: [{ type: 'thinking', thinking: [text('Hm.')] }] },
    ],
  ])('%j sends %j and gets back %j', async (target, delta, fields) => {
    const message = replyIn(await replayed([chat.delta(delta), ...READS], target));
    expect(message).toEqual({ role: 'assistant', content: null, tool_calls: [expect.anything()], ...fields });
  });

  test("OpenRouter's details go back joined, with their call's own id, and without unsigned Claude text", async () => {
    const piece = (detail) => chat.delta({ reasoning_details: [detail] });
    const claude = { type: 'reasoning.text', format: 'anthropic-claude-v1' };
    const sealed = { type: 'reasoning.encrypted', data: 'é=', id: 'c1', index: 0 };
    const frames = [
      piece({ ...claude, index: 0, text: 'One ', signature: '' }),
      piece({ ...claude, index: 0, text: 'two.' }),
      chat.text('Reading.'),
      piece({ ...claude, index: 0, signature: 'sig' }),
      piece({ ...claude, index: 1, text: 'Unsigned.' }),
      piece(sealed),
      piece(sealed),
      ...READS,
    ];
    const message = replyIn(await replayed(frames, { provider: 'openrouter' }));
    expect(message.reasoning_details).toEqual([
      { ...claude, index: 0, text: 'One two.', signature: 'sig' },
      sealed,
      sealed,
    ]);
    expect(message.tool_calls[0].id).toBe('c1');
  });

  test("Google's chat endpoint gets each signature back on its call, and a placeholder on a foreign one", async () => {
    const google = { baseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai', modelId: 'gemini-3-flash' };
    const extra_content = { google: { thought_signature: 'sig' } };
    const frames = [
      chat.delta({ tool_calls: [{ id: 'a', function: { name: 'Read', arguments: A }, extra_content }] }),
      call(0, 'b', 'Read', B),
      ...chat.end(),
    ];
    const extras = async (from) =>
      replyIn(await replayed(frames, from, google)).tool_calls.map(
        (each) => each.extra_content?.google.thought_signature,
      );
    expect(await extras(google)).toEqual(['sig', undefined]);
    expect(await extras({})).toEqual(['skip_thought_signature_validator', undefined]);
  });
});

describe('calls', () => {
  const more = (index, args, id = undefined, name = undefined) => call(index, id, name, args);
  test.each([
    [
      'fragments interleave',
      [
        call(0, 'a', 'Read'),
        call(1, 'b', 'Read'),
        more(0, '{"path":'),
        more(1, '{"path":'),
        more(0, '"a"}'),
        more(1, '"b"}'),
      ],
      [A, B],
    ],
    ['text comes between fragments', [call(0, 'a', 'Read', '{"path":'), chat.text('Reading.'), more(0, '"a"}')], [A]],
    ['the index is always 0', [call(0, 'a', 'Read', A), call(0, 'b', 'Read'), more(0, B)], [A, B]],
    [
      'the index is missing',
      [call(undefined, 'a', 'Read', A), call(undefined, 'b', 'Read'), more(undefined, B)],
      [A, B],
    ],
    ['the index is sparse', [call(3, 'a', 'Read'), more(4, A)], [A]],
    ['a second object has no id', [call(0, 'a', 'Read', A), more(0, B)], [A, B]],
    [
      'ids are blank and the name repeats as ""',
      [call(0, '', 'Read'), more(0, A, '', ''), call(1, '', 'Read', B)],
      [A, B],
    ],
    ['every fragment repeats the id and name', [call(0, 'a', 'Read', '{"path":'), call(0, 'a', 'Read', '"a"}')], [A]],
    ['every fragment has a fresh id', [call(0, 'a', 'Read', '{"path":'), more(0, '"a"}', 'b')], [A]],
    ['the call opens with {}', [call(0, 'a', 'Read', '{}'), more(0, '{"path":'), more(0, '"a"}')], [A]],
    ['the call is repeated whole', [call(0, 'a', 'Read', A), call(0, 'a', 'Read', A)], [A]],
    ['braces meet inside a string', [call(0, 'a', 'Read', '{"path":"}'), more(0, '{"}')], ['{"path":"}{"}']],
    ['the arguments stay empty', [call(0, 'a', 'Read')], ['{}']],
    ['the arguments are an object', [call(0, 'a', 'Read', JSON.parse(A))], [A]],
    ['the older function_call is used', [chat.delta({ function_call: { name: 'Read', arguments: A } })], [A]],
  ])('are whole when %s', async (_, frames, expected) => {
    const { inputs, success } = await ask([...frames, ...chat.end('stop')]);
    expect([inputs, success.stopReason]).toEqual([expected.map((json) => JSON.parse(json)), 'tool_use']);
  });
});

describe('calls written as text', () => {
  const tools = [tool('Read', { path: { type: 'string' }, limit: { type: 'integer' } })];
  const says = (reply, request = {}) =>
    ask([...(reply.match(/.{1,5}/gs) ?? []).map(chat.text), ...chat.end()], { request: { tools, ...request } });
  const HERMES = '<tool_call>\n{"name":"Read","arguments":{"path":"12","limit":5}}\n</tool_call>';

  test.each([
    HERMES,
    '<tool_call>\n<function=Read>\n<parameter=path>\n12\n</parameter>\n<parameter=limit>\n5\n</parameter>\n</function>\n</tool_call>',
    '<tool_call>Read\n<arg_key>path</arg_key>\n<arg_value>12</arg_value><arg_key>limit</arg_key><arg_value>5</arg_value></tool_call>',
    '<minimax:tool_call><invoke name="Read"><parameter name="path">12</parameter><parameter name="limit">5</parameter></invoke></minimax:tool_call>',
    '<｜DSML｜function_calls><｜DSML｜invoke name="Read"><｜DSML｜parameter name="path" string="true">12</｜DSML｜parameter><｜DSML｜parameter name="limit" string="false">5</｜DSML｜parameter></｜DSML｜invoke></｜DSML｜function_calls>',
    '<|tool_calls_section_begin|><|tool_call_begin|>functions.Read:0<|tool_call_argument_begin|>{"path":"12","limit":5}<|tool_call_end|><|tool_calls_section_end|>',
  ])('at the end of a reply are calls: %j', async (markup) => {
    const { said, inputs, success } = await says(`If a < b, read.${markup}\n${markup}\n`);
    expect([said, inputs, success.stopReason]).toEqual([
      'If a < b, read.',
      Array(2).fill({ path: '12', limit: 5 }),
      'tool_use',
    ]);
  });

  test.each([
    `It is:\n\`\`\`\n${HERMES}\n\`\`\``,
    `${HERMES} is the format.`,
    HERMES.replace('Read', 'Other'),
    'It ends in <tool_',
    'Wrap it in <tool_call>…</tool_call>',
  ])('stay text when they are only quoted: %j', async (reply) =>
    expect((await says(reply)).content).toEqual([text(reply)]),
  );

  test('stay text when the client allows no calls', async () => {
    expect((await says(HERMES, { tool_choice: { type: 'none' } })).content).toEqual([text(HERMES)]);
  });

  test('are malformed when they cannot be read', async () => {
    expect((await says(HERMES.replace('5}', ''))).failure.kind).toBe('malformed');
  });
});

describe('endings', () => {
  test.each([
    [[chat.delta({}, 'model_length')], 'max_tokens'],
    [[chat.delta({}, 'length'), chat.delta({}, 'stop')], 'max_tokens'],
    [[chat.delta({}, 'content_filter')], 'refusal'],
    [[chat.delta({}, 'insufficient_system_resource')], 'server-error'],
    [[chat.delta({}, 'network_error')], 'server-error'],
    [[chat.delta({}, 'tool_calls')], 'malformed'],
    [[{ choices: [{ finish_reason: 'stop', native_finish_reason: 'MALFORMED_RESPONSE' }] }], 'malformed'],
    [[{ choices: [{ finish_reason: 'error', error: { code: 429, message: 'slow down' } }] }], 'rate-limit'],
    [[chat.text(7), ...chat.end()], 'malformed'],
    [['data: [DONE]\n\n'], 'cut'],
  ])('%j is %s', async (frames, expected) => {
    const { success, failure } = await ask([chat.text('Hi'), ...frames]);
    expect(success?.stopReason ?? failure.kind).toBe(expected);
  });
});

describe('usage', () => {
  const counts = { prompt_tokens: 100, completion_tokens: 10 };
  const cached = { input: 40, cacheRead: 60, cacheWrite: 0, output: 10, reasoning: 0 };
  test.each([
    [
      {
        usage: {
          ...counts,
          prompt_tokens_details: { cached_tokens: 60, cache_write_tokens: 30 },
          completion_tokens_details: { reasoning_tokens: 4 },
        },
      },
      { input: 10, cacheRead: 60, cacheWrite: 30, output: 10, reasoning: 4 },
    ],
    [{ usage: { ...counts, prompt_cache_hit_tokens: 60 } }, cached],
    [{ choices: [{ usage: { ...counts, cached_tokens: 60 } }] }, cached],
    [{ x_groq: { usage: { ...counts, num_cached_tokens: 60 } } }, cached],
    [
      { usage: { ...counts, total_tokens: 150 } },
      { input: 100, cacheRead: 0, cacheWrite: 0, output: 50, reasoning: 40 },
    ],
    [{ usage: { prompt_tokens: -1, completion_tokens: '10' } }, undefined],
    [{ usage: { prompt_tokens: 0, completion_tokens: 0 } }, undefined],
  ])('%j is %j', async (frame, usage) => {
    expect((await ask([chat.delta({ content: 'Hi' }, 'stop'), frame])).success.usage).toEqual(usage);
  });

  test.each([
    ['openrouter', { cost: 0.5, cost_details: { upstream_inference_cost: 0.5 } }, 0.5],
    ['openrouter', { cost: 0.25, is_byok: true, cost_details: { upstream_inference_cost: 5 } }, 5.25],
    ['openrouter', { cost: 0.25, is_byok: true }, undefined],
    [undefined, { cost: 0.5 }, 0.5],
    [undefined, { cost: { total: 3 } }, undefined],
  ])('the cost from %s of %j is %s', async (provider, cost, usd) => {
    expect(
      (await ask([chat.text('Hi'), ...chat.end('stop', { ...counts, ...cost })], { provider })).success.reportedUsd,
    ).toBe(usd);
  });

  test('a reply that proves malformed is still counted', async () => {
    expect((await ask([call(0, 'a', 'Read', '{'), ...chat.end()])).failure.usage).toMatchObject({
      input: 100,
      output: 10,
    });
  });
});
