// A better order for a tier. `sonata agents` and the page both show this one.
import { withoutEffort } from '../../domain/config/effort.js';
import { slotOf } from '../../domain/config/rankings.js';
import { credentialFor } from '../../domain/config/keyring.js';
import { shellWord } from '../../domain/config/shell-word.js';
import type { Surroundings } from '../../domain/config/surroundings.js';
import { AGENT_WINDOW } from '../../domain/known/local-servers.js';
import { inTheirPlaces } from '../../domain/ranking/in-their-places.js';
import type { Ranking } from '../../domain/ranking/rank-entries.js';
import type { Candidate } from '../../ports/index.js';
import type { ListedAgent } from './agent-listing.js';
import { contradictionsIn, supportedOrder, type Contradiction } from './contradictions.js';
import type { TrackRecords } from './track-record.js';

export interface Advice {
  readonly basis: 'ledger' | 'benchmark';
  /** Only candidates that the router can serve. The others keep their places. */
  readonly order: readonly string[];
  /** Saves the order, when it is run where the config applies. */
  readonly command: string;
}

export interface Advised {
  readonly contradictions?: readonly Contradiction[];
  readonly advice?: Advice;
}

type Listed = ListedAgent['candidates'][number];

/** Each of Claude Code's requests carries one, so a gateway that runs on it has its key. */
const SESSIONS_OWN = { secret: '', headers: {} };

const candidateOf = ({ key, effort }: Listed): Candidate => ({ key: withoutEffort(key), effort });

/** An avoided gateway is where the user wants it, however well it does. */
function mayMove(listed: Listed, around: Surroundings): boolean {
  const { models, gateways, avoidGateways } = around.source.config;
  const native = models.get(candidateOf(listed).key)?.native;
  const gateway = native && gateways.get(native.gateway);
  if (!gateway || native.contextWindow < AGENT_WINDOW || avoidGateways.includes(gateway.name)) return false;
  return credentialFor(gateway, { ...around, claudeCredential: SESSIONS_OWN })._tag === 'Right';
}

/** One that has no score keeps its place. */
function benchmarkOrder({ tier, candidates }: ListedAgent, ranking: Ranking): Listed[] {
  // What is too dear to be proposed for `simple` goes after all that is not.
  const ranked = (tier ? [...ranking[tier], ...ranking.normal] : []).filter(({ score }) => score !== undefined);
  const placeOf = (listed: Listed): number =>
    ranked.findIndex(({ candidate }) => slotOf(candidate) === slotOf(candidateOf(listed)));
  const scored = candidates.filter((listed) => placeOf(listed) >= 0).sort((a, b) => placeOf(a) - placeOf(b));
  return inTheirPlaces(candidates, scored);
}

function adviceOf(basis: Advice['basis'], name: string, candidates: readonly Listed[]): Advice {
  const order = candidates.map(({ key }) => key);
  return { basis, order, command: `sonata agents --rank ${name} --order ${shellWord(order.join())}` };
}

/** Following it ends it: the new order is one that neither the ledger nor the benchmark would change. */
export function adviceFor(whole: ListedAgent, records: TrackRecords, ranking: Ranking, around: Surroundings): Advised {
  const agent = { ...whole, candidates: whole.candidates.filter((listed) => mayMove(listed, around)) };
  const isSaved = (order: readonly Listed[]): boolean => order.every((each, at) => each === agent.candidates[at]);
  const supported = supportedOrder(agent, records);
  // The benchmark knows nothing of how work went here, so it yields to every figure of the user's own.
  const isJudged = agent.candidates.some((listed) => records.outcomesOf(listed).length > 0);
  const suggested = isJudged ? supported : benchmarkOrder({ ...agent, candidates: supported }, ranking);
  const isSound = contradictionsIn({ ...agent, candidates: suggested }, records).length === 0;
  const order = isSound ? suggested : supported;
  if (isSaved(order)) return {};
  if (isSaved(supported)) return { advice: adviceOf('benchmark', agent.name, order) };
  return { contradictions: contradictionsIn(agent, records), advice: adviceOf('ledger', agent.name, order) };
}
