// The models of one gateway that a careful user would consider: current, for general work, and each only once.
import { AGENT_WINDOW } from '../../domain/known/local-servers.js';
import { modelIn } from '../../domain/known/model-facts.js';
import { DAY_MS } from '../../domain/money/amounts.js';
import { catalogIdOf, KNOWN_PROVIDERS } from '../../domain/known/providers.js';
import type { ModelCatalog } from '../../ports/index.js';
import { canBeAgent, type Offer } from './offers.js';

/** `:free` and its like are rationed, a contributor pays with their data, and Claude is what the user already has. */
const NOT_SUGGESTED = /\/.*:[a-z]+$|-(free|contributor)$|(^|\/)claude-/;
/** Made for one other job, or a dearer way to call a model that is listed anyway. */
const SPECIAL =
  /guard|search|computer-use|robotics|voxtral|daybreak|customtools|chat-latest|codex-spark|non-reasoning|^(labs-|openrouter\/)|-(fim|highspeed|fast|flashx)\b|\dv\b/i;
const PREVIEW = /\b(preview|exp|experimental|alpha|beta)\b/i;
/** Dollars per million tokens of output. Dearer models are made for single hard questions. */
const DEAREST_OUTPUT = 60;
/** A hosted model of under 20 billion parameters, which loses its way in an agent's work. */
const TINY = /-1?\db\b/i;
const YEAR_MS = 365 * DAY_MS;
/** The sizes of one generation come out within weeks. */
const SAME_LAUNCH_MS = 21 * DAY_MS;
/** Within one family, prices further apart than this mean different sizes. */
const SAME_SIZE = 2.5;
/** A list longer than this is a marketplace's, where most models are ones that nobody else serves. */
const MARKETPLACE = 60;

export const releasedAt = ({ facts }: Offer): number => Date.parse(facts?.releaseDate ?? '');
const outputRate = ({ price }: Offer): number => price?.output ?? NaN;

/** Those that pass, unless too few do to give a cheap model and a strong one. */
export function preferring(offers: readonly Offer[], passes: (offer: Offer) => boolean, least = 2): readonly Offer[] {
  const passing = offers.filter(passes);
  return passing.length >= least ? passing : offers;
}

const isSameFamily = (a: Offer, b: Offer): boolean =>
  a.facts?.family !== undefined && a.facts.family === b.facts?.family;

const isSameModel = (a: Offer, b: Offer): boolean =>
  (a.aliasOf ?? a.id) === (b.aliasOf ?? b.id) ||
  (a.facts !== undefined && a.facts.id === b.facts?.id) ||
  (isSameFamily(a, b) && releasedAt(a) === releasedAt(b) && outputRate(a) > 0 && outputRate(a) === outputRate(b));

/** Of one model's names: one that the catalog prices, then one that will not move to another model, then the shortest. */
function withoutTwins(offers: readonly Offer[]): Offer[] {
  const byName = offers.toSorted(
    (a, b) =>
      Number(!a.facts) - Number(!b.facts) ||
      Number(a.id.endsWith('latest')) - Number(b.id.endsWith('latest')) ||
      a.id.length - b.id.length,
  );
  return offers.filter((offer) => offer === byName.find((other) => isSameModel(offer, other)));
}

/** With no family to go by, any model may stand for a preview. */
const mayReplace = (other: Offer, offer: Offer): boolean =>
  offer.facts?.family === undefined ? isPreview(offer) : isSameFamily(other, offer);

const succeeds = (newer: Offer, older: Offer): boolean =>
  isSameFamily(newer, older) &&
  releasedAt(newer) > releasedAt(older) + (outputRate(newer) === outputRate(older) ? 0 : SAME_LAUNCH_MS) &&
  Math.abs(Math.log(outputRate(newer) / outputRate(older))) <= Math.log(SAME_SIZE);

const isPreview = ({ id, facts }: Offer): boolean => facts?.status !== undefined || PREVIEW.test(id);
const isSettled = (offer: Offer): boolean => !isPreview(offer) && !offer.id.endsWith('latest');

function current(offers: readonly Offer[]): readonly Offer[] {
  const newest = Math.max(...preferring(offers, isSettled, 1).map(releasedAt).filter(Number.isFinite));
  const isWithin = (age: number) => (offer: Offer) => !(newest - releasedAt(offer) > age);
  const recent = preferring(offers, isWithin(YEAR_MS));
  // A preview or a moving name stays where it is all that its family has.
  const settled = preferring(
    recent,
    (offer) => isSettled(offer) || !recent.some((other) => isSettled(other) && mayReplace(other, offer)),
  );
  const latest = preferring(settled, (offer) => !settled.some((other) => succeeds(other, offer)));
  return preferring(latest, isWithin(YEAR_MS / 2), 3);
}

/** How many of the presets serve it. */
export const sellersOf = ({ id }: Offer, catalog: ModelCatalog | undefined): number =>
  KNOWN_PROVIDERS.filter(({ name }) => modelIn(catalog?.providers.get(catalogIdOf(name)), id)).length;

export function shortlist(offers: readonly Offer[], catalog: ModelCatalog | undefined): readonly Offer[] {
  let pool: readonly Offer[] = offers.filter((offer) => canBeAgent(offer) && !offer.isDeprecated && !offer.isUnproven);
  pool = preferring(pool, ({ contextWindow = AGENT_WINDOW }) => contextWindow >= AGENT_WINDOW, 1);
  pool = preferring(pool, ({ id }) => !NOT_SUGGESTED.test(id), 1);
  pool = preferring(pool, (offer) => !SPECIAL.test(offer.id) && !(outputRate(offer) > DEAREST_OUTPUT), 1);
  // What a vendor gives away, it rations.
  pool = preferring(withoutTwins(pool), (offer) => !offer.facts || (outputRate(offer) !== 0 && !TINY.test(offer.id)));
  if (pool.length > MARKETPLACE) pool = preferring(pool, (offer) => sellersOf(offer, catalog) > 1);
  return current(pool);
}
