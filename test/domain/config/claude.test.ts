import { expect, test } from '@jest/globals';
import { configOf, errorsOf, toml } from './decoding.js';

const withClaude = (lines) => toml({ tail: `[models.cli]\nharness = "codex"\nid = "x"\n[claude]\n${lines}` });

test('the machine config names the judge and the agents that stand in', () => {
  const { claude } = configOf(withClaude('judge = "flash@low"\nwhen_limited = "code-complex"\nexplore = "explore"'));
  expect(claude).toEqual({ judge: { key: 'flash', effort: 'low' }, whenLimited: 'code-complex', explore: 'explore' });
});

test('a project config has no say in them', () => {
  const config = configOf(withClaude('judge = "flash"\nwhen_limited = "code-complex"'), 'project');
  expect([config.claude, config.ignoredKeys]).toEqual([undefined, ['claude']]);
});

test.each([
  ['judge = "flahs"', /claude.judge: "flahs" is not declared.*flash/],
  ['judge = "cli"', /claude.judge: "cli" has no gateway/],
  ['when_limited = "code complex"', /claude.when_limited: must be the name of an agent/],
])('%s is refused', (line, message) => {
  expect(errorsOf(withClaude(line))).toEqual([expect.stringMatching(message)]);
});
