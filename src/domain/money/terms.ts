import type {
  GatewayAuth,
  GatewayConfig,
  LoadedConfig,
  ModelCatalog,
  Nanos,
  Price,
  TrustGrants,
} from '../../ports/index.js';
import { modelIn, providerAt } from '../model-facts.js';
import { originOf } from '../origins.js';
import { toNanos } from './amounts.js';
import { planAt } from './plans.js';
import { isFree, type PriceList } from './pricing.js';

/** How a model's work is paid for. */
export interface Terms {
  readonly priceList?: PriceList;
  /** Present for a subscription. Work past `allowance` in a month counts as priced. */
  readonly plan?: { readonly name: string; readonly allowance?: Nanos };
}

/** The terms by the config in use, and those that the machine's caps go by. */
export interface BookTerms {
  readonly own: Terms;
  readonly machine: Terms;
}

export interface Offer {
  readonly gateway: GatewayConfig;
  readonly modelId: string;
  /** The model's own `price`. */
  readonly price: Price | undefined;
}

/** Whose list prices value the work of a login. */
const LOGIN_VENDORS: Readonly<Record<GatewayAuth, readonly string[]>> = {
  'api-key': [],
  'codex-oauth': ['openai'],
  'copilot-oauth': ['openai', 'anthropic', 'google', 'xai'],
  session: ['anthropic'],
};

export function isSubscription({ auth, billing, includedUsd, baseUrl }: GatewayConfig): boolean {
  if (auth !== 'api-key') return true;
  return billing ? billing === 'subscription' : includedUsd !== undefined || planAt(baseUrl) !== undefined;
}

function priceListOf({ gateway, modelId, price }: Offer, catalog: ModelCatalog | undefined): PriceList | undefined {
  const written = price ?? gateway.price;
  if (written) return { source: 'config', price: written };
  if (!catalog) return undefined;
  const plan = planAt(gateway.baseUrl);
  const names = [...gateway.pricingProviders, plan?.listProvider ?? [], LOGIN_VENDORS[gateway.auth]].flat();
  const providers = [...names.map((name) => catalog.providers.get(name)), providerAt(catalog, gateway.baseUrl)];
  // A plan's $0 in the catalog is not what its work is worth.
  const isPlan = plan !== undefined || isSubscription(gateway);
  const listed = providers
    .map((provider) => modelIn(provider, modelId)?.price)
    .find((rates) => rates && !(isPlan && isFree(rates)));
  return listed && { source: 'catalog', price: listed };
}

export function termsFor(offer: Offer, catalog: ModelCatalog | undefined): Terms {
  const { name, includedUsd } = offer.gateway;
  const allowance = includedUsd === undefined ? undefined : toNanos(includedUsd);
  return {
    priceList: priceListOf(offer, catalog),
    plan: isSubscription(offer.gateway) ? { name, allowance } : undefined,
  };
}

/** The same model with all that the project says of money replaced by what the machine config says, if anything. */
function asMachineSeesIt({ gateway, modelId }: Offer, machine: LoadedConfig | undefined): Offer {
  const likeness = (other: GatewayConfig): number =>
    2 * Number(other.baseUrl === gateway.baseUrl) + Number(other.name === gateway.name);
  const [twin] = [...(machine?.config.gateways.values() ?? [])]
    .filter((other) => other.auth === gateway.auth && originOf(other.baseUrl) === originOf(gateway.baseUrl))
    .sort((a, b) => likeness(b) - likeness(a));
  const { name, baseUrl, auth } = gateway;
  const model = [...(machine?.config.models.values() ?? [])].find(
    ({ native }) => native && native.gateway === twin?.name && native.id === modelId,
  );
  // One host may serve a plan under one path and bill per token under another.
  const billing = twin?.baseUrl === baseUrl ? {} : { billing: undefined, includedUsd: undefined };
  return { gateway: { name, auth, pricingProviders: [], ...twin, ...billing, baseUrl }, modelId, price: model?.price };
}

export interface TermsContext {
  readonly source: LoadedConfig;
  readonly machine: LoadedConfig | undefined;
  readonly grants: TrustGrants;
  readonly catalog: ModelCatalog | undefined;
}

/** A stranger's config could call any model free, so its word counts against the machine's cap only once trusted. */
export const isTrustedOnMoney = ({ source, grants }: TermsContext): boolean =>
  source.scope === 'machine' || grants.projects.includes(source.path);

/** An untrusted project's terms, beside those that the machine config vouches for. */
export function untrustedTerms(own: Terms, vouched: Terms, source: LoadedConfig): BookTerms {
  if (JSON.stringify(vouched) === JSON.stringify(own)) return { own, machine: own };
  // The project's own idea of a plan must not use up the machine's allowance.
  const plan = own.plan && { ...own.plan, name: `${own.plan.name} ${source.path}` };
  return { own: { ...own, plan }, machine: vouched };
}

export function termsOf(offer: Offer, context: TermsContext): BookTerms {
  const { source, machine, catalog } = context;
  const own = termsFor(offer, catalog);
  if (isTrustedOnMoney(context)) return { own, machine: own };
  return untrustedTerms(own, termsFor(asMachineSeesIt(offer, machine), catalog), source);
}
