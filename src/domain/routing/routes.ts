import { left, right, type Either } from 'fp-ts/lib/Either.js';
import type {
  Candidate,
  CauseKind,
  Config,
  DialectName,
  GatewayConfig,
  KeysByName,
  LoadedConfig,
  ModelCatalog,
  ModelConfig,
  NativeRoute,
  Provider,
  Target,
  TrustGrants,
} from '../../ports/index.js';
import { formatCandidate, pinnedLevel } from '../effort.js';
import { factsOf } from '../model-facts.js';
import { termsOf, type BookTerms } from '../money/terms.js';
import { knownProvidersAt, providerOf } from '../origins.js';
import { distrust, shellWord } from '../trust.js';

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
export interface Route {
  readonly candidate: Candidate;
  /** The candidate as the config spells it. */
  readonly name: string;
  readonly gateway: string;
  /** The same for one model at one endpoint, whatever a project calls it. */
  readonly identity: string;
  readonly contextWindow: number;
  /** It is known not to see images. */
  readonly isBlind: boolean;
  readonly target: Omit<Target, 'apiKey' | 'adjustments'>;
  /** In order of preference. A gateway that needs none has the one key `undefined`. */
  readonly keys: readonly (string | undefined)[];
  readonly terms: BookTerms;
}

/** All that decides where a config's candidates lead. */
export interface Surroundings {
  readonly source: LoadedConfig;
  readonly machine: LoadedConfig | undefined;
  readonly keys: KeysByName;
  readonly grants: TrustGrants;
  readonly catalog: ModelCatalog | undefined;
  readonly keyFromEnvironment: (variable: string) => string | undefined;
}

function dialectOf({ api }: NativeRoute, provider: Provider | undefined): DialectName {
  if (api) return api === 'google' ? 'gemini' : 'responses';
  return provider === 'anthropic' || provider === 'gemini' ? provider : 'chat';
}

/** A project's gateway uses the variable of the machine's gateway of that name. */
const keyVariableOf = ({ name }: GatewayConfig, machine: Config | undefined): string | undefined =>
  machine?.gateways.get(name)?.apiKeyEnv;

type Obstacle = Pick<Cause, 'kind' | 'message'>;

/** The keys that may go to this gateway, or why it cannot be called. */
export function keysFor(gateway: GatewayConfig, around: Surroundings): Either<Obstacle, Route['keys']> {
  if (gateway.auth !== 'api-key')
    return left({ kind: 'no-key', message: `the router does not serve auth = "${gateway.auth}" gateways` });
  const machine = around.machine?.config;
  const variable = keyVariableOf(gateway, machine);
  const fromVariable = variable && around.keyFromEnvironment(variable);
  const keys = [...(fromVariable ? [fromVariable] : []), ...(around.keys.get(gateway.name) ?? [])];

  const hasKey = keys.length > 0 || variable !== undefined;
  const objection = distrust({ gateway, source: around.source, machine, grants: around.grants, hasKey });
  if (objection) return left({ kind: 'untrusted', message: objection });
  if (keys.length > 0) return right(keys);

  const add = `sonata auth add ${shellWord(gateway.name)}`;
  if (variable) {
    const message = `${variable} is not set for the router. Set it and run \`sonata restart\`, or run: ${add}`;
    return left({ kind: 'no-key', message });
  }
  const needsKey = knownProvidersAt(gateway.baseUrl).length > 0;
  return needsKey ? left({ kind: 'no-key', message: `no key is stored. Run: ${add}` }) : right([undefined]);
}

function nativeRoute(
  candidate: Candidate,
  model: ModelConfig & { readonly native: NativeRoute },
  gateway: GatewayConfig,
  around: Surroundings,
): Omit<Route, 'keys'> {
  const { id, contextWindow } = model.native;
  const provider = providerOf(gateway);
  const dialect = dialectOf(model.native, provider);
  const facts = factsOf(around.catalog, gateway, id);
  return {
    candidate,
    name: formatCandidate(candidate),
    gateway: gateway.name,
    identity: `${gateway.baseUrl} ${dialect} ${id}`,
    contextWindow,
    isBlind: facts?.seesImages === false,
    target: { baseUrl: gateway.baseUrl, dialect, provider, modelId: id, level: pinnedLevel(candidate), facts },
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
  const keys = keysFor(gateway, around);
  if (keys._tag === 'Left') return left({ candidate: name, ...keys.left });
  return right({ ...nativeRoute(candidate, { ...model, native: model.native }, gateway, around), keys: keys.right });
}
