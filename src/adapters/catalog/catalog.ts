import { join } from 'node:path';
import { right } from 'fp-ts/lib/Either.js';
import * as t from 'io-ts';
import { fail, messageOf } from '../../domain/problem.js';
import type { Catalog, ModelCatalog, Needs } from '../../ports/index.js';
import { parseJson } from '../system/json-file.js';
import type { Paths } from '../system/paths.js';
import { following, readIfPresent } from '../system/read-file.js';
import type { ProviderEntry } from './models-dev.js';

const Cache = t.type({
  version: t.literal(1),
  fetchedAt: t.number,
  providers: t.array(
    t.type({ id: t.string, name: t.string, models: t.array(t.type({ id: t.string, name: t.string })) }),
  ),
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

/** A cache that cannot be read is as good as none: everything works without it, and the next update replaces it. */
function readCache(path: string): ModelCatalog | undefined {
  try {
    const cache = parseJson(readIfPresent(path) ?? 'null');
    return Cache.is(cache) ? indexed(cache.fetchedAt, cache.providers) : undefined;
  } catch {
    return undefined;
  }
}

export function createCatalog({ state }: Pick<Paths, 'state'>, { http, clock }: Needs<'http' | 'clock'>): Catalog {
  const path = join(state, 'cache', 'models.json');
  const cached = following(path, () => readCache(path));
  return {
    models: () => Promise.resolve(cached()),
    async updateModels(onProgress) {
      const { MODELS_DEV_URL, readModelsDev } = await import('./models-dev.js');
      const body = await (await import('./download.js')).download(http, { url: MODELS_DEV_URL, onProgress });
      if (body._tag === 'Left') return body;
      const providers = readModelsDev(parseJson(new TextDecoder().decode(body.right)));
      if (providers.length === 0)
        return fail('unavailable', 'models.dev sent something that is not its catalog. Try again later.');
      const fetchedAt = clock.now();
      try {
        const { writePrivateFile } = await import('../system/write-file.js');
        await writePrivateFile(path, JSON.stringify({ version: 1, fetchedAt, providers }));
      } catch (error) {
        return fail('bad-file', `Cannot write ${path}: ${messageOf(error)}`);
      }
      return right(indexed(fetchedAt, providers));
    },
  };
}
