import { describe, expect, test } from '@jest/globals';
import { DEFAULT_ROUTER_SETTINGS } from '../../../src/domain/config/defaults.js';
import { configFile } from '../../../src/domain/config/grammar.js';
import { ACME, configOf, errorsOf, toml } from './decoding.js';

const gatewayOf = (gateway) => configOf(toml({ gateway })).gateways.get('acme');

test('an empty file is a config of defaults', () => {
  expect(configOf('')).toEqual({
    models: new Map(),
    gateways: new Map(),
    tiers: {},
    avoidGateways: [],
    gatewayOrder: [],
    budget: {},
    run: { tailWindowSeconds: 20, stallTimeoutSeconds: 120, runTimeoutSeconds: 1800, dispatchWindowSeconds: 540 },
    router: { port: 4100, passthroughUrl: 'https://api.anthropic.com' },
    harnesses: new Map(),
    legacy: false,
    ignoredKeys: [],
  });
});

test.each([0, 1, 2])('schema version %d reads as the current one', (version) => {
  expect(configOf(toml({ top: `schema_version = ${version}` }))).toEqual(configOf(toml()));
});

test('tiers keep their order and efforts, and one model may hold several slots', () => {
  expect(configOf(toml({ tiers: 'normal = ["flash@max", "flash@default"]' })).tiers).toStrictEqual({
    code: {
      simple: [{ key: 'flash' }],
      normal: [
        { key: 'flash', effort: 'max' },
        { key: 'flash', effort: 'default' },
      ],
      complex: [{ key: 'flash', effort: 'high' }],
    },
  });
});

test('the smaller tables are read', () => {
  const top = 'avoid_gateways = ["acme", "acme"]\ngateway_order = ["acme"]';
  const tail = '[budget]\ntask_usd = 0.5\n[run]\nrun_timeout_seconds = 60\n[auto_route]\nclassifier = "jev"';
  expect(configOf(toml({ top, tail }))).toMatchObject({
    avoidGateways: ['acme'],
    gatewayOrder: ['acme'],
    budget: { dailyUsd: undefined, taskUsd: 0.5 },
    run: { runTimeoutSeconds: 60, stallTimeoutSeconds: 120 },
    autoRoute: { baseUrl: 'https://api.typesafe.ai', minConfidence: 0.5 },
  });
});

test('a price keeps a rate of zero, and has no key for a rate that is not set', () => {
  const model =
    'price = { input = 0, cache_write = 2, windows = [{ from = "22:30", to = "06:00", cached_input = 1 }] }';
  expect(configOf(toml({ model })).models.get('flash').price).toStrictEqual({
    input: 0,
    cacheWrite: 2,
    windows: [{ from: 1350, to: 360, cachedInput: 1 }],
  });
});

test.each(['__proto__', 'constructor', 'gpt-5.6', 'vendor/model:free'])('%s is a name like any other', (name) => {
  const { models, gateways } = configOf(`
    native.gateways."${name}".${ACME}
    models."${name}" = { gateway = "${name}", id = "x" }
    tiers.plan = { simple = ["${name}"], complex = ["${name}"] }`);
  expect(models.get(name).native).toEqual({ gateway: name, id: 'x', contextWindow: 128_000 });
  expect([...gateways.keys()]).toEqual([name]);
});

describe('a gateway', () => {
  test('has its URL in one spelling', () => {
    expect(gatewayOf('base_url = " HTTPS://Acme.example:443/v1// "').baseUrl).toBe('https://acme.example/v1');
  });

  test.each([
    ['auth = "codex-oauth"\ncredential_source = "codex"', 'https://chatgpt.com/backend-api/codex'],
    ['auth = "copilot-oauth"\nbase_url = "https://api.githubcopilot.com/"', 'https://api.githubcopilot.com'],
    ['auth = "session"\nbase_url = "https://api.anthropic.com"', 'https://api.anthropic.com/v1'],
    ['auth = "session"\nbase_url = "https://api.anthropic.com/v1"', 'https://api.anthropic.com/v1'],
  ])('with a login has the URL that the login reaches: %j', (lines, url) => {
    expect(gatewayOf(lines).baseUrl).toBe(url);
  });

  test('takes its dialect from provider, and else from wire_format', () => {
    expect(gatewayOf(`${ACME}\nwire_format = "anthropic"`).provider).toBe('anthropic');
    expect(gatewayOf(`${ACME}\nwire_format = "anthropic"\nprovider = "groq"`).provider).toBe('groq');
  });

  test('names one pricing provider or several', () => {
    expect(gatewayOf(`${ACME}\npricing_provider = "zai"`).pricingProviders).toEqual(['zai']);
    expect(gatewayOf(`${ACME}\npricing_provider = ["zai", "xai"]`).pricingProviders).toEqual(['zai', 'xai']);
  });

  test('may be a plan with an allowance', () => {
    const plan = gatewayOf(`${ACME}\nbilling = "subscription"\nincluded_usd = 60`);
    expect(plan).toMatchObject({ billing: 'subscription', includedUsd: 60 });
  });
});

describe('the id that a harness takes', () => {
  test.each([
    ['codex', 'flash-1'],
    ['opencode', 'acme/flash-1'],
    ['pi', 'acme/flash-1'],
    ['reasonix', 'acme/flash-1'],
    ['claude', 'flash'],
  ])('defaults for %s to %s', (name, id) => {
    expect(configOf(toml({ model: `harness = "${name}"` })).models.get('flash').harness).toEqual({ name, id });
  });

  test('is harness_id where that is set', () => {
    expect(configOf(toml({ model: 'harness = "pi"\nharness_id = "x"' })).models.get('flash').harness.id).toBe('x');
  });

  test('is the id itself when there is no gateway', () => {
    const model = configOf('models.k = { harness = "pi", id = "a/b" }').models.get('k');
    expect(model).toEqual({ key: 'k', harness: { name: 'pi', id: 'a/b' } });
  });
});

describe('the keys of the machine', () => {
  const text = toml({
    gateway: `${ACME}\napi_key_env = "ACME_KEY"`,
    model: 'harness = "mine"',
    tail: `[native]\npassthrough_url = "http://localhost:4100/"\nports = { router = 5000, litellm = 4000 }
      [harnesses.mine]\nprotocol = "acp"\ncommand = ["my agent", ""]`,
  });

  test('are read from the machine config', () => {
    const config = configOf(text);
    expect(config.router).toEqual({ port: 5000, passthroughUrl: 'http://localhost:4100' });
    expect(config.harnesses.get('mine')).toEqual({ protocol: 'acp', command: ['my agent', ''] });
    expect(config.gateways.get('acme').apiKeyEnv).toBe('ACME_KEY');
    expect(config.ignoredKeys).toEqual([]);
  });

  test('are left out of a project config, and listed', () => {
    const { router, harnesses, gateways, ignoredKeys } = configOf(text, 'project');
    expect([router, harnesses.size, gateways.get('acme').apiKeyEnv]).toEqual([DEFAULT_ROUTER_SETTINGS, 0, undefined]);
    expect(ignoredKeys).toEqual([
      'native.ports',
      'native.passthrough_url',
      'native.gateways.acme.api_key_env',
      'harnesses',
    ]);
  });

  test('are still type-checked in a project config', () => {
    expect(errorsOf('native.ports.router = "x"', 'project')).toEqual([expect.stringMatching(/^native.ports.router:/)]);
  });

  test('may declare a harness that a project config names', () => {
    expect(configOf(toml({ model: 'harness = "mine"' }), 'project').models.get('flash').harness.name).toBe('mine');
  });
});

test('the schema describes every key', () => {
  const keysOf = ({ properties = {}, items, additionalProperties }) => [
    ...Object.entries(properties),
    ...[...Object.values(properties), items, additionalProperties].filter(Boolean).flatMap(keysOf),
  ];
  const keys = keysOf(configFile.schema);
  expect(keys.filter(([, schema]) => !schema.description)).toEqual([]);
  expect(Object.fromEntries(keys).min_confidence).toMatchObject({ minimum: 0, maximum: 1, default: 0.5 });
});
