import { right } from 'fp-ts/lib/Either.js';
import { formatCandidate } from '../../domain/config/effort.js';
import type { Outcome, Result } from '../../ports/index.js';
import { pairId, type Pair, type Trial } from './pair.js';

/**
 * The latest of the team's outcomes for the same work, as the pair's own. Another config has other names, and a shallow
 * clone another id, so the pair is named again as that member would have named it.
 */
async function borrowed(trial: Trial, pair: Pair, outcomes: readonly Outcome[]): Promise<Outcome | undefined> {
  const { candidate, gateway, modelId, served } = pair.entrant;
  for (const outcome of outcomes.toReversed()) {
    if (outcome.trial?.task !== pair.digest || outcome.served !== served || outcome.effort !== candidate.effort)
      continue;
    const key = formatCandidate({ key: outcome.model, effort: outcome.effort });
    const theirs = { ...pair.entrant, key, gateway: outcome.gateway };
    if (outcome.id === pair.id || outcome.id === (await pairId(trial, theirs, outcome.trial)))
      return { ...outcome, id: pair.id, model: candidate.key, gateway, modelId };
  }
  return undefined;
}

/** The outcome of each pair that has one, under its id. The team's that were `seen` serve if its database has since gone. */
export async function outcomesOf(
  trial: Trial,
  pairs: readonly Pair[],
  seen: readonly Outcome[] = [],
): Promise<Result<Outcome[]>> {
  const all = await trial.ports.outcomes.list({ source: 'trial' });
  if (all._tag === 'Left') return all;
  const own = new Map(all.right.filter(({ member }) => member === undefined).map((outcome) => [outcome.id, outcome]));
  const others = trial.redo ? [] : [...seen, ...all.right].filter(({ member }) => member !== undefined);
  const found = await Promise.all(pairs.map(async (pair) => own.get(pair.id) ?? borrowed(trial, pair, others)));
  return right(found.filter((outcome) => outcome !== undefined));
}
