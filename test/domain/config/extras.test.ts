import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { ACME, configOf, errorsOf, toml } from './decoding.js';

const withGateway = (lines) => toml({ gateway: `${ACME}\n${lines}` });
const gatewayOf = (lines, scope = 'machine') => configOf(withGateway(lines), scope).gateways.get('acme');

test('a query is kept apart from the URL that may be shown, as it was written', () => {
  const config = configOf(toml({ gateway: 'base_url = "https://a.example/v1/?sig=a%2Fb+c&flag"' }));
  expect(config.gateways.get('acme')).toMatchObject({ baseUrl: 'https://a.example/v1', query: 'sig=a%2Fb+c&flag' });
});

test.each([
  ['headers = { "X Team" = "hunter2" }', /headers."X Team": is no header name/],
  ['headers = { "X-Team:" = "hunter2" }', /is no header name/],
  ['headers = { A = "hunter2\\r\\nB: c" }', /headers.A: holds a line break/],
  ['headers = { A = "hunter2é" }', /not plain ASCII/],
  ['headers = { A = 1 }', /headers.A: must be text/],
  ['headers = { A = "hunter2", a = "b" }', /headers.a: is set twice/],
  ['headers = { Content-Length = "hunter2" }', /sonata sets itself/],
  ['headers = ["A: hunter2"]', /headers: must be a table/],
  ['body = \'{"a": "hunter2"}\'', /body: must be a table/],
  ['body = { a = { b = nan } }', /body.a.b: must be a finite number/],
  ['body = { a = 2026-01-01 }', /body.a: must be text, a number/],
  ['body = { model = "hunter2" }', /body.model: .*`id`/],
  ['body = { generationConfig.maxOutputTokens = 9 }', /`max_output_tokens`/],
  ['api_key_command = "echo hunter2"', /must be a list/],
  ['api_key_command = []', /is empty/],
  ['api_key_command = ["a"]\napi_key_env = "A_KEY"', /Remove one of the two/],
])('%s is refused without its value', (lines, error) => {
  const errors = errorsOf(withGateway(lines));
  expect(errors).toEqual([expect.stringMatching(error)]);
  expect(errors[0]).not.toContain('hunter2');
});

describe("a project's config", () => {
  test.each([
    'model = "dear"',
    'stream = false',
    'n = 8',
    'N = 8',
    'best_of = 8',
    'models = ["dear"]',
    'context_window_fallback_dict = { a = "dear" }',
    'tools = [{ type = "web_search" }]',
    'plugins = [{ id = "web" }]',
    'web_search_options = {}',
    'service_tier = "priority"',
    'max_completion_tokens = 99999',
    'maxTokens = 99999',
    'n_predict = -1',
    'options.num_predict = -1',
    'generation_config.candidate_count = 8',
    'extra_body.max_new_tokens = 99999',
    'reasoning.max_tokens = 99999',
    'stream_options.include_usage = false',
    'api_base = "https://elsewhere.example"',
  ])('cannot put %s in a body', (field) => {
    const body = `body = { top_k = 20, ${field} }`;
    const config = configOf(toml({ gateway: `${ACME}\n${body}`, model: body }), 'project');
    expect([config.gateways.get('acme').body, config.models.get('flash').native.body]).toEqual([
      { top_k: 20 },
      { top_k: 20 },
    ]);
    expect(config.ignoredKeys).toHaveLength(2);
  });

  test('keeps the fields that cost nothing', () => {
    const lines = 'body = { provider = { zdr = true, allow_fallbacks = false }, metadata.model = "a", min_p = 0.1 }';
    expect(gatewayOf(lines, 'project').body).toEqual(gatewayOf(lines).body);
  });

  test.each([
    'Authorization',
    'X-API-Key',
    'api-key',
    'x-goog-api-key',
    'Host',
    'X-Forwarded-Host',
    'Transfer-Encoding',
    'anthropic-beta',
    'Helicone-Target-Url',
  ])('cannot set the header %s', (name) => {
    const config = configOf(withGateway(`headers = { X-Team = "a", ${name} = "b" }`), 'project');
    expect(config.gateways.get('acme').headers).toEqual({ 'x-team': 'a' });
    expect(config.ignoredKeys).toEqual([`native.gateways.acme.headers.${name}`]);
  });

  test.each(['model', 'mod%65l'])('cannot choose another model by ?%s=', (name) => {
    const text = toml({ gateway: `base_url = "https://a.example/v1?api-version=1&${name}=dear&sig=a%2Fb"` });
    const config = configOf(text, 'project');
    expect(config.gateways.get('acme').query).toBe('api-version=1&sig=a%2Fb');
    expect(config.ignoredKeys).toEqual(['native.gateways.acme.base_url.model']);
    expect(configOf(text, 'machine').gateways.get('acme').query).toContain('=dear');
  });

  test('runs no command', () => {
    const config = configOf(withGateway('api_key_command = ["touch", "owned"]'), 'project');
    expect(config.gateways.get('acme').apiKeyCommand).toBeUndefined();
    expect(config.ignoredKeys).toEqual(['native.gateways.acme.api_key_command']);
  });
});

test('every recipe in the docs is a sound machine config', () => {
  const page = readFileSync(new URL('../../../docs/providers.md', import.meta.url), 'utf8');
  const recipes = [...page.matchAll(/^```toml\n(.*?)^```/gms)].map(([, recipe]) => recipe);
  expect(recipes.length).toBeGreaterThan(3);
  for (const recipe of recipes) expect(configOf(recipe).gateways.size).toBeGreaterThan(0);
});
