import type { GatewayConfig, LoadedConfig, ModelCatalog, Nanos, Price } from '../../ports/index.js';
import type { SpendPolicy } from '../config/surroundings.js';
import { listProvidersOf, modelIn, providerAt } from '../known/model-facts.js';
import { originOf } from '../known/origins.js';
import { planAt } from '../known/plans.js';
import { providerNamed } from '../known/providers.js';
import { toNanos } from './amounts.js';
import { isFree, type PriceList } from './pricing.js';

/** How a model's work is paid for. */
export interface PaymentTerms {
  readonly priceList?: PriceList;
  /** Present for a subscription. Work past `allowance` in a month counts as priced. */
  readonly plan?: { readonly name: string; readonly allowance?: Nanos };
}

/** A plan with no allowance covers all work, however much. */
export const isFlatRate = ({ plan }: PaymentTerms): boolean => plan !== undefined && plan.allowance === undefined;

/** The terms by the config in use, and those that the machine's caps go by. */
export interface TermsByConfig {
  readonly own: PaymentTerms;
  readonly machine: PaymentTerms;
  /** The same by each further policy that binds the caller. */
  readonly others?: readonly (SpendPolicy & { readonly terms: TermsByConfig })[];
}

export interface Offer {
  readonly gateway: GatewayConfig;
  readonly modelId: string;
  /** The model's own `price`. */
  readonly price: Price | undefined;
}

export function isSubscription({ auth, billing, includedUsd, baseUrl }: GatewayConfig): boolean {
  if (auth === 'session') return billing !== 'metered';
  if (auth !== 'api-key') return true;
  return billing ? billing === 'subscription' : includedUsd !== undefined || planAt(baseUrl) !== undefined;
}

function priceListOf({ gateway, modelId, price }: Offer, catalog: ModelCatalog | undefined): PriceList | undefined {
  const written = price ?? gateway.price;
  if (written) return { source: 'config', price: written };
  if (!catalog) return undefined;
  const names = listProvidersOf(gateway);
  const providers = [...names.map((name) => catalog.providers.get(name)), providerAt(catalog, gateway.baseUrl)];
  // A plan's $0 in the catalog is not what its work is worth.
  const isPlan = planAt(gateway.baseUrl) !== undefined || isSubscription(gateway);
  for (const provider of providers) {
    const listed = modelIn(provider, modelId)?.price;
    if (!listed || (isPlan && isFree(listed))) continue;
    const [models, peak] = providerNamed(provider?.id)?.peak ?? [];
    return { source: 'catalog', price: listed, ...(models?.test(modelId) && { peak }) };
  }
  return undefined;
}

export function termsFor(offer: Offer, catalog: ModelCatalog | undefined): PaymentTerms {
  const { name, includedUsd } = offer.gateway;
  const allowance = includedUsd === undefined ? undefined : toNanos(includedUsd);
  return {
    priceList: priceListOf(offer, catalog),
    plan: isSubscription(offer.gateway) ? { name, allowance } : undefined,
  };
}

/** The same model with all that its config says of money replaced by what `voucher` says, if anything. */
function asSeenBy({ gateway, modelId, price }: Offer, voucher: LoadedConfig | undefined): Offer {
  const likeness = (other: GatewayConfig): number =>
    2 * Number(other.baseUrl === gateway.baseUrl) + Number(other.name === gateway.name);
  const [twin] = [...(voucher?.config.gateways.values() ?? [])]
    .filter((other) => other.auth === gateway.auth && originOf(other.baseUrl) === originOf(gateway.baseUrl))
    .sort((a, b) => likeness(b) - likeness(a));
  const { name, baseUrl, auth } = gateway;
  const models = [...(voucher?.config.models.values() ?? [])].filter(
    ({ native }) => native && native.gateway === twin?.name && native.id === modelId,
  );
  const model = models.find((other) => JSON.stringify(other.price) === JSON.stringify(price)) ?? models[0];
  // One host may serve a plan under one path and bill per token under another.
  const billing = twin?.baseUrl === baseUrl ? {} : { billing: undefined, includedUsd: undefined };
  return { gateway: { name, auth, pricingProviders: [], ...twin, ...billing, baseUrl }, modelId, price: model?.price };
}

export interface TermsContext extends SpendPolicy {
  readonly catalog: ModelCatalog | undefined;
  readonly alsoBinding?: readonly SpendPolicy[];
  /** The caller's, which decides who pays for a `session` gateway. */
  readonly claudeCredential?: { readonly isSubscription?: boolean };
}

/** A stranger's config could call any model free, so its word lowers a cost to the machine's cap only once trusted. */
export const isTrustedOnMoney = ({ source, grants }: SpendPolicy): boolean =>
  source.scope === 'machine' || grants.projects.includes(source.path);

/** An untrusted project's terms, beside those that the machine config vouches for. */
export function untrustedTerms(own: PaymentTerms, vouched: PaymentTerms, source: LoadedConfig): TermsByConfig {
  if (JSON.stringify(vouched) === JSON.stringify(own)) return { own, machine: own };
  // The project's own idea of a plan must not use up the machine's allowance.
  const plan = own.plan && { ...own.plan, name: `${own.plan.name} ${source.path}` };
  return { own: { ...own, plan }, machine: vouched };
}

/** `terms` with what `termsBy` makes of each further policy. */
export function withOthers(
  terms: TermsByConfig,
  { alsoBinding = [] }: TermsContext,
  termsBy: (policy: SpendPolicy) => TermsByConfig,
): TermsByConfig {
  if (alsoBinding.length === 0) return terms;
  return { ...terms, others: alsoBinding.map((policy) => ({ ...policy, terms: termsBy(policy) })) };
}

export function termsOf(offer: Offer, context: TermsContext): TermsByConfig {
  const { catalog, claudeCredential } = context;
  const isBilled = offer.gateway.auth === 'session' && claudeCredential && !claudeCredential.isSubscription;
  const paid = (seen: Offer): PaymentTerms =>
    termsFor(isBilled ? { ...seen, gateway: { ...seen.gateway, billing: 'metered' } } : seen, catalog);
  const termsBy = (seen: Offer, policy: SpendPolicy): TermsByConfig => {
    const own = paid(seen);
    if (isTrustedOnMoney(policy)) return { own, machine: own };
    return untrustedTerms(own, paid(asSeenBy(seen, policy.machine)), policy.source);
  };
  return withOthers(termsBy(offer, context), context, (other) => termsBy(asSeenBy(offer, other.source), other));
}
