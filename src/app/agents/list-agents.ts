import { isLeft, right } from 'fp-ts/lib/Either.js';
import { DAY_MS } from '../../domain/money/amounts.js';
import type { AttemptFilter, Needs, Result } from '../../ports/index.js';
import { checkedConfig } from '../catalog/checked-config.js';
import { listedAgents, type ListedAgent } from './agent-listing.js';
import { advisedOrder, contradictionsIn, type Contradiction } from './contradictions.js';
import { OBSERVED_DAYS, OBSERVED_DIMENSIONS, TrackRecords, type TrackRecord } from './track-record.js';

export interface ObservedAgent extends ListedAgent {
  readonly candidates: readonly (ListedAgent['candidates'][number] & { readonly observed?: TrackRecord })[];
  readonly contradictions?: readonly Contradiction[];
  /** The candidates that the router tries, where the ledger supports another order of them. */
  readonly advisedOrder?: readonly string[];
  /** Why no candidate has `observed`. */
  readonly ledgerProblem?: string;
}

async function trackRecords(
  { outcomes, store }: Needs<'outcomes' | 'store'>,
  filter: AttemptFilter,
): Promise<Result<TrackRecords>> {
  const groups = await store.groups(filter, OBSERVED_DIMENSIONS);
  if (isLeft(groups)) return groups;
  const tasks = await store.wholeTasks(filter);
  if (isLeft(tasks)) return tasks;
  const judged = await outcomes.list(filter);
  return isLeft(judged) ? judged : right(new TrackRecords(groups.right, tasks.right, judged.right));
}

export async function listAgents(
  { catalog, clock, configFiles, outcomes, store }: Needs<'catalog' | 'clock' | 'configFiles' | 'outcomes' | 'store'>,
  directory: string,
): Promise<Result<ObservedAgent[]>> {
  const loaded = await checkedConfig({ catalog, configFiles }, directory);
  if (isLeft(loaded)) return loaded;
  const scores = await catalog.scores();
  const agents = listedAgents({ config: loaded.right.config, scores, catalog: await catalog.models() });

  const observed = await trackRecords({ outcomes, store }, { since: clock.now() - OBSERVED_DAYS * DAY_MS });
  if (isLeft(observed)) return right(agents.map((agent) => ({ ...agent, ledgerProblem: observed.left.message })));
  const records = observed.right;
  return right(
    agents.map((agent) => {
      const contradictions = contradictionsIn(agent, records);
      const candidates = agent.candidates.map((candidate) => ({ ...candidate, observed: records.of(candidate) }));
      return {
        ...agent,
        candidates,
        ...(contradictions.length > 0 && { contradictions, advisedOrder: advisedOrder(agent, records) }),
      };
    }),
  );
}
