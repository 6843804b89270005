import type { Config, GatewayConfig, HarnessRoute, ModelCatalog, ModelConfig } from '../../ports/index.js';
import type { SpendPolicy } from '../config/surroundings.js';
import { KNOWN_HARNESSES } from '../known/harnesses.js';
import { SUBSCRIPTIONS } from '../known/subscriptions.js';
import {
  isSubscription,
  isTrustedOnMoney,
  termsFor,
  untrustedTerms,
  withOthers,
  type PaymentTerms,
  type TermsByConfig,
  type TermsContext,
} from './terms.js';

/** Only the harness knows where it sends its calls. */
const UNKNOWN_URL = 'https://harness.invalid';

/** Most harnesses name a model `<provider>/<id>`. */
function split({ name, id }: HarnessRoute): { provider?: string; modelId: string } {
  const slash = KNOWN_HARNESSES.get(name)?.vendor ? -1 : id.indexOf('/');
  return { provider: slash < 0 ? undefined : id.slice(0, slash), modelId: id.slice(slash + 1) };
}

/** The config's gateway that has the provider's name, or else what the catalog knows of that provider. */
function gatewayOf(route: HarnessRoute, config: Config | undefined, catalog: ModelCatalog | undefined): GatewayConfig {
  const { provider } = split(route);
  const login = provider === undefined ? undefined : SUBSCRIPTIONS.find((row) => row.harnessProvider === provider);
  const declared = config?.gateways.get(provider ?? '');
  return (
    declared ?? {
      name: provider ?? route.name,
      baseUrl: catalog?.providers.get(provider ?? '')?.baseUrl ?? UNKNOWN_URL,
      auth: login?.auth ?? 'api-key',
      pricingProviders: [provider ?? KNOWN_HARNESSES.get(route.name)?.vendor ?? []].flat(),
    }
  );
}

/** False only when the harness is known to send its calls to another host. */
export function mayUseGateway(
  route: HarnessRoute,
  { baseUrl }: GatewayConfig,
  config: Config,
  catalog: ModelCatalog | undefined,
): boolean {
  const own = gatewayOf(route, config, catalog).baseUrl;
  const hostOf = (url: string): string | undefined => url.split('/')[2];
  return own === UNKNOWN_URL || hostOf(own) === hostOf(baseUrl);
}

interface PaidRoute extends HarnessRoute {
  /** What the harness says of its own login, if it can tell. */
  readonly isOnSubscription?: boolean;
}

/** The harness's word on its login beats the config's, which describes the router's. */
function agrees(gateway: GatewayConfig, { isOnSubscription }: PaidRoute): boolean {
  if (isOnSubscription === undefined) return true;
  return isOnSubscription ? isSubscription(gateway) : gateway.auth === 'api-key';
}

function termsBy(
  route: PaidRoute,
  model: ModelConfig | undefined,
  config?: Config,
  catalog?: ModelCatalog,
): PaymentTerms {
  const { provider, modelId } = split(route);
  // Without a provider in its id, a model's two routes are taken to lead to one place.
  const native = provider === undefined ? config?.gateways.get(model?.native?.gateway ?? '') : undefined;
  const gateway = native && agrees(native, route) ? native : gatewayOf(route, config, catalog);
  // A harness has no session's login to borrow.
  const unlessOnPlan = gateway.auth === 'session' ? 'metered' : gateway.billing;
  const billing = route.isOnSubscription ? 'subscription' : unlessOnPlan;
  return termsFor({ gateway: { ...gateway, billing }, modelId, price: model?.price }, catalog);
}

/** The config's model that has this route, by preference the one with this key. */
function twinIn(config: Config | undefined, key: string, route: HarnessRoute): ModelConfig | undefined {
  return [config?.models.get(key), ...(config?.models.values() ?? [])].find(
    (model) => model?.harness?.name === route.name && model.harness.id === route.id,
  );
}

/** An untrusted project's gateways say nothing of where a harness sends its calls, so they cannot lower a cost. */
export function harnessTerms(key: string, route: PaidRoute, context: TermsContext): TermsByConfig {
  const termsIn = (config: Config | undefined): PaymentTerms =>
    termsBy(route, twinIn(config, key, route), config, context.catalog);
  const policyTerms = (policy: SpendPolicy): TermsByConfig => {
    const { source, machine } = policy;
    const own = termsIn(source.config);
    return isTrustedOnMoney(policy) ? { own, machine: own } : untrustedTerms(own, termsIn(machine?.config), source);
  };
  return withOthers(policyTerms(context), context, policyTerms);
}
