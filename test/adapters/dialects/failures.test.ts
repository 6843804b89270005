import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { HttpResponse } from 'msw';
import { REPLIES } from './frames.js';
import { ask, clock, nextTurn, sent, status } from './harness.js';
import { runs } from '../../support/runs.js';

const error = (message, more = {}) => ({ error: { message, ...more } });
const refused = async (code, body, options = {}, headers = {}) =>
  (await ask(status(code, body, headers), options)).failure;
const GROQ_413 =
  'Request too large for model `m` on tokens per minute (TPM): Limit 8000, Requested 34000, please reduce your message size';

describe('kinds', () => {
  test.each([
    [400, error('no'), 'bad-request', 'no'],
    [422, { object: 'error', message: { detail: [{ loc: ['body', 'x'], msg: 'Bad' }] } }, 'bad-request', 'body.x: Bad'],
    [400, [error('API key not valid.', { details: [{ reason: 'API_KEY_INVALID' }] })], 'bad-key', 'API key not valid.'],
    [401, { detail: 'Who?' }, 'bad-key', 'Who?'],
    [403, error('This model requires moderation'), 'bad-request', 'This model requires moderation'],
    [402, { error: 'Pay' }, 'no-credit', 'Pay'],
    [400, error('Your credit balance is too low'), 'no-credit', 'Your credit balance is too low'],
    [404, '', 'not-found', 'check base_url, which most often ends in /v1: HTTP 404 without a message'],
    [413, error(GROQ_413), 'rate-limit', GROQ_413],
    [429, error('maximum context length per minute'), 'rate-limit', 'maximum context length per minute'],
    [429, error('Used up', { code: 'insufficient_quota' }), 'quota', 'Used up'],
    [429, error('Used up', { type: 'GoUsageLimitError' }), 'quota', 'Used up'],
    [
      400,
      error('Provider returned error', { metadata: { raw: JSON.stringify(error('Prompt too long')) } }),
      'overflow',
      'Provider returned error: Prompt too long',
    ],
    [
      502,
      '<html><head><title>Bad gateway</title></head><body>…</body></html>',
      'server-error',
      'an HTML page, "Bad gateway"',
    ],
    [
      200,
      '<!doctype html><title>Home</title>',
      'not-found',
      `the reply is not a model's (check base_url): an HTML page, "Home"`,
    ],
    [400, '<!doctype html><style>p{}</style><p>Not in <b>Peru</b></p>', 'bad-request', 'an HTML page: Not in Peru'],
    [400, '<title>Error</title><pre>Team is archived</pre>', 'bad-request', 'an HTML page, "Error": Team is archived'],
    [400, `<title>Shop</title>${'<p>Buy now</p>'.repeat(500)}`, 'bad-request', 'an HTML page, "Shop"'],
    [400, { error: 'denied', error_description: 'Team is archived' }, 'bad-request', 'denied: Team is archived'],
    [400, { ok: false, why: 'Team is archived' }, 'bad-request', '{"ok":false,"why":"Team is archived"}'],
    [400, { error: { message: '' } }, 'bad-request', 'HTTP 400 without a message'],
    [200, error('Slow down', { code: 429 }), 'rate-limit', 'Slow down'],
    [500, 'one\ntwo\u001b[31m', 'server-error', 'one two [31m'],
  ])('%i with %j is %s', async (code, body, kind, message) => {
    expect(await refused(code, body)).toMatchObject({ kind, message, status: code });
  });

  test('a body that is too deep to quote keeps its status', async () => {
    const body = `{"why":${'['.repeat(10_000)}"Deep"${']'.repeat(10_000)}}`;
    expect(await refused(400, body)).toMatchObject({ kind: 'bad-request', message: 'HTTP 400 without a message' });
  });

  test.each([
    [403, 'This model is not available in your region.', 'not-found'],
    [401, "key not allowed to access model. This key can only access models=['a']", 'not-found'],
    [404, 'No endpoints found that support image input', 'bad-request'],
    [400, "Invalid schema for function 'mcp__github__get_rate_limit'", 'bad-request'],
    [400, "[{'type': 'string_type', 'loc': ('body',), 'input': 'throw Error(\"invalid api key\")'}]", 'bad-request'],
  ])('%i with %j blames no key, and is %s', async (code, message, kind) => {
    expect(await refused(code, error(message))).toMatchObject({ kind, message });
  });

  test('a redirect is not followed, and says what to fix', async () => {
    const failure = await refused(307, '', {}, { location: 'http://127.0.0.1:8/v1?token=1' });
    expect([failure.kind, failure.message]).toEqual([
      'not-found',
      expect.stringMatching(/to http:\/\/127.0.0.1:8\/v1, .*base_url/),
    ]);
  });

  test('a failed connection is unreachable, and has no status', async () => {
    expect((await ask(() => HttpResponse.error())).failure).toEqual({
      kind: 'unreachable',
      message: expect.stringContaining('127.0.0.1:9'),
    });
  });

  test('an error body that does not end is cut short', async () => {
    const body = new ReadableStream({ start: (stream) => stream.enqueue(Buffer.alloc(100_000, 'long ')) });
    expect((await ask(() => new HttpResponse(body, { status: 500 }))).failure.message).toHaveLength(600);
  });
});

test('no message holds the key, whole, cut short or masked', () =>
  fc.assert(
    fc.asyncProperty(fc.stringMatching(/^[A-Z0-9]{32}$/), fc.integer({ min: 0, max: 620 }), async (secret, padding) => {
      const apiKey = `sk-${secret}`;
      const echoes = `${apiKey}, key=${apiKey.slice(0, 14)} (${apiKey.slice(0, 7)}****${apiKey.slice(-4)}) ****${apiKey.slice(-4)}. ${apiKey.slice(0, 7)}...`;
      const { message } = await refused(401, error(`${'-'.repeat(padding)} refused ${echoes}`), { apiKey });
      expect(message).not.toMatch(/[A-Z0-9]/);
    }),
    { numRuns: runs(30) },
  ));

test.each([
  ['prompt is too long: 210000 tokens > 200000 maximum', 210_000, 200_000],
  [
    "This model's maximum context length is 131,072 tokens. However, your messages resulted in 140,000 tokens.",
    140_000,
    131_072,
  ],
  [
    'maximum context length is 1000 tokens. However, you requested 34000 tokens (2000 in the messages, 32000 in the completion).',
    2000,
    1000,
  ],
  [
    'maximum context length is 1000 tokens. However, you requested 32900 tokens (900 in the messages, 32000 in the completion).',
    32_900,
    1000,
  ],
  [
    'Prompt contains 140000 tokens and 0 draft tokens, too large for model with 131072 maximum context length',
    140_000,
    131_072,
  ],
  ['Your request exceeded model token limit: 262144 (requested: 300000)', 300_000, 262_144],
  ['The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).', 1_200_000, 1_048_576],
  ['prompt token count of 140000 exceeds the limit of 128000', 140_000, 128_000],
  ["This model's maximum prompt length is 131072 but the request contains 140000 tokens.", 140_000, 131_072],
  ['Your input exceeds the context window of this model.', undefined, undefined],
  ['Please reduce the length of the messages or completion.', undefined, undefined],
  ['invalid params, context window exceeds limit (2013)', undefined, undefined],
  ['Prompt exceeds max length', undefined, undefined],
  ['The number of tokens to keep from the initial prompt is greater than the context length', undefined, undefined],
  [
    '`inputs` tokens + `max_new_tokens` must be <= 8193. Given: 9000 `inputs` tokens and 32000 `max_new_tokens`',
    9000,
    8193,
  ],
  [
    '`inputs` tokens + `max_new_tokens` must be <= 8193. Given: 8000 `inputs` tokens and 32000 `max_new_tokens`',
    40_000,
    8193,
  ],
  ['Range of input length should be [1, 129024]', 129_025, 129_024],
])('%j is an overflow of %s over %s', async (message, tokens, limit) => {
  const { kind, overflow, repair } = await refused(400, error(message));
  expect([kind, overflow?.tokens, overflow?.limit, repair]).toEqual(['overflow', tokens, limit, undefined]);
});

test.each([
  [{ 'retry-after-ms': '250', 'retry-after': '1' }, error('x'), 250],
  [{ 'retry-after': '7' }, error('x'), 7000],
  [{ 'retry-after': new Date(clock.now() + 9000).toUTCString() }, error('x'), 9000],
  [{ 'retry-after': '-5' }, error('x'), undefined],
  [{ 'retry-after': 'soon' }, error('x'), undefined],
  [{}, error('x', { details: [{ retryDelay: '45.8s' }] }), 45_800],
  [{}, error('x', { type: 'usage_limit_reached', resets_at: clock.now() / 1000 + 3600 }), 3_600_000],
  [{}, error('Please try again in 1m4.77s. Need more?'), 64_770],
  [{}, error('Please try again in 120ms.'), 120],
])('%j with %j asks for a wait of %s ms', async (headers, body, waitMs) => {
  expect((await refused(429, body, {}, headers)).waitMs).toBe(waitMs);
});

describe('repairs', () => {
  const adaptive = { dialect: 'anthropic', request: { thinking: { type: 'adaptive' }, context_management: {} } };
  test.each([
    [
      {},
      "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
      { max_completion_tokens: 32_000, max_tokens: undefined },
    ],
    [{ modelId: 'gpt-5.6' }, 'Unrecognized request argument supplied: max_completion_tokens', { max_tokens: 32_000 }],
    [{}, 'Invalid max_tokens value, the valid range of max_tokens is [1, 8192]', { max_tokens: 8192 }],
    [{}, 'max_tokens is too large: 32000. This model supports at most 16384 completion tokens', { max_tokens: 16_384 }],
    [{}, '`max_tokens` must be less than or equal to `8192`', { max_tokens: 8192 }],
    [{ dialect: 'anthropic' }, 'max_tokens: 32000 > 8192, which is the maximum allowed', { max_tokens: 8192 }],
    [
      { dialect: 'responses' },
      'max_output_tokens of 32000 is not supported: at most 8192',
      { max_output_tokens: 8192 },
    ],
    [
      { dialect: 'gemini' },
      'maxOutputTokens value of 32000 but the supported range is from 1 (inclusive) to 8193 (exclusive)',
      { generationConfig: expect.objectContaining({ maxOutputTokens: 8192 }) },
    ],
    [
      { request: { temperature: 0 } },
      'Extra inputs are not permitted: stream_options, temperature',
      { stream_options: undefined, temperature: undefined },
    ],
    [
      { level: 'max' },
      "'reasoning_effort' does not support 'max'. Supported values are: 'low' and 'high'. param=None",
      { reasoning_effort: 'high' },
    ],
    [{ level: 'xhigh' }, 'Invalid reasoning_effort: xhigh', { reasoning_effort: 'high' }],
    [{ level: 'high' }, "Unsupported parameter: 'reasoning_effort'", { reasoning_effort: undefined }],
    [
      { level: 'none', provider: 'openrouter' },
      'Reasoning is mandatory for this endpoint and cannot be disabled.',
      { reasoning: { effort: 'minimal' } },
    ],
    [
      { dialect: 'responses', level: 'low' },
      'Your organization must be verified to use reasoning.summary',
      { reasoning: { effort: 'low' } },
    ],
    [
      adaptive,
      'adaptive thinking is not supported on this model',
      { thinking: undefined, context_management: undefined },
    ],
  ])('%j, told %j, next sends %j', async (options, message, fields) => {
    const { repair, repairHoldsOnce } = await refused(400, error(message), options);
    const { body } = await sent({ ...options, adjustments: repair });
    expect(Object.keys(fields).map((field) => body[field])).toEqual(Object.values(fields));
    expect(repairHoldsOnce).toBeUndefined();
  });

  test.each([
    [400, 'input length and `max_tokens` exceed context limit: 190000 + 32000 > 200000', 10_000],
    [
      400,
      'maximum context length is 128000 tokens. However, you requested about 140000 tokens (100000 of text input, 8000 of tool input, 32000 in the output).',
      20_000,
    ],
    [413, GROQ_413, 6000],
  ])('a cap lowered to the room that one prompt left holds once (%#)', async (code, message, maxOutputTokens) => {
    const failure = await refused(code, error(message), { adjustments: { capField: 'max_tokens' } });
    expect(failure).toMatchObject({ repair: { capField: 'max_tokens', maxOutputTokens }, repairHoldsOnce: true });
  });

  test('stale sealed reasoning is left out from then on, and later reasoning is not', async () => {
    const dialect = 'responses';
    const frames = REPLIES[dialect]([], ['{}']);
    const messages = nextTurn((await ask(frames, { dialect })).content);
    const { repair } = await refused(400, error('Not ours', { code: 'invalid_encrypted_content' }), {
      dialect,
      request: { messages },
    });
    const { content } = await ask(JSON.parse(JSON.stringify(frames).replaceAll('SEALED', 'FRESH')), { dialect });
    const { raw } = await sent({ dialect, adjustments: repair, request: { messages: nextTurn(content, messages) } });
    expect(raw.match(/SEALED|FRESH/g)).toEqual(['FRESH']);
  });

  test.each(['Unsupported parameter: temperature', 'max_tokens must be at most 64000', 'invalid_encrypted_content'])(
    'none is offered when it would change nothing: %j',
    async (message) => {
      expect((await refused(400, error(message))).repair).toBeUndefined();
    },
  );

  test('a model that needs the Responses API keeps its level, and the user is told the fix', async () => {
    const failure = await refused(
      400,
      error('Function tools with reasoning_effort are not supported. Please use /v1/responses instead.'),
      { level: 'high' },
    );
    expect([failure.repair, failure.message]).toEqual([undefined, expect.stringMatching(/^set api = "responses"/)]);
  });
});
