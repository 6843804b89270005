import { left, right, type Either } from 'fp-ts/lib/Either.js';
import type {
  CallExtras,
  Candidate,
  CauseKind,
  GatewayConfig,
  ModelConfig,
  ModelFacts,
  NativeRoute,
  Target,
} from '../../ports/index.js';
import { harmlessPart, mergeBodies } from '../config/body.js';
import { DEFAULT_ROUTER_SETTINGS } from '../config/defaults.js';
import { formatCandidate, pinnedLevel } from '../config/effort.js';
import { costlyFieldsOf, extrasFor, markOf } from '../config/extras.js';
import { credentialFor, type Credential } from '../config/keyring.js';
import type { Surroundings } from '../config/surroundings.js';
import { modelEndpoint } from '../known/model-endpoint.js';
import { factsOf } from '../known/model-facts.js';
import { providerNamed, providerOf } from '../known/providers.js';
import { hasCostlierBody } from '../money/loosened.js';
import { termsOf, type TermsByConfig } from '../money/terms.js';

/** Why one candidate did not serve a request. */
export interface Cause {
  readonly candidate: string;
  readonly kind: CauseKind;
  readonly message: string;
  /** The gateway's status, when it gave one. */
  readonly status?: number;
  /** When the gateway itself said that it would be back. */
  readonly backAt?: number;
  readonly isCooling?: boolean;
  readonly overflow?: { readonly tokens: number; readonly limit: number };
}

/** A candidate that the router can call. */
export interface Route extends Credential {
  readonly candidate: Candidate;
  /** The candidate as the config spells it. */
  readonly name: string;
  readonly gateway: string;
  /** The same for one model at one endpoint with the same extras, whatever a project calls it. */
  readonly identity: string;
  readonly contextWindow: number;
  /** It is known not to see images. */
  readonly isTextOnly: boolean;
  readonly target: Omit<Target, 'apiKey' | 'adjustments'>;
  readonly terms: TermsByConfig;
}

type Endpoint = Pick<Target, 'baseUrl' | 'dialect' | 'provider' | 'auth' | 'headers'>;

function endpointOf(
  gateway: GatewayConfig,
  native: NativeRoute,
  facts: ModelFacts | undefined,
  { machine, claudeCredential }: Surroundings,
): Endpoint {
  const { auth, baseUrl } = gateway;
  switch (auth) {
    case 'api-key': {
      const provider = providerOf(gateway);
      const dialect = providerNamed(provider)?.dialect ?? 'chat';
      return { ...modelEndpoint({ baseUrl, dialect }, facts, native.api), provider };
    }
    case 'codex-oauth':
      return { baseUrl, auth, dialect: 'responses' };
    case 'copilot-oauth':
      // Copilot's list of models has the last word, once the login is in hand.
      return { baseUrl, auth, dialect: 'chat' };
    case 'session': {
      // The credential belongs to whoever gets Claude's own traffic.
      const { passthroughUrl } = machine?.config.router ?? DEFAULT_ROUTER_SETTINGS;
      const headers = claudeCredential?.headers;
      return { baseUrl: `${passthroughUrl}/v1`, auth, dialect: 'anthropic', provider: 'anthropic', headers };
    }
  }
}

/** The catalog has no entry for ChatGPT, whose models are OpenAI's and may stall on a level that they lack. */
const asCatalogued = (gateway: GatewayConfig): GatewayConfig =>
  gateway.auth === 'codex-oauth' ? { ...gateway, pricingProviders: [...gateway.pricingProviders, 'openai'] } : gateway;

/** The config's word wins over the catalog's. */
function withWrittenFacts(facts: ModelFacts | undefined, native: NativeRoute): ModelFacts | undefined {
  const { id, maxOutputTokens: outputLimit = facts?.outputLimit, seesImages = facts?.seesImages } = native;
  const isAsListed = outputLimit === facts?.outputLimit && seesImages === facts?.seesImages;
  return isAsListed ? facts : { id, name: id, ...facts, outputLimit, seesImages };
}

/** A costly field that came while agents were at work waits for the user's word, as a higher cap does. */
function extrasOf(model: ModelConfig, gateway: GatewayConfig, around: Surroundings): CallExtras | undefined {
  const extras = extrasFor(gateway, around, model.native?.body);
  const kept = extras?.body && around.alsoBinding?.find((before) => hasCostlierBody(model, around, before))?.machine;
  if (!kept) return extras;
  const confirmed = costlyFieldsOf(kept.config.models.get(model.key), kept.config);
  return { ...extras, body: mergeBodies(harmlessPart(extras.body), confirmed) };
}

function nativeRoute(
  candidate: Candidate,
  model: ModelConfig & { readonly native: NativeRoute },
  gateway: GatewayConfig,
  around: Surroundings,
): Omit<Route, keyof Credential> {
  const { id, contextWindow } = model.native;
  const facts = withWrittenFacts(factsOf(around.catalog, asCatalogued(gateway), id), model.native);
  const endpoint = endpointOf(gateway, model.native, facts, around);
  const extras = extrasOf(model, gateway, around);
  return {
    candidate,
    name: formatCandidate(candidate),
    gateway: gateway.name,
    identity: `${endpoint.baseUrl} ${endpoint.auth ?? endpoint.dialect} ${id}${markOf(extras)}`,
    contextWindow,
    isTextOnly: facts?.seesImages === false,
    target: { ...endpoint, modelId: id, level: pinnedLevel(candidate), facts, extras },
    terms: termsOf({ gateway, modelId: id, price: model.price }, around),
  };
}

export function routeOf(candidate: Candidate, around: Surroundings): Either<Cause, Route> {
  const { models, gateways } = around.source.config;
  const name = formatCandidate(candidate);
  const model = models.get(candidate.key);
  const gateway = model?.native && gateways.get(model.native.gateway);
  if (!model?.native || !gateway)
    return left({ candidate: name, kind: 'harness-only', message: 'it has only a harness route' });
  const credential = credentialFor(gateway, around);
  if (credential._tag === 'Left') return left({ candidate: name, ...credential.left });
  return right({ ...nativeRoute(candidate, { ...model, native: model.native }, gateway, around), ...credential.right });
}
