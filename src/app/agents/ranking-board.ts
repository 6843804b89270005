import { formatAgentName } from '../../domain/config/agent-name.js';
import { formatCandidate } from '../../domain/config/effort.js';
import { slotOf } from '../../domain/config/rankings.js';
import { bareCandidates } from '../../domain/ranking/bare-candidates.js';
import { shownIn } from '../../domain/ranking/figures.js';
import { rankModels, type RankingRequest } from '../../domain/ranking/rank-models.js';
import type { Board, BoardRow, Candidate, Role, Tier } from '../../ports/index.js';

export interface BoardRequest extends RankingRequest {
  readonly role: Role;
  readonly tier: Tier;
  /** The list as it stands. Without one, the board starts from the proposal. */
  readonly saved?: readonly Candidate[];
}

const TOO_DEAR = 'costs too much to be suggested for this tier';
const NOT_PROPOSED = 'your own choice: the catalog does not rank it';

/** The board of one list. It offers every model at each scored level, and whatever the list already holds. */
export function boardFor(request: BoardRequest): Board {
  const { role, tier, saved = [], scores } = request;
  const ranking = rankModels(request);
  const tiers = { [role]: { simple: saved, complex: [] } };
  const refused = bareCandidates({ ...request, config: { ...request.config, tiers } });

  // `key` and `key@default` are one slot, which a list may hold only once.
  const accepted = saved.filter((candidate) => !refused.some((bare) => bare.candidate === candidate));
  const spell = (candidate: Candidate): string =>
    formatCandidate(accepted.find((own) => slotOf(own) === slotOf(candidate)) ?? candidate);

  const shown = shownIn(request);
  const rows = new Map<string, BoardRow>();
  const offer = (candidate: Candidate, why: string, name = spell(candidate)): void => {
    if (!rows.has(name)) rows.set(name, { candidate: name, ...shown(candidate), why });
  };
  for (const { candidate, why } of ranking[tier]) offer(candidate, why);
  for (const { candidate } of ranking.normal) offer(candidate, TOO_DEAR);
  for (const { candidate, default: effort } of refused) {
    const fix = formatCandidate({ ...candidate, effort });
    offer({ ...candidate, effort }, 'its default level');
    offer(candidate, `needs an effort level: take it out, and put in one such as ${fix}`, candidate.key);
  }
  for (const candidate of accepted) offer(candidate, NOT_PROPOSED);

  const proposal = ranking[tier].map(({ candidate }) => spell(candidate));
  const offered = [...rows.values()];
  return {
    title: `Rank ${formatAgentName({ role, tier })}`,
    rows: offered,
    order: saved.length > 0 ? saved.map(formatCandidate) : proposal,
    proposal,
    credit: offered.some(({ score }) => score !== undefined) ? scores?.credit : undefined,
  };
}
