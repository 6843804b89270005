import type { CatalogProvider, GatewayConfig, ModelCatalog, ModelFacts } from '../ports/index.js';
import { knownProvidersAt } from './origins.js';

/** Where sonata's name for a provider differs from the catalog's. */
const CATALOG_IDS: Readonly<Record<string, string>> = { gemini: 'google' };

const withoutVersion = (url: string): string => url.replace(/\/v\d\w*$/, '');

function findProviderAt(catalog: ModelCatalog, baseUrl: string): CatalogProvider | undefined {
  const listed = [...catalog.providers.values()].find(
    (provider) => provider.baseUrl && withoutVersion(provider.baseUrl) === withoutVersion(baseUrl),
  );
  if (listed) return listed;
  // The catalog gives no URL for a vendor with an SDK of its own.
  const known = knownProvidersAt(baseUrl);
  const vendor = known.length === 1 ? known[0] : known.find((provider) => provider.baseUrl === baseUrl);
  return vendor && catalog.providers.get(CATALOG_IDS[vendor.name] ?? vendor.name);
}

/** The catalog's provider that has this URL. A gateway's name proves nothing. */
export const providerAt = (catalog: ModelCatalog | undefined, baseUrl: string): CatalogProvider | undefined =>
  catalog && findProviderAt(catalog, baseUrl);

const bareId = (id: string): string => id.slice(id.lastIndexOf('/') + 1).toLowerCase();

/** By the exact id, else without its vendor prefix and case, where that leaves one model. */
export function modelIn(provider: CatalogProvider | undefined, id: string): ModelFacts | undefined {
  if (!provider) return undefined;
  const exact = provider.models.get(id);
  if (exact) return exact;
  const alike = [...provider.models.values()].filter((model) => bareId(model.id) === bareId(id));
  return alike.length === 1 ? alike[0] : undefined;
}

/** What the catalog says of a model: at the provider that serves it, else at the gateway's pricing providers. */
export function factsOf(catalog: ModelCatalog | undefined, gateway: GatewayConfig, id: string): ModelFacts | undefined {
  const served = modelIn(providerAt(catalog, gateway.baseUrl), id);
  if (served) return served;
  const listed = gateway.pricingProviders.map((name) => modelIn(catalog?.providers.get(name), id)).find(Boolean);
  // How another provider serves the model says nothing of how this gateway does.
  return listed && { ...listed, dialect: undefined };
}
