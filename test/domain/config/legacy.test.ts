import { expect, test } from '@jest/globals';
import { ACME, configOf, errorsOf, toml } from './decoding.js';

const legacy = (lines) => `
native.gateways.acme.${ACME}
native.models.flash = { gateway = "acme", id = "flash-1", context_window = 64000 }
${lines}`;

const rankingOf = (config, role) => config.tiers[role].simple.map(({ key }) => key);

test('each role gets one ranking for both tiers, native models first and none twice', () => {
  const config = configOf(
    legacy(`models.kimi = { harness = "opencode", id = "openrouter/kimi" }
      generate.roles = { code = ["kimi", "kimi"], review = ["kimi"], plan = [] }
      generate.native.code = ["flash"]`),
  );
  const both = [{ key: 'flash' }, { key: 'kimi' }];
  expect(config.tiers).toEqual({
    code: { simple: both, complex: both },
    review: { simple: [{ key: 'kimi' }], complex: [{ key: 'kimi' }] },
  });
  expect(config.models.get('flash').native).toEqual({ gateway: 'acme', id: 'flash-1', contextWindow: 64_000 });
  expect(config.legacy).toBe(true);
});

test('two entries for one upstream model are ranked as one with two routes, and both keys still work', () => {
  const config = configOf(
    legacy(`models.old = { harness = "opencode", id = "acme/flash-1" }
      generate = { roles.code = ["old"], native.code = ["flash"] }`),
  );
  expect(rankingOf(config, 'code')).toEqual(['flash']);
  expect(config.models.get('flash')).toMatchObject({ native: { id: 'flash-1' }, harness: { id: 'acme/flash-1' } });
  expect(config.models.get('old').harness.id).toBe('acme/flash-1');
});

test('two different models under one key stay apart', () => {
  const config = configOf(
    legacy(`models.flash = { harness = "codex", id = "other" }
      generate = { roles.code = ["flash"], native.code = ["flash"] }`),
  );
  expect(rankingOf(config, 'code')).toEqual(['flash', 'codex-flash']);
  expect(config.models.get('flash').harness).toBeUndefined();
  expect(config.models.get('codex-flash').harness.id).toBe('other');
});

test('a key that names no model is refused', () => {
  expect(errorsOf(legacy('generate.native.code = ["flush"]'))).toEqual([
    expect.stringMatching(/^generate.native.code\[0]: "flush" is not declared. Did you mean "flash"/),
  ]);
});

test.each(['roles', 'native'])('[generate.%s] is refused beside [tiers]', (table) => {
  expect(errorsOf(toml({ tail: `[generate.${table}]\ncode = ["flash"]` }))).toEqual([
    expect.stringContaining(`generate.${table}: cannot stand beside [tiers]`),
  ]);
});
