import { map, right } from 'fp-ts/lib/Either.js';
import type { DownloadProgress, ModelCatalog, Needs, Result } from '../ports/index.js';

export interface CatalogSummary {
  readonly models: { readonly providers: number; readonly models: number; readonly fetchedAt: number } | null;
}

function summarise(catalog: ModelCatalog | undefined): CatalogSummary {
  if (!catalog) return { models: null };
  const models = [...catalog.providers.values()].reduce((sum, provider) => sum + provider.models.size, 0);
  return { models: { providers: catalog.providers.size, models, fetchedAt: catalog.fetchedAt } };
}

export const describeCatalog = async ({ catalog }: Needs<'catalog'>): Promise<Result<CatalogSummary>> =>
  right(summarise(await catalog.models()));

export const updateCatalog = async (
  { catalog }: Needs<'catalog'>,
  onProgress: (progress: DownloadProgress) => void,
): Promise<Result<CatalogSummary>> => map(summarise)(await catalog.updateModels(onProgress));
