import { left, right, type Either } from 'fp-ts/lib/Either.js';
import type { Config, GatewayConfig, LoadedConfig, TrustGrants } from '../../ports/index.js';
import { isLoopback, originOf } from '../known/origins.js';
import { knownProvidersAt } from '../known/providers.js';
import { shellWord } from './shell-word.js';

export interface TrustQuestion {
  readonly gateway: GatewayConfig;
  readonly source: Pick<LoadedConfig, 'path' | 'scope'>;
  readonly machine: Config | undefined;
  readonly grants: TrustGrants;
  /** There is a key under the gateway's name. */
  readonly hasKey: boolean;
}

/** Reads a host, `host:port` or URL as an origin. A bare host means https, and on loopback http. */
export function parseOrigin(text: string): Either<string, string> {
  const hasScheme = text.includes('://');
  const spelled = hasScheme ? text : `https://${text}`;
  const url = URL.canParse(spelled) ? new URL(spelled) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || !/^[\w.:[\]-]+$/.test(url.host))
    return left('That is not a host. Write it as api.example.com, localhost:8000 or https://api.example.com.');
  return right(!hasScheme && isLoopback(url) ? originOf(`http://${text}`) : url.origin);
}

/** Whether the key stored under `name` belongs to the origin of `url`. */
function keyBelongsAt(name: string, url: string, machine: Config | undefined, grants: TrustGrants): boolean {
  const origin = originOf(url);
  if (grants.origins.get(name)?.includes(origin)) return true;
  // A machine gateway says whose key this is, even when it has borrowed a provider's name.
  const own = machine?.gateways.get(name);
  if (own) return originOf(own.baseUrl) === origin;
  return knownProvidersAt(url).some((provider) => provider.name === name);
}

/** Why this config may not reach this gateway, if it may not. A project config may be a stranger's. */
export function distrust({ gateway, source, machine, grants, hasKey }: TrustQuestion): string | undefined {
  const { name, baseUrl, auth } = gateway;
  // The config grammar ties a login to its provider's own URL.
  if (source.scope === 'machine' || auth !== 'api-key') return undefined;
  if (keyBelongsAt(name, baseUrl, machine, grants)) return undefined;

  const url = new URL(baseUrl);
  const isFamiliar =
    isLoopback(url) ||
    knownProvidersAt(baseUrl).length > 0 ||
    [...(machine?.gateways.values() ?? [])].some((other) => originOf(other.baseUrl) === url.origin);
  if (isFamiliar && !hasKey) return undefined;
  const cargo = hasKey ? `your "${name}" key and your code` : 'your code';
  const command = `sonata auth trust ${shellWord(name)} ${shellWord(url.origin)}`;
  return `${source.path} would send ${cargo} to ${url.origin}, which you have not trusted. To allow it, run: ${command}`;
}
