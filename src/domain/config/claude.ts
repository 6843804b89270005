import type { ClaudeSettings } from '../../ports/index.js';
import type { WrittenConfig } from './grammar.js';
import { MODELS } from './models.js';
import { quote } from './problem.js';
import type { Reading } from './reading.js';

/** The judge is a model of the machine config. The agents are those of each session's own config. */
export function resolveClaude({ claude, models }: WrittenConfig, reading: Reading): ClaudeSettings | undefined {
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
  return {
    judge: judge ?? undefined,
    whenLimited: claude.when_limited ?? undefined,
    explore: claude.explore ?? undefined,
    generalPurpose: claude.general_purpose ?? undefined,
  };
}
