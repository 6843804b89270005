import { join } from 'node:path';
import * as t from 'io-ts';
import { isEffort } from '../../domain/config/effort.js';
import type { Catalog, Effort, ModelCatalog, Needs, ScoreBoard } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { parseJson } from '../system/outside-data.js';
import type { Paths } from '../system/paths.js';
import { statePath } from '../system/state-files.js';
import { cacheFile } from './cache-file.js';
import type { ProviderEntry } from './models-dev.js';

const ModelsCache = t.type({
  version: t.literal(1),
  fetchedAt: t.number,
  providers: t.array(
    t.type({ id: t.string, name: t.string, models: t.array(t.type({ id: t.string, name: t.string })) }),
  ),
});

const isKnownEffort = (value: unknown): value is Effort => typeof value === 'string' && isEffort(value);
const effort = new t.Type(
  'effort',
  isKnownEffort,
  (value, at) => (isKnownEffort(value) ? t.success(value) : t.failure(value, at)),
  t.identity,
);

const ScoresCache = t.type({
  version: t.literal(1),
  board: t.intersection([
    t.type({
      source: t.keyof({ 'artificial-analysis': null, epoch: null }),
      credit: t.string,
      fetchedAt: t.number,
      rows: t.array(
        t.intersection([
          t.type({ model: t.string, effort, score: t.number }),
          t.partial({ costPerTaskUsd: t.number, isDefault: t.boolean, releaseDate: t.string }),
        ]),
      ),
    }),
    t.partial({ index: t.type({ mix: t.type({ cacheRead: t.number, input: t.number, output: t.number }) }) }),
  ]),
});

const indexed = (fetchedAt: number, providers: readonly ProviderEntry[]): ModelCatalog => ({
  fetchedAt,
  providers: new Map(
    providers.map((provider) => [
      provider.id,
      { ...provider, models: new Map(provider.models.map((model) => [model.id, model])) },
    ]),
  ),
});

export function createCatalog(paths: Pick<Paths, 'state'>, { http, clock }: Needs<'http' | 'clock'>): Catalog {
  const caches = statePath(paths, 'caches');
  const models = cacheFile(join(caches, 'models.json'), (data) =>
    ModelsCache.is(data) ? indexed(data.fetchedAt, data.providers) : undefined,
  );
  const scores = cacheFile<ScoreBoard>(join(caches, 'scores.json'), (data) =>
    ScoresCache.is(data) ? data.board : undefined,
  );
  return {
    models: () => models.read(),
    scores: () => scores.read(),

    async updateModels(onProgress) {
      const { MODELS_DEV_URL, readModelsDev } = await import('./models-dev.js');
      const body = await (await import('./download.js')).download(http, { url: MODELS_DEV_URL, onProgress });
      if (body._tag === 'Left') return body;
      const providers = readModelsDev(parseJson(new TextDecoder().decode(body.right)));
      if (providers.length === 0)
        return fail('unavailable', 'models.dev sent something that is not its catalog. Try again later.');
      const fetchedAt = clock.now();
      return models.write({ version: 1, fetchedAt, providers }, indexed(fetchedAt, providers));
    },

    async updateScores(key, onProgress, ownMix) {
      const fetched =
        key === undefined
          ? await (await import('./epoch.js')).fetchEpoch(http, onProgress, ownMix)
          : await (await import('./artificial-analysis.js')).fetchArtificialAnalysis(http, key, onProgress);
      if (fetched._tag === 'Left') return fetched;
      const board = { ...fetched.right, fetchedAt: clock.now() };
      return scores.write({ version: 1, board }, board);
    },
  };
}
