import type {
  Candidate,
  Config,
  ModelCatalog,
  ModelConfig,
  ModelFacts,
  ScoreBoard,
  ScoreRow,
} from '../../ports/index.js';
import { EFFORTS } from '../config/effort.js';
import { factsForChoosing, modelIn } from '../known/model-facts.js';
import { DAY_MS } from '../money/amounts.js';
import { groupBy } from '../money/tally.js';
import { asDisplayed, FULL_DATE, slugOf, spellingsOf, undated } from './names.js';

export interface ScoreContext {
  readonly config: Pick<Config, 'models' | 'gateways'>;
  readonly scores: ScoreBoard | undefined;
  readonly catalog: ModelCatalog | undefined;
}

/** One model's rows, one for each effort, from the lowest. */
export type Family = readonly ScoreRow[];

/** A row with a cost can be ranked, which counts for more than being the source's default. */
const standingOf = (row: ScoreRow): number => (row.costPerTaskUsd === undefined ? 0 : 2) + (row.isDefault ? 1 : 0);

/** Of rows at one effort, the best for ranking stays, whatever their order. */
function familyFrom(rows: readonly ScoreRow[]): Family {
  const best = rows.toSorted(
    (a, b) => standingOf(b) - standingOf(a) || b.score - a.score || (a.costPerTaskUsd ?? 0) - (b.costPerTaskUsd ?? 0),
  );
  return EFFORTS.flatMap((effort) => best.find((row) => row.effort === effort) ?? []);
}

/** NaN where either date is unknown. */
const timeApart = (row: ScoreRow, releaseDate = ''): number =>
  Math.abs(Date.parse(row.releaseDate ?? '') - Date.parse(releaseDate));

type FindFamily = (slug: string, releaseDate?: string) => Family | undefined;

function indexOf({ rows }: ScoreBoard): FindFamily {
  const listed = groupBy(rows, ({ model }) => slugOf(model));
  const dated = [...listed.keys()].filter((slug) => FULL_DATE.test(slug));
  const dateOf = (slug: string): number => Number(slug.slice(undated(slug).length).replaceAll('-', ''));
  // An undated id is the newest snapshot, but one snapshot never stands for another.
  const newest = new Map(dated.sort((a, b) => dateOf(a) - dateOf(b)).map((slug) => [undated(slug), listed.get(slug)]));
  const snapshots = groupBy(rows, ({ model }) => undated(slugOf(model)));
  return (slug, releaseDate) => {
    // A vendor moves a plain id on to each new snapshot, and the catalog's date says which one it is now.
    const [nearest] = (snapshots.get(slug) ?? [])
      .filter((row) => timeApart(row, releaseDate) >= 0)
      .sort((a, b) => timeApart(a, releaseDate) - timeApart(b, releaseDate) || b.score - a.score);
    if (nearest) return [nearest];
    const found = listed.get(slug) ?? listed.get(undated(slug)) ?? newest.get(slug);
    return found && familyFrom(found);
  };
}

const indexes = new WeakMap<ScoreBoard, FindFamily>();

function displayNames({ native }: ModelConfig, { config, catalog }: ScoreContext): string[] {
  if (!native) return [];
  const providers = config.gateways.get(native.gateway)?.pricingProviders ?? [];
  return providers.flatMap((provider) => modelIn(catalog?.providers.get(provider), native.id)?.name ?? []);
}

export function factsFor({ native }: ModelConfig, { config, catalog }: ScoreContext): ModelFacts | undefined {
  const gateway = native && config.gateways.get(native.gateway);
  return gateway && factsForChoosing(catalog, gateway, native.id);
}

/** Vendors use a name again for a new model. A preview and its release are closer together than this. */
const SAME_RELEASE_MS = 120 * DAY_MS;

/** A model's rows. Empty if the scores do not know it. */
export function familyFor(model: ModelConfig, context: ScoreContext): Family {
  const { config, scores } = context;
  const id = model.native?.id ?? model.harness?.id;
  if (!scores || id === undefined) return [];
  const find = indexes.get(scores) ?? indexOf(scores);
  indexes.set(scores, find);
  const slugs = [...spellingsOf(id, [...config.gateways.keys()]), ...displayNames(model, context).map(slugOf)];
  if (!scores.index) return slugs.map((slug) => find(slug)).find(Boolean) ?? [];
  // An index has no levels, so matching its display names more widely can get no config refused.
  const facts = factsFor(model, context);
  const names = [...slugs, ...(facts ? [slugOf(facts.name.replace(/^[^:]*: /, ''))] : [])];
  const families = [...names, ...names.map(asDisplayed)].map((name) => find(name, facts?.releaseDate));
  return (
    families.find((family) => family?.every((row) => !(timeApart(row, facts?.releaseDate) > SAME_RELEASE_MS))) ?? []
  );
}

/** The rows of the model with this key in the config. */
export function familyOf(key: string, context: ScoreContext): Family {
  const model = context.config.models.get(key);
  return model ? familyFor(model, context) : [];
}

type Levelled = Pick<ScoreRow, 'effort' | 'isDefault'>;

/** The row that the source means by the model's plain name. */
export const defaultRowOf = <Row extends Levelled>(family: readonly Row[]): Row | undefined =>
  family.find((row) => row.isDefault) ?? family.find((row) => row.effort === 'default') ?? family.at(-1);

export const hasLevels = (family: readonly Levelled[]): boolean => family.some((row) => row.effort !== 'default');

/** The row of a saved candidate. A bare one is scored at its model's default row, as is every level on an index. */
export function scoreOf({ key, effort }: Candidate, context: ScoreContext): ScoreRow | undefined {
  const family = familyOf(key, context);
  return effort && !context.scores?.index ? family.find((row) => row.effort === effort) : defaultRowOf(family);
}
