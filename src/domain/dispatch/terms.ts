import type { Config, GatewayAuth, GatewayConfig, HarnessRoute, ModelCatalog, ModelConfig } from '../../ports/index.js';
import { termsFor, type BookTerms, type Terms, type TermsContext } from '../money/terms.js';

/** Providers that the harnesses reach only by a subscription's login. */
const LOGINS = new Map<string | undefined, GatewayAuth>([
  ['github-copilot', 'copilot-oauth'],
  ['openai-codex', 'codex-oauth'],
]);
const VENDORS = new Map([
  ['codex', 'openai'],
  ['claude', 'anthropic'],
]);
/** Only the harness knows where it sends its calls. */
const UNKNOWN_URL = 'https://harness.invalid';

export interface HarnessOffer extends HarnessRoute {
  /** The subscription that the harness is logged in to, where that is known. */
  readonly login?: GatewayAuth;
}

/** Most harnesses name a model `<provider>/<id>`. */
function split({ name, id }: HarnessRoute): { provider?: string; modelId: string } {
  const slash = VENDORS.has(name) ? -1 : id.indexOf('/');
  return { provider: slash < 0 ? undefined : id.slice(0, slash), modelId: id.slice(slash + 1) };
}

/** The config's gateway that has the provider's name, or else what the catalog knows of that provider. */
function gatewayOf(offer: HarnessOffer, config: Config | undefined, catalog: ModelCatalog | undefined): GatewayConfig {
  const { provider } = split(offer);
  const declared = config?.gateways.get(provider ?? '');
  return (
    declared ?? {
      name: provider ?? offer.name,
      baseUrl: catalog?.providers.get(provider ?? '')?.baseUrl ?? UNKNOWN_URL,
      auth: offer.login ?? LOGINS.get(provider) ?? 'api-key',
      pricingProviders: [provider ?? VENDORS.get(offer.name) ?? []].flat(),
    }
  );
}

function termsBy(offer: HarnessOffer, model: ModelConfig | undefined, config?: Config, catalog?: ModelCatalog): Terms {
  const { provider, modelId } = split(offer);
  // Without a provider in its id, a model's two routes are taken to lead to one place.
  const native = provider === undefined && !offer.login && config?.gateways.get(model?.native?.gateway ?? '');
  return termsFor({ gateway: native || gatewayOf(offer, config, catalog), modelId, price: model?.price }, catalog);
}

/** An untrusted project's gateways say nothing of where a harness sends its calls, so the machine's cap ignores them. */
export function harnessTerms(key: string, offer: HarnessOffer, context: TermsContext): BookTerms {
  const { source, machine, grants, catalog } = context;
  const own = termsBy(offer, source.config.models.get(key), source.config, catalog);
  if (source.scope === 'machine' || grants.projects.includes(source.path)) return { own, machine: own };
  const twin = [...(machine?.config.models.values() ?? [])].find(
    ({ harness }) => harness?.name === offer.name && harness.id === offer.id,
  );
  const vouched = termsBy(offer, twin, machine?.config, catalog);
  if (JSON.stringify(vouched) === JSON.stringify(own)) return { own, machine: own };
  return {
    own: { ...own, plan: own.plan && { ...own.plan, name: `${own.plan.name} ${source.path}` } },
    machine: vouched,
  };
}
