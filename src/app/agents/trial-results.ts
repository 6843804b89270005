// This repository's trials, as `agents`, its editor and the page show them.
import { formatAgentName } from '../../domain/config/agent-name.js';
import { formatCandidate } from '../../domain/config/effort.js';
import { tiersOf } from '../../domain/config/tiers.js';
import { toUsd } from '../../domain/money/amounts.js';
import { inTheirPlaces } from '../../domain/ranking/in-their-places.js';
import { trialFrontier, trialOrder, weighedCost } from '../../domain/ranking/trial-order.js';
import { trialScores, type TrialScore } from '../../domain/ranking/trial-scores.js';
import type { Candidate, Config, Outcome, Role, Tier } from '../../ports/index.js';
import { entrantOf } from '../trial/entrant.js';
import { figuresOf, type TrialFigures } from '../trial/figures.js';

export interface TriedCandidate extends TrialFigures {
  readonly lastTriedAt: number;
  /** Its place on the frontier's axis of cost. */
  readonly costPerTaskUsd?: number;
  readonly isOnFrontier: boolean;
}

export interface SuggestedList {
  readonly name: string;
  readonly role: Role;
  readonly tier: Tier;
  readonly order: readonly string[];
}

export interface TrialResults {
  /** The highest share solved first. Two keys for one model have a row each. */
  readonly candidates: readonly TriedCandidate[];
  readonly hasSameTasks: boolean;
  /** Only the lists that would change. */
  readonly suggestions: readonly SuggestedList[];
}

type Route = Pick<Outcome, 'gateway' | 'modelId' | 'effort'>;

/** A key is only a name in one config, so a candidate is known by what it resolves to. */
const addressOf = ({ gateway, modelId, effort = 'default' }: Route): string =>
  JSON.stringify([gateway, modelId, effort]);

/** Another member's outcome goes by this config's names for the same model, and is left out if it has none. */
function inOwnNames(config: Config, outcomes: readonly Outcome[]): Outcome[] {
  const entrants = [...config.models.keys()].map((key) => entrantOf(config, { key }));
  return outcomes.flatMap((outcome) =>
    outcome.member === undefined
      ? outcome
      : entrants
          .filter(({ served }) => served === outcome.served)
          .map(({ gateway, modelId }) => ({ ...outcome, gateway, modelId })),
  );
}

/** Absent when none of the config's models has been tried. */
export function trialResults(config: Config, all: readonly Outcome[]): TrialResults | undefined {
  const outcomes = inOwnNames(config, all);
  const routeOf = (candidate: Candidate): Route => ({ ...entrantOf(config, candidate), effort: candidate.effort });
  const scores = trialScores(outcomes.map((outcome) => ({ ...outcome, model: addressOf(outcome), effort: undefined })));
  const scoreOf = (candidate: Candidate): TrialScore | undefined =>
    scores.find(({ key }) => key === addressOf(routeOf(candidate)));
  const lists = Object.entries(config.tiers).flatMap(([role, own]) =>
    tiersOf(own).map((tier) => ({ role, tier, saved: own[tier] ?? [] })),
  );

  const listed = lists.flatMap(({ saved }) => saved);
  const efforts = [...new Set(outcomes.map(({ effort }) => effort))];
  const possible = [...config.models.keys()].flatMap((key) => efforts.map((effort) => ({ key, effort })));
  const named = scores.flatMap((score) => {
    const isIt = (candidate: Candidate): boolean => scoreOf(candidate) === score;
    const names = listed.some(isIt) ? listed.filter(isIt) : possible.filter(isIt).slice(0, 1);
    return [...new Set(names.map(formatCandidate))].map((key) => ({ key, score }));
  });
  const [first] = named;
  if (!first) return undefined;

  const frontier = trialFrontier(named.map(({ score }) => score));
  const candidates = named.map(({ key, score }) => {
    const cost = weighedCost(score);
    return {
      ...figuresOf(key, score),
      lastTriedAt: score.lastTriedAt,
      costPerTaskUsd: cost && toUsd(cost) / score.tasks,
      isOnFrontier: frontier.includes(score),
    };
  });
  const suggestions = lists.flatMap(({ role, tier, saved }) => {
    // An avoided gateway is where the user wants it, however well it did.
    const items = saved.map((candidate) => ({
      key: formatCandidate(candidate),
      isServed: config.models.get(candidate.key)?.native !== undefined,
      score: config.avoidGateways.includes(routeOf(candidate).gateway) ? undefined : scoreOf(candidate),
    }));
    // The router skips a harness-only model, so it is ranked only in a list of nothing else.
    const served = items.filter(({ isServed }) => isServed);
    const order = inTheirPlaces(items, trialOrder(served.length > 0 ? served : items, tier, scores));
    if (order.every((item, place) => item === items[place])) return [];
    return { name: formatAgentName({ role, tier }), role, tier, order: order.map(({ key }) => key) };
  });
  const hasSameTasks = named.every(
    ({ score }) =>
      score.tasks === first.score.tasks && [...score.results.keys()].every((task) => first.score.results.has(task)),
  );
  return { candidates, hasSameTasks, suggestions };
}
