import { isLeft, right } from 'fp-ts/lib/Either.js';
import { surroundingsOf } from '../../domain/config/surroundings.js';
import { DAY_MS } from '../../domain/money/amounts.js';
import { rankModels } from '../../domain/ranking/rank-models.js';
import type { AttemptFilter, Needs, Result } from '../../ports/index.js';
import { checkedConfig } from '../catalog/checked-config.js';
import { adviceFor, type Advised } from './advice.js';
import { listedAgents, type ListedAgent } from './agent-listing.js';
import { OBSERVED_DAYS, OBSERVED_DIMENSIONS, TrackRecords, type TrackRecord } from './track-record.js';

export interface ObservedAgent extends ListedAgent, Advised {
  readonly candidates: readonly (ListedAgent['candidates'][number] & { readonly observed?: TrackRecord })[];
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
  ports: Needs<'catalog' | 'clock' | 'configFiles' | 'credentials' | 'logins' | 'outcomes' | 'store'>,
  directory: string,
): Promise<Result<ObservedAgent[]>> {
  const { catalog, clock, configFiles, outcomes, store } = ports;
  const loaded = await checkedConfig({ catalog, configFiles }, directory);
  if (isLeft(loaded)) return loaded;
  const scored = { config: loaded.right.config, scores: await catalog.scores(), catalog: await catalog.models() };
  const agents = listedAgents(scored);

  const observed = await trackRecords({ outcomes, store }, { since: clock.now() - OBSERVED_DAYS * DAY_MS });
  if (isLeft(observed)) return right(agents.map((agent) => ({ ...agent, ledgerProblem: observed.left.message })));
  const records = observed.right;
  const ranking = rankModels(scored);
  // While the keys or the machine config cannot be read, the router serves no candidate.
  const around = await surroundingsOf(ports, loaded.right);
  return right(
    agents.map((agent) => ({
      ...agent,
      candidates: agent.candidates.map((candidate) => ({ ...candidate, observed: records.of(candidate) })),
      ...(isLeft(around) ? {} : adviceFor(agent, records, ranking, around.right)),
    })),
  );
}
