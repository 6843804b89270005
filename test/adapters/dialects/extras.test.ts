import { describe, expect, test } from '@jest/globals';
import { ask, DIALECTS, sent, status } from './harness.js';

describe.each(DIALECTS)('%s', (dialect) => {
  test("sends the config's query, headers and body", async () => {
    const extras = { query: 'v=a%2Fb', headers: { 'x-team': 'payments' }, body: { top_k: 20 } };
    const { url, headers, body } = await sent({ dialect, extras });
    expect(new URL(url).search).toBe(dialect === 'gemini' ? '?alt=sse&v=a%2Fb' : '?v=a%2Fb');
    expect([headers['x-team'], body.top_k]).toEqual(['payments', 20]);
  });

  test('hides them in an error that repeats them', async () => {
    const extras = { query: 'code=s3c%2Fr3t&api-version=2024-10-21', headers: { 'x-pass': 'Basic dXNlcjpwYXNz' } };
    const message = `no /v1?${extras.query} for s3c/r3t or dXNlcjpwYXNz`;
    const { failure } = await ask(status(500, { error: { message } }), { dialect, extras });
    expect(failure.message).toContain('api-version=2024-10-21');
    expect(failure.message).not.toMatch(/s3c|dXNl/);
  });
});

test.each([
  [false, 0.2],
  [true, 1],
])(
  'a body that only adds (%s) leaves the temperature at %s, and the rest of its table',
  async (onlyAdds, temperature) => {
    const extras = { onlyAdds, body: { generationConfig: { temperature: 0.2, topK: 5 } } };
    const { body } = await sent({ dialect: 'gemini', extras, request: { temperature: 1 } });
    expect(body.generationConfig).toMatchObject({ temperature, topK: 5, maxOutputTokens: 32_000 });
  },
);

const TOKEN = 'eyJhbGciOi.eyJhdWQiOi.c2lnbmF0dXJl';

test.each([
  ['https://acme.openai.azure.com/openai/v1', 'key', ['key', undefined]],
  ['https://acme.cognitiveservices.azure.com/openai/deployments/a', 'key', ['key', undefined]],
  ['https://acme.openai.azure.com/openai/v1', TOKEN, [undefined, `Bearer ${TOKEN}`]],
  ['https://proxy.example/openai/deployments/a', 'key', ['key', 'Bearer key']],
  ['https://azure.example/v1', 'key', [undefined, 'Bearer key']],
])('%s gets %s where Azure reads it', async (baseUrl, apiKey, expected) => {
  const { headers } = await sent({ baseUrl, apiKey });
  expect([headers['api-key'], headers.authorization]).toEqual(expected);
});
