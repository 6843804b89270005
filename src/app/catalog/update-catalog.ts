import { right } from 'fp-ts/lib/Either.js';
import { DAY_MS } from '../../domain/money/amounts.js';
import { sumOf } from '../../domain/money/tally.js';
import type { BareCandidate } from '../../domain/ranking/bare-candidates.js';
import { mixOf } from '../../domain/ranking/token-mix.js';
import type { Config, DownloadProgress, ModelCatalog, Needs, Result, ScoreBoard, TokenMix } from '../../ports/index.js';
import { refusedCandidates } from './explain-bare-candidates.js';

/** The name that the user's Artificial Analysis key is stored under. */
const SCORES_KEY_NAME = 'artificialanalysis';

export interface CatalogSummary {
  readonly models: { readonly providers: number; readonly models: number; readonly fetchedAt: number } | null;
  readonly scores: (Omit<ScoreBoard, 'rows'> & { readonly models: number; readonly rows: number }) | null;
  readonly jevBench: { readonly revision: string; readonly systems: number; readonly fetchedAt: number } | null;
}

export type CatalogSource = keyof CatalogSummary;

export interface SourceOutcome {
  readonly source: CatalogSource;
  readonly ok: boolean;
  /** Why the fetch failed, and the fix. What was cached is kept. */
  readonly error?: string;
}

export interface CatalogUpdate extends CatalogSummary {
  readonly sources: readonly SourceOutcome[];
  /** The candidates for which a config is now refused, each with the path of that config. */
  readonly refused: readonly (BareCandidate & { readonly path: string })[];
}

export interface UpdateRequest {
  readonly directory: string;
  /** Gets the bytes of all sources together. */
  readonly onProgress?: (progress: DownloadProgress) => void;
}

function summariseModels({ providers, fetchedAt }: ModelCatalog): CatalogSummary['models'] {
  const models = sumOf([...providers.values()], (provider) => provider.models.size);
  return { providers: providers.size, models, fetchedAt };
}

const summariseScores = ({ rows, ...board }: ScoreBoard): CatalogSummary['scores'] => ({
  ...board,
  models: new Set(rows.map((row) => row.model)).size,
  rows: rows.length,
});

async function summarise({ catalog, classifier }: Needs<'catalog' | 'classifier'>): Promise<CatalogSummary> {
  const [models, scores, jevBench] = [await catalog.models(), await catalog.scores(), await classifier.scores()];
  return {
    models: models ? summariseModels(models) : null,
    scores: scores ? summariseScores(scores) : null,
    jevBench: jevBench ? { ...jevBench, systems: jevBench.systems.length } : null,
  };
}

export const describeCatalog = async (ports: Needs<'catalog' | 'classifier'>): Promise<Result<CatalogSummary>> =>
  right(await summarise(ports));

type Ports = Needs<'catalog' | 'classifier' | 'configFiles' | 'credentials'> & Partial<Needs<'clock' | 'store'>>;
type Fetch = (ports: Ports, onProgress: (progress: DownloadProgress) => void) => Promise<Result<unknown>>;

const MIX_DAYS = 30;

/** A ledger that cannot be read must not keep the scores away: the usual mix serves. */
async function ownMix({ clock, store }: Ports): Promise<TokenMix | undefined> {
  const groups = clock && (await store?.groups({ since: clock.now() - MIX_DAYS * DAY_MS }, []));
  return groups?._tag === 'Right' ? mixOf(groups.right.map(({ sums }) => sums)) : undefined;
}

const FETCHES: readonly (readonly [CatalogSource, Fetch])[] = [
  ['models', ({ catalog }, onProgress) => catalog.updateModels(onProgress)],
  [
    'scores',
    async (ports, onProgress) => {
      const keys = await ports.credentials.keys();
      if (keys._tag === 'Left') return keys;
      return ports.catalog.updateScores(keys.right.get(SCORES_KEY_NAME)?.[0], onProgress, await ownMix(ports));
    },
  ],
];

const JEVBENCH: (typeof FETCHES)[number] = ['jevBench', ({ classifier }) => classifier.updateScores()];

/** This folder's config and the machine's, by path. */
async function configsFor({ configFiles }: Ports, directory: string): Promise<Map<string, Config>> {
  const loaded = [await configFiles.forDirectory(directory), await configFiles.machine()];
  return new Map(loaded.flatMap((one) => (one._tag === 'Right' ? [[one.right.path, one.right.config]] : [])));
}

/** Fetches every source at once. One that fails is reported in `sources`, and does not stop the others. */
export async function updateCatalog(
  ports: Ports,
  { directory, onProgress }: UpdateRequest,
): Promise<Result<CatalogUpdate>> {
  const received = new Map<CatalogSource, number>();
  const configs = await configsFor(ports, directory);
  const usesJev = [...configs.values()].some(({ autoRoute }) => autoRoute);
  const outcomes = [...FETCHES, ...(usesJev ? [JEVBENCH] : [])].map(async ([source, fetch]): Promise<SourceOutcome> => {
    const fetched = await fetch(ports, ({ receivedBytes }) => {
      received.set(source, receivedBytes);
      onProgress?.({ receivedBytes: [...received.values()].reduce((sum, bytes) => sum + bytes) });
    });
    return fetched._tag === 'Right' ? { source, ok: true } : { source, ok: false, error: fetched.left.message };
  });
  const sources = await Promise.all(outcomes);
  const scores = await ports.catalog.scores();
  const refused = [...configs].flatMap(([path, config]) =>
    refusedCandidates(config, scores).map((bare) => ({ ...bare, path })),
  );
  return right({ ...(await summarise(ports)), sources, refused });
}
