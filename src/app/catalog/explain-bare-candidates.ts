import { formatKeyPath, type KeyPath } from '../../domain/config/problem.js';
import { groupBy } from '../../domain/money/tally.js';
import { bareCandidates, type BareCandidate } from '../../domain/ranking/bare-candidates.js';
import type { Config, LoadedConfig, Needs, ScoreBoard } from '../../ports/index.js';

/** The names from models.dev play no part: the router refreshes them unasked, which must never stop a config. */
export const refusedCandidates = (config: Config, scores: ScoreBoard | undefined): BareCandidate[] =>
  bareCandidates({ config, scores, catalog: undefined });

/** A line for each model that a config's tiers name with no level though it is scored by level, if there is any. */
export async function explainBareCandidates(
  { configFiles }: Needs<'configFiles'>,
  { path, config }: LoadedConfig,
  scores: ScoreBoard,
): Promise<string | undefined> {
  const found = refusedCandidates(config, scores);
  if (found.length === 0) return undefined;
  // The older shape has no [tiers] to point into.
  if (config.legacy) return [...new Set(found.map(({ message }) => `${path}: ${message}`))].join('\n');
  const lineOf = await configFiles.findLines(path);
  const byModel = groupBy(found, ({ message }) => message);
  const lines = [...byModel].map(([message, places]) => {
    const [first = [], ...others] = places.map(({ role, tier, index }): KeyPath => ['tiers', role, tier, index]);
    const line = lineOf(first);
    const also = others.length > 0 ? ` It is also at ${others.map(formatKeyPath).join(', ')}.` : '';
    return `${path}${line ? `:${line}` : ''}: ${formatKeyPath(first)}: ${message}${also}`;
  });
  return lines.join('\n');
}
