import type { CatalogProvider, GatewayConfig, ModelCatalog, ModelFacts } from '../../ports/index.js';
import { planAt } from './plans.js';
import { catalogIdOf, knownProvidersAt } from './providers.js';
import { SUBSCRIPTION_BY_AUTH } from './subscriptions.js';

const withoutVersion = (url: string): string => url.replace(/\/v\d\w*$/, '');

/** The catalog's providers that have this URL: a plan may share one with its vendor. A gateway's name proves nothing. */
function providersAt(catalog: ModelCatalog | undefined, baseUrl: string): CatalogProvider[] {
  const listed = [...(catalog?.providers.values() ?? [])].filter(
    (provider) => provider.baseUrl && withoutVersion(provider.baseUrl) === withoutVersion(baseUrl),
  );
  if (listed.length > 0) return listed;
  // The catalog gives no URL for a vendor with an SDK of its own.
  const known = knownProvidersAt(baseUrl);
  const vendor = known.length === 1 ? known[0] : known.find((provider) => provider.baseUrl === baseUrl);
  return [vendor && catalog?.providers.get(catalogIdOf(vendor.name))].filter((found) => found !== undefined);
}

/** Of the providers with this URL, the one that bills per token. */
export function providerAt(catalog: ModelCatalog | undefined, baseUrl: string): CatalogProvider | undefined {
  const providers = providersAt(catalog, baseUrl);
  const charges = ({ models }: CatalogProvider): boolean => [...models.values()].some(({ price }) => price?.output);
  return providers.length > 1 ? (providers.find(charges) ?? providers[0]) : providers[0];
}

/** The model's own name, without the gateway or vendor that a route puts before it. */
export const bareId = (id: string): string => id.slice(id.lastIndexOf('/') + 1).toLowerCase();

/** As `-2026-04-23`, `@20260423` or `-0423`. Mistral's `-2604` is a version, and no month has its number. */
const DATE = /[-@](20\d\d-\d\d-\d\d|(20\d\d)?(0[1-9]|1[0-2])[0-3]\d)$/;

/** Copilot writes `4.6` where the vendor has `4-6`. */
const plainId = (id: string): string => bareId(id).replaceAll('.', '-');

/** By the exact id, else without its vendor prefix, case and dots, where that leaves one model. */
function namedIn(provider: CatalogProvider, id: string): ModelFacts | undefined {
  const exact = provider.models.get(id);
  if (exact) return exact;
  const plain = plainId(id);
  const alike = [...provider.models.values()].filter((model) => plainId(model.id) === plain);
  return alike.length === 1 ? alike[0] : undefined;
}

/** A dated twin has the facts of its model, unless it has its own. */
export function modelIn(provider: CatalogProvider | undefined, id: string): ModelFacts | undefined {
  if (!provider) return undefined;
  return namedIn(provider, id) ?? (DATE.test(id) ? namedIn(provider, id.replace(DATE, '')) : undefined);
}

/** What the catalog says of a model: at the provider that serves it, else at the gateway's pricing providers. */
export function factsOf(catalog: ModelCatalog | undefined, gateway: GatewayConfig, id: string): ModelFacts | undefined {
  const served = modelIn(providerAt(catalog, gateway.baseUrl), id);
  if (served) return served;
  const listed = gateway.pricingProviders.map((name) => modelIn(catalog?.providers.get(name), id)).find(Boolean);
  // How another provider serves the model says nothing of how this gateway does.
  return listed && { ...listed, dialect: undefined, baseUrl: undefined, status: undefined };
}

/** The catalog providers whose list prices value a gateway's work, the first to ask first. */
export const listProvidersOf = ({ pricingProviders, baseUrl, auth }: GatewayConfig): string[] =>
  [
    pricingProviders,
    planAt(baseUrl)?.listProvider ?? [],
    auth === 'api-key' ? [] : SUBSCRIPTION_BY_AUTH[auth].vendors,
  ].flat();

/** For choosing among models. The catalog does not list a subscription's, so they are known by their vendors' entries. */
export const factsForChoosing = (
  catalog: ModelCatalog | undefined,
  gateway: GatewayConfig,
  id: string,
): ModelFacts | undefined => factsOf(catalog, { ...gateway, pricingProviders: listProvidersOf(gateway) }, id);
