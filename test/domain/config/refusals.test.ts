import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parse } from 'smol-toml';
import { decodeConfig } from '../../../src/domain/config/decode.js';
import { ACME, errorsOf, toml } from './decoding.js';
import { runs } from '../../support/runs.js';

const refusesOnce = (place, cases) =>
  test.each(cases)('%j', (lines, error) => {
    expect(errorsOf(toml({ [place]: lines }))).toEqual([expect.stringMatching(error)]);
  });

describe('at the top level, one problem gives one error', () => {
  refusesOnce('top', [
    ['schema_version = 3\nnovelty = 1', /^schema_version: .*Upgrade sonata/],
    ['schema_version = -1', /^schema_version: must be a whole number/],
    ['schema_version = 1.5', /^schema_version: must be a whole number/],
    ['avoid_gateways = ["acne"]', /^avoid_gateways\[0]: "acne" is not declared. Did you mean "acme"/],
    ['avoid_gateways = "acme"', /^avoid_gateways: must be a list/],
    ['gateway_order = ["acme", "acme"]', /^gateway_order\[1]: "acme" is listed twice/],
    ['gateway_order = ["toString"]', /^gateway_order\[0]: "toString" is not declared/],
    ['daily_usd = 5', /^daily_usd: unknown key. Move it under \[budget]/],
    ['__proto__.budget = 1', /^__proto__: unknown key/],
    ['constructor = 1', /^constructor: unknown key/],
    ['budget = 2026-01-01', /^budget: must be a table, not a date/],
  ]);
});

describe('in a gateway, one problem gives one error', () => {
  refusesOnce('gateway', [
    ['', /base_url: is missing/],
    ['baseUrl = "https://a.example"', /baseUrl: unknown key. Did you mean "base_url"/],
    ['auth = "codex_oauth"', /auth: must be one of .*Did you mean "codex-oauth"/],
    ['base_url = "localhost:8000/v1"', /base_url: must be a URL that starts with https/],
    ['base_url = "file:///etc"', /base_url: must be a URL/],
    ['base_url = "https://a.example/v 1"', /base_url: must be a URL/],
    ['base_url = "https://me@a.example"', /base_url: holds a user name/],
    ['base_url = "https://a.example/v1#top"', /base_url: cannot have a fragment/],
    ['base_url = "https://a.example/v1/chat/completions/"', /base_url: ends in "\/chat\/completions"/],
    ['base_url = "https://a.example/v1/messages"', /base_url: ends in "\/messages"/],
    ['auth = "codex-oauth"\nbase_url = "https://api.openai.com/v1"', /base_url: .*reaches only https:..chatgpt/],
    [`auth = "session"\n${ACME}`, /base_url: .*reaches only https:..api.anthropic.com/],
    ['auth = "codex-oauth"\nprovider = "openai"', /provider: cannot be set/],
    ['auth = "copilot-oauth"\nwire_format = "anthropic"', /wire_format: cannot be set/],
    ['auth = "session"\nprovider = "openai"', /provider: cannot be set/],
    ['auth = "copilot-oauth"\nbilling = "metered"', /billing: cannot be set/],
    ['auth = "session"\nbilling = "subscription"', /billing: cannot be set/],
    ['auth = "session"\ncredential_source = "sonata"', /credential_source: cannot be set/],
    ['auth = "copilot-oauth"\ncredential_source = "codex"', /credential_source: codex holds no Copilot/],
    ['auth = "codex-oauth"\napi_key_env = "KEY"', /api_key_env: cannot be set/],
    [`${ACME}\ncredential_source = "codex"`, /credential_source: codex holds a ChatGPT login/],
    [`${ACME}\napi_key_env = "$KEY"`, /api_key_env: must be the name of a variable/],
    [`${ACME}\nbilling = "metered"\nincluded_usd = 5`, /included_usd: .*"metered"/],
    [`${ACME}\nincluded_usd = 0`, /included_usd: must be .*above 0/],
    [`${ACME}\npricing_provider = []`, /pricing_provider: is empty/],
    [`${ACME}\npricing_provider = ["zai", 1]`, /pricing_provider\[1]: must be a name/],
  ]);
});

describe('in a model, one problem gives one error', () => {
  refusesOnce('model', [
    ['harness = "opencod"', /harness: "opencod" is not declared. Did you mean "opencode"/],
    ['harness_id = "x"', /harness_id: needs a harness/],
    ['api = "chat"', /api: must be one of "responses", "google"/],
    ['context_window = 0', /context_window: must be a whole number/],
    ['context_window = "128k"', /context_window: must be a whole number .*not text/],
    ['price = { input = -1 }', /price.input: must be .*0 or more/],
    ['price = { input = nan }', /price.input: must be a number/],
    ['price = { output = inf }', /price.output: must be a number/],
    ['price.windows = [{ from = "08:00", to = "08:00" }]', /windows\[0]: this window is empty/],
    ['price.windows = [{ from = "08:00", to = "24:00" }]', /windows\[0].to: must be a UTC time/],
    ['price.windows = [{ from = 08:00:00, to = "09:00" }]', /windows\[0].from: .*in quotes.*not a date or time/],
    ['price.windows = [{ from = "08:00" }]', /windows\[0].to: is missing/],
  ]);

  test.each([
    ['auth = "codex-oauth"', /api: cannot be set, since gateway "acme" has auth = "codex-oauth"/],
    ['auth = "session"', /api: cannot be set/],
    [`${ACME}\nprovider = "anthropic"`, /api: cannot be set, since .* speaks Anthropic's protocol/],
  ])('api needs a translated api-key gateway, not %j', (gateway, error) => {
    expect(errorsOf(toml({ gateway, model: 'api = "responses"' }))).toEqual([expect.stringMatching(error)]);
  });
});

describe('in a tier, one problem gives one error', () => {
  refusesOnce('tiers', [
    ['normal = []', /^tiers.code.normal: is empty/],
    ['normal = "flash"', /normal: must be a list/],
    ['normal = ["flush"]', /normal\[0]: "flush" is not declared. Did you mean "flash"/],
    ['normal = ["constructor"]', /normal\[0]: "constructor" is not declared/],
    ['normal = ["flash@ultra"]', /normal\[0]: "ultra" is not an effort level/],
    ['normal = ["flash@low@low"]', /normal\[0]: .* must be "key" or "key@effort"/],
    ['normal = ["flash", "flash"]', /normal\[1]: "flash" is already in this list/],
    ['normal = ["flash", "flash@default"]', /normal\[1]: .* is already in this list/],
    ['normal = ["flash\\u00a0"]', /normal\[0]: "flash\\u00a0" is not declared/],
    ['gateway_order = ["acme"]', /^tiers.code.gateway_order: is a top-level key.*Move it above/],
  ]);
});

describe('in another table, one problem gives one error', () => {
  const pi = 'harness = "pi"\nid = "x"';
  const plan = (key) => `[tiers.plan]\nsimple = ["${key}"]\ncomplex = ["${key}"]`;
  refusesOnce('tail', [
    [
      '[tiers.reviw]\nsimple = ["flash"]\ncomplex = ["flash"]',
      /^tiers.reviw: "reviw" is not a role. Did you mean "review"/,
    ],
    ['[tiers.plan]\nsimple = ["flash"]', /^tiers.plan.complex: is missing/],
    ['[models.k]\nid = "x"', /^models.k: has no route/],
    ['[models.k]\ngateway = "acme"', /^models.k.id: is missing/],
    ['[models.k]\ngateway = "acme"\nid = ""', /^models.k.id: is empty/],
    ['[models.k]\ngatewy = "acme"\nid = "x"', /^models.k.gatewy: unknown key/],
    ['[models.k]\ngateway = "other"\nid = "x"', /^models.k.gateway: .*add \[native.gateways.other]/],
    [`[models.k]\n${pi}\napi = "google"`, /^models.k.api: applies only/],
    [`[models."k@low"]\n${pi}`, /^models."k@low": .*cannot hold "@"/],
    [`[models."a b"]\n${pi}\n${plan('a b')}`, /holds a space/],
    [`[models."a\\u001b"]\n${pi}`, /^models."a\\u001b": holds a space or an invisible/],
    [`[models.""]\n${pi}`, /is empty/],
    [`[models."k[1m]"]\n${pi}`, /strips \[1m]/],
    [`[models.sonata-k]\n${pi}`, /cannot start with "sonata-"/],
    [`[models.gpt-5.6]\n${pi}\n${plan('gpt-5.6')}`, /Quote it: \[models."gpt-5.6"]/],
    [`[models.flash.1.5]\n${pi}\nprice.input = 1`, /Quote it: \[models."flash.1.5"]/],
    [`[native.gateways.z.ai]\n${ACME}`, /Quote it: \[native.gateways."z.ai"]/],
    [`[model.k]\n${pi}\n${plan('k')}`, /^model: unknown key. Did you mean "models"/],
    [`[native.gateway.b]\n${ACME}\n[models.k]\ngateway = "b"\nid = "x"`, /^native.gateway: unknown key/],
    ['[models]\navoid_gateways = []', /^models.avoid_gateways: is a top-level key/],
    ['[budget]', /^budget: sets no cap/],
    ['[budget]\ndaily_usd = 0', /^budget.daily_usd: must be .*above 0/],
    ['[budget]\ntask_usd = inf', /^budget.task_usd: must be a number/],
    ['[budget]\ndaily_usd = "5"', /^budget.daily_usd: .*not text in quotes/],
    ['[budget]\ndaily_used = 5', /^budget.daily_used: unknown key. Did you mean "daily_usd"/],
    ['[run]\nrun_timeout_seconds = 1e9', /^run.run_timeout_seconds: must be .*up to/],
    ['[auto_route]', /^auto_route.classifier: is missing.*"jev"/],
    ['[auto_route]\nclassifier = "other"', /^auto_route.classifier: must be "jev"/],
    ['[auto_route]\nclassifier = "jev"\nmin_confidence = 1.5', /min_confidence: must be a number from 0 to 1/],
    ['[auto_route]\nclassifier = "jev"\nbase_url = "https://openrouter.ai/api/v1"', /base_url: ends in "\/v1"/],
    ['[native.ports]\nrouter = 65536', /^native.ports.router: must be a whole number from 1 to 65535/],
    ['[native]\npassthrough_url = "http://localhost:4100"', /^native.passthrough_url: .*loop/],
    ['[native]\npassthrough_url = "http://0.0.0.0/a"\nports.router = 80', /^native.passthrough_url: .*loop/],
    ['[native]\npassthrough_url = "http://[::1]:4100"\nports.router = "5000"', /^native.ports.router:/],
    ['[harnesses.pi]\nprotocol = "acp"\ncommand = ["pi"]', /^harnesses.pi: is the name of a built-in/],
    ['[harnesses.h]\nprotocol = "acp"\ncommand = "h --acp"', /^harnesses.h.command: must be a list/],
    ['[harnesses.h]\nprotocol = "acp"\ncommand = [""]', /^harnesses.h.command\[0]: is empty/],
    ['[harnesses.h]\ncommand = ["h"]', /^harnesses.h.protocol: is missing/],
  ]);
});

test('errors of type and of cross-reference are reported together', () => {
  const text = toml({ gateway: 'billing = 1', model: 'context_window = -1', tiers: 'normal = [1, "gone"]' });
  const paths = errorsOf(text).map((error) => error.split(': ')[0]);
  expect(paths.sort()).toEqual([
    'models.flash.context_window',
    'native.gateways.acme.base_url',
    'native.gateways.acme.billing',
    'tiers.code.normal[0]',
    'tiers.code.normal[1]',
  ]);
});

describe('a secret is never echoed', () => {
  test.each([
    `${ACME}\napi_key = "hunter2"`,
    `${ACME}\napiKey = "hunter2"`,
    `${ACME}\ntoken = "hunter2"`,
    `${ACME}\nauth = "sk-hunter2"`,
    `${ACME}\napi_key_env = "gsk_hunter2"`,
    'base_url = "https://me:hunter2@a.example"',
  ])('and its line points to the key store: %j', (gateway) => {
    const errors = errorsOf(toml({ gateway }));
    expect(errors).toEqual([expect.stringContaining('sonata auth add')]);
    expect(errors[0]).not.toContain('hunter2');
  });

  test.each([
    { gateway: 'base_url = "https://a.example?key=hunter2"' },
    { gateway: `${ACME}\nheaders = { x = "hunter2" }` },
    { top: 'avoid_gateways = ["sk-hunter2"]' },
    { top: 'sk-hunter2 = 1' },
    { model: 'context_window = "hunter2"' },
  ])('wherever it is pasted: %j', (parts) => {
    expect(errorsOf(toml(parts))).toEqual([expect.not.stringContaining('hunter2')]);
  });
});

test('whatever replaces a part of a config, it is refused in single lines or all that it mentions exists', () => {
  const text = toml({ top: 'gateway_order = ["acme"]', model: 'harness = "pi"\nprice.input = 1' });
  const placesIn = (part) =>
    typeof part === 'object' ? Object.keys(part).flatMap((key) => [[part, key], ...placesIn(part[key])]) : [];
  fc.assert(
    fc.property(fc.nat(), fc.oneof(fc.string(), fc.jsonValue()), (index, value) => {
      const data = parse(text);
      const places = placesIn(data);
      const [owner, key] = places[index % places.length];
      owner[key] = value;
      const { left: problems, right: config } = decodeConfig(data, 'machine');
      if (problems) return problems.length > 0 && problems.every(({ message }) => /^[^\p{C}]+[.?]$/u.test(message));
      const candidates = Object.values(config.tiers).flatMap(Object.values).flat();
      const models = [...config.models.values()];
      return (
        candidates.every((candidate) => config.models.has(candidate.key)) &&
        models.every(({ native, harness }) => (native ? config.gateways.has(native.gateway) : harness))
      );
    }),
    { numRuns: runs(1000) },
  );
});
