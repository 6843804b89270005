import * as t from 'io-ts';
import { parse } from 'jsonc-parser';
import type { Access } from '../../../ports/index.js';

/** An action, or an action for each pattern. The last pattern that matches wins. */
const Rule = t.union([t.string, t.record(t.string, t.string)]);
type Rule = t.TypeOf<typeof Rule>;
type Rules = Record<string, Rule>;

/** A tool of a plugin's never asks, and a subagent has rules of its own. So only the tools named here are offered. */
const READING: Rules = {
  '*': 'deny',
  read: { '*': 'allow', '*.env': 'ask', '*.env.*': 'ask', '*.env.example': 'allow' },
  grep: 'allow',
  glob: 'allow',
  todowrite: 'allow',
  external_directory: 'ask',
};
const WRITING: Rules = { ...READING, edit: 'ask', bash: 'ask', webfetch: 'ask', doom_loop: 'ask' };
const ABOUT_A_CONFIG: Rule = { '*sonata.toml*': 'ask' };
const WATCHED: Rules = { question: 'deny', edit: ABOUT_A_CONFIG, bash: ABOUT_A_CONFIG };
const RULES: Record<Access, Rules> = { 'read-only': READING, ask: WRITING, edit: WRITING, full: WATCHED };

const UserConfig = t.type({ permission: t.record(t.string, Rule) });

const patternsOf = (rule: Rule): Record<string, string> => (typeof rule === 'string' ? { '*': rule } : rule);

function withDenyRules(rule: Rule, users: Rule = {}): Rule {
  const denied = Object.entries(patternsOf(users)).flatMap(([pattern, action]) => (action === 'deny' ? [pattern] : []));
  if (denied.length === 0) return rule;
  if (denied.includes('*')) return 'deny';
  // The second spelling matches a path of the tree's as it is seen from outside.
  const spellings = denied.flatMap((pattern) => [pattern, `*/${pattern}`]);
  return { ...patternsOf(rule), ...Object.fromEntries(spellings.map((pattern) => [pattern, 'deny'])) };
}

/** The rules of a run's agent. They come after all of the user's, so they repeat what the user denies by name. */
export function rulesFor(access: Access, userConfigs: readonly string[]): Rules {
  const rules = { ...RULES[access] };
  for (const config of userConfigs.map((text): unknown => parse(text)).filter(UserConfig.is))
    for (const [tool, rule] of Object.entries(rules))
      // A user who denies every outside folder does not mean the tree.
      if (tool !== 'external_directory') rules[tool] = withDenyRules(rule, config.permission[tool]);
  return rules;
}
