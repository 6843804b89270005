import { isLeft } from 'fp-ts/lib/Either.js';
import { parseCandidate } from '../../../domain/config/effort.js';
import { tierAgents } from '../../../domain/delegation/agents.js';
import { DAY_MS, dayOf } from '../../../domain/money/amounts.js';
import { scoreOf } from '../../../domain/ranking/match.js';
import { servedModels } from '../../agents/served-models.js';
import type { Check } from '../check.js';
import { fine, listOf, note, run, type Finding } from '../finding.js';
import { factsAbout } from './models.js';

const FRESH_DAYS = 30;
const UPDATE = run('sonata catalog update');

function ageOf(name: string, what: string, fetchedAt: number, now: number): Finding {
  const detail = `${what}, fetched on ${dayOf(fetchedAt)}`;
  const isOld = now - fetchedAt > FRESH_DAYS * DAY_MS;
  return isOld ? note(name, `${detail}, over ${FRESH_DAYS} days ago`, UPDATE) : fine(name, detail);
}

const coverage = (all: readonly string[], missing: readonly string[]): string =>
  `${all.length - missing.length} of ${all.length}${missing.length > 0 ? ` (not ${listOf(missing)})` : ''}`;

export const checkCatalog: Check = async ({ catalog, clock }, { source }) => {
  const cached = await catalog.models();
  if (!cached) return [note('catalog', 'none is cached, so protocols, windows and list prices are unknown', UPDATE)];
  const models = source ? servedModels(source.config) : [];
  const unlisted = models.filter((model) => !factsAbout(model, cached)).map(({ key }) => key);
  const keys = models.map(({ key }) => key);
  const what = keys.length > 0 ? `models.dev lists ${coverage(keys, unlisted)} of your models` : 'models.dev';
  return [ageOf('catalog', what, cached.fetchedAt, clock.now())];
};

export const checkScores: Check = async ({ catalog, clock }, { source }) => {
  const scores = await catalog.scores();
  if (!scores) return [note('scores', 'none are cached, so the check for bare candidates cannot run', UPDATE)];
  if (!source) return [ageOf('scores', 'cached', scores.fetchedAt, clock.now())];
  const context = { config: source.config, scores, catalog: await catalog.models() };
  const ranked = [...new Set(tierAgents(source.config).flatMap(({ candidates }) => candidates.map(({ key }) => key)))];
  const unscored = ranked.filter((name) => {
    const candidate = parseCandidate(name);
    return isLeft(candidate) || !scoreOf(candidate.right, context);
  });
  const finding = ageOf(
    'scores',
    `for ${coverage(ranked, unscored)} of your candidates`,
    scores.fetchedAt,
    clock.now(),
  );
  return [{ ...finding, detail: `${finding.detail}. ${scores.credit}` }];
};
