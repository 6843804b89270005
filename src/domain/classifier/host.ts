import { left, right, type Either } from 'fp-ts/lib/Either.js';
import type { AutoRoute, ClassifierHost, GatewayConfig } from '../../ports/index.js';
import { keysFor } from '../config/keyring.js';
import { missingTrust } from '../config/trust.js';
import type { Surroundings } from '../config/surroundings.js';
import { originOf } from '../known/origins.js';
import { OPENROUTER_ORIGIN, TYPESAFE_ORIGIN } from './decision-model.js';

/** The name under which any other host's key and trust are stored. */
export const AUTO_ROUTE_NAME = 'auto-route';

export interface HostProblem {
  readonly kind: 'no-key' | 'untrusted';
  readonly message: string;
  /** The command that removes it. */
  readonly fix: string;
}

/** The name that `sonata auth add` takes for the key of this host. */
export function keyNameFor(baseUrl: string): string {
  const origin = originOf(baseUrl);
  if (origin === TYPESAFE_ORIGIN) return 'typesafe';
  return origin === OPENROUTER_ORIGIN ? 'openrouter' : AUTO_ROUTE_NAME;
}

/** The key of a gateway at OpenRouter, else the one under its name, if that belongs there. */
function openRouterKey(around: Surroundings): string | undefined {
  const byName: GatewayConfig = {
    name: 'openrouter',
    baseUrl: `${OPENROUTER_ORIGIN}/api/v1`,
    auth: 'api-key',
    pricingProviders: [],
  };
  const declared = [...around.source.config.gateways.values()].filter(
    ({ baseUrl }) => originOf(baseUrl) === OPENROUTER_ORIGIN,
  );
  // Nobody wrote the last one in the machine config, so it gets no more trust than a project's would.
  const unvouched: Surroundings = { ...around, source: { ...around.source, scope: 'project' } };
  return [...declared.map((gateway) => keysFor(gateway, around)), keysFor(byName, unvouched)]
    .flatMap((keys) => (keys._tag === 'Right' ? keys.right : []))
    .find(Boolean);
}

/** The host with the key that belongs to it. An untrusted host gets neither key nor task. */
export function classifierHost({ baseUrl }: AutoRoute, around: Surroundings): Either<HostProblem, ClassifierHost> {
  const url = new URL(baseUrl);
  const name = keyNameFor(baseUrl);
  const key = name === 'openrouter' ? openRouterKey(around) : around.keys.get(name)?.[0];
  if (name !== AUTO_ROUTE_NAME) {
    const message = `${url.host} needs a key`;
    return key ? right({ baseUrl, key }) : left({ kind: 'no-key', message, fix: `sonata auth add ${name}` });
  }
  const { source, grants, machine } = around;
  const machineUrl = machine?.config.autoRoute?.baseUrl;
  const ownsKey = machineUrl !== undefined && originOf(machineUrl) === url.origin;
  const missing = missingTrust({ name, url, cargo: 'tasks', source, grants, hasKey: key !== undefined, ownsKey });
  return missing ? left({ kind: 'untrusted', ...missing }) : right({ baseUrl, key });
}
