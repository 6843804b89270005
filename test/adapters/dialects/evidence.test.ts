import { describe, expect, test } from '@jest/globals';
import { failureToConnect } from '../../../src/adapters/dialects/failure/refusal.js';
import { ask, clock, status } from './harness.js';

const error = (message, more = {}) => ({ error: { message, ...more } });
/** The request has an output cap of 32,000. */
const refused = async (code, body, promptTokens = 50, headers = {}) =>
  (
    await ask(status(code, typeof body === 'string' ? error(body) : body, headers), {
      modelId: 'big-2507',
      call: { promptTokens },
    })
  ).failure;
const HOUR = 3_600_000;

describe('an overflow', () => {
  test.each([
    ['Die Eingabe hat 70.412 Token, erlaubt sind 65.536.', 50, 70_412, 65_536],
    ['Limite : 65\u202f536 ; reçu : 70\u202f412', 68_000, 70_412, 65_536],
    ['入力は７０４１２トークンです。上限は６５５３６です。', 50, 70_412, 65_536],
    ['Pyyntö hylätty (70412/65536), id req-8812-4471, 2026-03-04', 66_000, 70_412, 65_536],
    ['Najwyżej 65536', 70_000, 70_000, 65_536],
    ['最多支持128K', 140_000, 140_000, 128_000],
    ['Enintään 32000 tokenia, saatiin 40123', 41_000, 40_123, 32_000],
    [error('nope', { n_prompt_tokens: 9123, n_ctx: 8192 }), 9000, 9123, 8192],
  ])('%j, beside an estimate of %i, is %i over %i', async (body, estimate, tokens, limit) => {
    const { kind, overflow, repair } = await refused(400, body, estimate);
    expect([kind, overflow, repair]).toEqual(['overflow', { tokens, limit }, undefined]);
  });

  test.each(['输入内容过长', 'Der Kontext ist zu lang', 'Превышена длина контекста'])(
    '%j needs no numbers',
    async (text) => {
      expect((await refused(400, text)).kind).toBe('overflow');
    },
  );

  test('is what a limit means that a cap as low as it did not get past', async () => {
    const options = { request: { max_tokens: 16_384 }, call: { promptTokens: 20_000 } };
    const { failure } = await ask(status(400, error('Sınır 16384')), options);
    expect(failure.overflow).toEqual({ tokens: 20_000, limit: 16_384 });
  });

  test('may come as a 500, when its numbers show it', async () => {
    expect((await refused(500, 'upstream: 70412 > 65536', 68_000)).kind).toBe('overflow');
    expect((await refused(500, 'The context size is exceeded', 68_000)).kind).toBe('server-error');
  });

  test.each([
    'image exceeds 5 MB maximum: 7340032 bytes > 5242880 bytes',
    'Input image is too large: 9000 pixels, at most 8000',
    "'tools[3].function.description' is too long: at most 1024, got 40213",
    'Invalid JSON at line 1 column 40960',
    'Fehler 40001, Vorgang 39211',
    'Invalid input: messages[4].name is too long',
    'thinking.budget_tokens 40000 must be below max_tokens 32000',
    'big-2507 rejected request 7f3a-65536-41000',
  ])('%j is none', async (message) => {
    expect((await refused(400, message, 40_000)).kind).toBe('bad-request');
  });
});

describe('the output cap', () => {
  test.each([
    [400, 'Окно 65536, запрос 37211, ответ 32000', 36_000, 28_325, true],
    [400, '上限 65536，共 69211（输入 37211，输出 32000）', 50, 28_325, true],
    [400, 'token limit 65536, asked for 69211', 36_000, 28_325, true],
    [400, 'Fenster 65536: 32000 + mindestens 33537 = 65537', 37_536, 14_000, true],
    [400, 'Rajana on 65536', 45_536, 10_000, true],
    [400, 'max_tokens=32000 is above max_model_len=16384', 384, 8000, true],
    [400, '取值范围 [1, 8192]', 40_000, 8192, undefined],
    [400, 'max_tokens muss zwischen 1 und 8.192 liegen', 40_000, 8192, undefined],
    [422, '32000 on liikaa, enintään 8192', 40_000, 8192, undefined],
    [402, 'Pediste 32000, pero el saldo cubre 12345', 50, 12_345, true],
  ])('%i with %j, beside an estimate of %i, is lowered to %i', async (code, message, estimate, cap, holdsOnce) => {
    const { repair, repairHoldsOnce } = await refused(code, message, estimate);
    expect([repair?.maxOutputTokens, repairHoldsOnce]).toEqual([cap, holdsOnce]);
  });

  test.each([
    [402, 'You asked for 32000 tokens and can afford 310'],
    [402, 'Top up at least $5000'],
    [429, 'Limit 30000, Used 29000, Requested 32050'],
  ])('is no way past %i with %j', async (code, message) => {
    expect((await refused(code, message)).repair).toBeUndefined();
  });
});

describe('a limit', () => {
  const inHours = (hours) => clock.now() + hours * HOUR;
  const iso = (hours) => new Date(inHours(hours)).toISOString();
  test.each([
    [429, error('x', { metadata: { headers: { 'X-RateLimit-Reset': String(inHours(6)) } } }), {}, 'quota', 6 * HOUR],
    [429, error('x', { resetAt: iso(2) }), {}, 'quota', 2 * HOUR],
    [429, error('x', { retry_after: 20 }), {}, 'rate-limit', 20_000],
    [429, `Nollautuu ${iso(5)}`, {}, 'quota', 5 * HOUR],
    [429, `已达到 5 小时的使用上限，将在 ${iso(11).slice(0, 19).replace('T', ' ')} 重置`, {}, 'quota', 3 * HOUR],
    [429, 'Bitte in 3 Stunden erneut versuchen', {}, 'quota', 3 * HOUR],
    [429, 'Resets in 2 days, 4 hours', {}, 'quota', 52 * HOUR],
    [429, '请 30 秒后重试', {}, 'rate-limit', 30_000],
    [429, 'At most 50 requests in 24 hours', {}, 'rate-limit', undefined],
    [429, 'Daily limit reached', {}, 'quota', undefined],
    [429, '余额不足', {}, 'no-credit', undefined],
    [
      429,
      error('x', { details: [{ violations: [{ quotaId: 'PerDay' }] }, { retryDelay: '9s' }] }),
      {},
      'quota',
      undefined,
    ],
    [
      429,
      'x',
      {
        'x-ratelimit-remaining-requests': '9',
        'x-ratelimit-reset-requests': '7h',
        'x-ratelimit-remaining-tokens': '0',
        'x-ratelimit-reset-tokens': '6s',
      },
      'rate-limit',
      6000,
    ],
    [403, 'Votre quota est épuisé', {}, 'quota', undefined],
    [403, error('Ei käy', { reset_time: inHours(9) / 1000 }), {}, 'quota', 9 * HOUR],
    [403, 'Check your API key', { 'x-ratelimit-reset': '30' }, 'bad-key', undefined],
  ])('%i with %j and %j is %s, for %s ms', async (code, body, headers, kind, waitMs) => {
    const failure = await refused(code, body, 50, headers);
    expect([failure.kind, failure.waitMs]).toEqual([kind, waitMs]);
  });
});

test.each([
  [400, error('Tuntematon', { param: 'model' }), 'not-found'],
  [400, 'There is no such model', 'not-found'],
  [400, 'The model big-2507 does not exist', 'not-found'],
  [400, 'The model called for a tool that does not exist', 'bad-request'],
  [400, error('Ei käy', { failed_generation: '{"name":' }), 'malformed'],
  [403, error('Vision is off for this key', { param: 'model' }), 'bad-request'],
])('%i with %j is %s', async (code, body, kind) => {
  expect((await refused(code, body)).kind).toBe(kind);
});

test('a status in angle brackets is no HTML page', async () => {
  expect((await refused(400, '<400> Bad value')).message).toBe('<400> Bad value');
});

test.each([
  [200, { error: 'Unbekannter Pfad: POST /chat/completions' }],
  [400, { detail: 'no route for /api/chat/completions' }],
  [405, { detail: 'Nope' }],
])('%i with %j points to base_url', async (code, body) => {
  expect(await refused(code, body)).toMatchObject({ kind: 'not-found', message: expect.stringContaining('base_url') });
});

test('an outage that quotes the path, or has a page, is still an outage', async () => {
  expect((await refused(502, 'POST /v1/chat/completions failed')).kind).toBe('server-error');
  expect((await ask(status(200, '<html><title>Down for maintenance</title>'))).failure.kind).toBe('server-error');
});

test('https to a server that speaks plain HTTP is no outage', () => {
  expect(failureToConnect('box:8080', 'write EPROTO SSL routines:wrong version number')).toEqual({
    kind: 'not-found',
    message: expect.stringContaining('http://'),
  });
});
