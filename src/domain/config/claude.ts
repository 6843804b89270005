import type { ClaudeSettings } from '../../ports/index.js';
import { parseAgentName } from './agent-name.js';
import type { WrittenConfig } from './grammar.js';
import { MODELS } from './models.js';
import { quote } from './problem.js';
import type { Reading } from './reading.js';
import { requireRole } from './roles.js';

/** The judge is a model of the machine config. The agents are those of each session's own config. */
export function resolveClaude(file: WrittenConfig, reading: Reading): ClaudeSettings | undefined {
  const { claude, models } = file;
  if (!claude) return undefined;
  const { judge } = claude;
  if (judge) {
    const path = ['claude', 'judge'];
    reading.requireDeclared(path, judge.key, models, MODELS);
    const model = models?.get(judge.key);
    if (model && model.gateway === undefined)
      reading.report(
        path,
        `${quote(judge.key)} has no gateway, and only the router asks the judge. Name a model that has one.`,
      );
  }
  for (const key of ['when_limited', 'explore', 'general_purpose'] as const) {
    const agent = parseAgentName(claude[key] ?? '');
    if (agent) requireRole(['claude', key], agent.role, file, reading);
  }
  return {
    judge: judge ?? undefined,
    whenLimited: claude.when_limited ?? undefined,
    explore: claude.explore ?? undefined,
    generalPurpose: claude.general_purpose ?? undefined,
  };
}
