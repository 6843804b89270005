import { isLeft, right } from 'fp-ts/lib/Either.js';
import { DAY_MS } from '../../domain/money/amounts.js';
import type { AttemptFilter, Needs, Result, Store } from '../../ports/index.js';
import { checkedConfig } from '../catalog/checked-config.js';
import { listedAgents, type ListedAgent } from './agent-listing.js';
import { contradictionsIn, type Contradiction } from './contradictions.js';
import { OBSERVED_DAYS, OBSERVED_DIMENSIONS, TrackRecords, type TrackRecord } from './track-record.js';

export interface ObservedAgent extends ListedAgent {
  readonly candidates: readonly (ListedAgent['candidates'][number] & { readonly observed?: TrackRecord })[];
  readonly contradictions?: readonly Contradiction[];
  /** Why no candidate has `observed`. */
  readonly ledgerProblem?: string;
}

async function trackRecords(store: Store, filter: AttemptFilter): Promise<Result<TrackRecords>> {
  const groups = await store.groups(filter, OBSERVED_DIMENSIONS);
  if (isLeft(groups)) return groups;
  const tasks = await store.wholeTasks(filter);
  return isLeft(tasks) ? tasks : right(new TrackRecords(groups.right, tasks.right));
}

export async function listAgents(
  { catalog, clock, configFiles, store }: Needs<'catalog' | 'clock' | 'configFiles' | 'store'>,
  directory: string,
): Promise<Result<ObservedAgent[]>> {
  const loaded = await checkedConfig({ catalog, configFiles }, directory);
  if (isLeft(loaded)) return loaded;
  const scores = await catalog.scores();
  const agents = listedAgents({ config: loaded.right.config, scores, catalog: scores && (await catalog.models()) });

  const observed = await trackRecords(store, { since: clock.now() - OBSERVED_DAYS * DAY_MS });
  if (isLeft(observed)) return right(agents.map((agent) => ({ ...agent, ledgerProblem: observed.left.message })));
  const records = observed.right;
  return right(
    agents.map((agent) => {
      const contradictions = contradictionsIn(agent, records);
      const candidates = agent.candidates.map((candidate) => ({ ...candidate, observed: records.of(candidate) }));
      return { ...agent, candidates, ...(contradictions.length > 0 && { contradictions }) };
    }),
  );
}
