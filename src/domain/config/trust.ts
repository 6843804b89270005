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

/** Where a config would send something of the user's, with the key that is stored under `name`. */
interface Destination extends Pick<TrustQuestion, 'source' | 'grants' | 'hasKey'> {
  readonly name: string;
  readonly url: URL;
  readonly cargo: 'code' | 'tasks';
  /** The machine config or a known provider says that the key belongs here. */
  readonly ownsKey: boolean;
  /** It is known by another name, so it may be reached without a key. */
  readonly isFamiliar?: boolean;
}

/** The trust rule: a project config may be a stranger's. `fix` is the command that grants what is missing. */
export function missingTrust(destination: Destination): { message: string; fix: string } | undefined {
  const { name, url, cargo, source, grants, hasKey, ownsKey, isFamiliar } = destination;
  if (source.scope === 'machine' || ownsKey || grants.origins.get(name)?.includes(url.origin)) return undefined;
  if (!hasKey && (isFamiliar || isLoopback(url))) return undefined;
  const sent = hasKey ? `your "${name}" key and your ${cargo}` : `your ${cargo}`;
  return {
    message: `${source.path} would send ${sent} to ${url.origin}, which you have not trusted`,
    fix: `sonata auth trust ${shellWord(name)} ${shellWord(url.origin)}`,
  };
}

/** Why this config may not reach this gateway, if it may not. */
export function distrust({ gateway, machine, ...question }: TrustQuestion): string | undefined {
  const { name, baseUrl, auth } = gateway;
  // The config grammar ties a login to its provider's own URL.
  if (question.source.scope === 'machine' || auth !== 'api-key') return undefined;
  const url = new URL(baseUrl);
  const isHere = (other: GatewayConfig): boolean => originOf(other.baseUrl) === url.origin;
  const providers = knownProvidersAt(baseUrl);
  // A machine gateway says whose key this is, even when it has borrowed a provider's name.
  const own = machine?.gateways.get(name);
  const ownsKey = own ? isHere(own) : providers.some((provider) => provider.name === name);
  const isFamiliar = providers.length > 0 || [...(machine?.gateways.values() ?? [])].some(isHere);
  const missing = missingTrust({ ...question, name, url, cargo: 'code', ownsKey, isFamiliar });
  return missing && `${missing.message}. To allow it, run: ${missing.fix}`;
}
