import { expect, test } from '@jest/globals';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseConfig } from '../../../src/adapters/config/parse-config.js';
import { ROOT } from '../../support/sandbox.js';

const load = (content) => parseConfig('sonata.toml', 'machine', Buffer.from(content));
const refusal = async (content) => (await load(content)).left.message;
const asOnWindows = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;

const BROKEN = `[tiers.code] # 🎼
simple = [
  "a",
  "gone",
]
[models.a]
harness = "pi"
id = "x"
[[models.a.price.windows]]
from = "01:00"
to = "02:00"
[[models.a.price.windows]]
from = "01:00"
to = 2
[native]
ports = { litellm = 1, router = 0 }
`;

test.each([
  ['LF', BROKEN],
  ['a byte order mark and CRLF', asOnWindows(BROKEN)],
])('each error names its file, line and key, in the order of the file, with %s', async (_, text) => {
  const lines = (await refusal(text)).split('\n');
  expect(lines.map((line) => line.split(': ').slice(0, 2).join(': '))).toEqual([
    'The config has 4 errors:',
    'sonata.toml:1: tiers.code.complex',
    'sonata.toml:4: tiers.code.simple[1]',
    'sonata.toml:14: models.a.price.windows[1].to',
    'sonata.toml:16: native.ports.router',
  ]);
});

test('a single error stands alone', async () => {
  expect(await refusal('[budget]\ndaily_used = 5')).toBe(
    'sonata.toml:2: budget.daily_used: unknown key. Did you mean "daily_usd"?',
  );
});

test('a flood of errors is cut short, and counted', async () => {
  const lines = (await refusal(Array.from({ length: 80 }, (_, n) => `k${n} = 1`).join('\n'))).split('\n');
  expect([lines[0], lines.length]).toEqual(['The config has 80 errors, of which these are the first 50:', 51]);
});

test.each([
  ['api_key = hunter2', 'text in "quotes"'],
  ['api_key = "hunter2\nb = 1', 'Close the quotes'],
  ['api_key = “hunter2”', 'straight quotes'],
  ['api_key\u00a0= "hunter2"', 'non-breaking'],
  ['api_key: "hunter2"', 'key = value'],
  ['a = "hunter2"', 'Keep one of the two'],
  ['b = "C:\\hunter2"', 'backslash'],
  ['b = ["hunter2" "c"]', 'comma'],
  ['[models.vendor/hunter2]', 'quote a name'],
  ['```hunter2', 'Markdown fence'],
  ['// hunter2', 'comment with #'],
  ['<<<<<<< hunter2', 'merge conflict'],
  ['b = 1\rc = "hunter2"', 'line endings'],
])('broken TOML gets its line and a fix, and is not echoed: %j', async (line, fix) => {
  const message = await refusal(`a = 1\n${line}`);
  expect(message).toMatch(/^sonata\.toml:2: not valid TOML at column \d+: /);
  expect(message).toContain(fix);
  expect(message).not.toContain('hunter2');
});

test.each(['utf16le', 'latin1'])('a file in %s is refused for its encoding', async (encoding) => {
  expect(await refusal(Buffer.from('# café', encoding))).toBe('sonata.toml: is not UTF-8 text. Save it as UTF-8.');
});

test('every example in the reference loads, also as Windows saves it', async () => {
  const page = readFileSync(join(ROOT, 'docs', 'configuration.md'), 'utf8');
  const examples = [...page.matchAll(/```toml\n([^`]+)```/g)].map(([, text]) => text);
  expect(examples.length).toBeGreaterThan(0);
  for (const text of examples) {
    expect(await load(text)).toMatchObject({ _tag: 'Right' });
    expect(await load(asOnWindows(text))).toEqual(await load(text));
  }
});

const model = (line) =>
  `[native.gateways.g]\nbase_url = "http://127.0.0.1:9/v1"\n[models.m]\ngateway = "g"\nid = "m"\n${line}`;

test.each([
  [model('context_window = 272.000'), /^sonata.toml:6: models.m.context_window: 272.000 reads as 272,.* 272_000 /],
  [model('context_window = 512.000'), 'Write 512_000'],
  [model('max_output_tokens = 32.000'), 'Write 32_000'],
  [model('context_window = 128'), 'for 128K, write 128_000'],
  [model('context_window = 1000'), 'write 1_000_000'],
  [model('context_window = inf'), 'not Infinity'],
  [model('price = { input = 3e-7, output = 0.000015 }'), /input: .*Write 0.3,[^]*output: .*Write 15,/],
  [model('').replace('models.m', 'models.claude-sonnet-4-5'), /:3: .*would go to Anthropic.*"g-sonnet-4-5"/],
  [model('').replace('models.m', 'native.models.claude-x'), 'would go to Anthropic'],
  ['budget = { daily_usd = 1.000 }', 'Write 1_000 or 1,'],
  ['budget.task_usd = nan', 'not NaN'],
  ['native.ports.router = 8.000', 'Write 8_000'],
  ['run.run_timeout_seconds = 1.800', 'Write 1_800 or 1.8,'],
  ['run.run_timeout_seconds = 1800000', 'looks like milliseconds, and as seconds is 500 hours. Write 1800,'],
  ['native.gateways.g.base_url = "http://127.0.0.1:4100/v1"', "is sonata's own router"],
  ['auto_route = { classifier = "jev", base_url = "http://localhost:4100" }', "is sonata's own router"],
])('a value that cannot be meant is refused with its cause: %#', async (text, cause) => {
  expect(await refusal(text)).toMatch(cause);
});

test.each([
  model('context_window = 512'),
  'models.claude-x = { harness = "pi", id = "anthropic/claude-x" }',
  model('context_window = 128000.0'),
  model('price = { input = 1.250, cached_input = 0.0028, output = 0 }'),
  'budget = { daily_usd = 1.125, task_usd = 0.500 } # not = 1.000',
  'run = { run_timeout_seconds = 86400, stall_timeout_seconds = 2000000 }',
])('a value that can be meant loads: %#', async (text) => {
  expect((await load(text)).left).toBeUndefined();
});

test("a passthrough to a provider's usual base URL does not get /v1 twice", async () => {
  const { right } = await load('native.passthrough_url = "https://openrouter.ai/api/v1"');
  expect(right.config.router.passthroughUrl).toBe('https://openrouter.ai/api');
});
