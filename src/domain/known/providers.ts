import type { DialectName, GatewayConfig, Provider } from '../../ports/index.js';
import { isLoopback, originOf } from './origins.js';
import { PROVIDERS, type ProviderRow } from './provider-rows.js';

export interface KnownProvider extends ProviderRow {
  readonly name: string;
}
type Gateway = Pick<GatewayConfig, 'provider' | 'baseUrl'>;

export const KNOWN_PROVIDERS = Object.entries(PROVIDERS).map(([name, row]): KnownProvider => ({ name, ...row }));

export const providerNamed = (name?: string): KnownProvider | undefined =>
  KNOWN_PROVIDERS.find((known) => known.name === name);

export const catalogIdOf = (name: string): string => providerNamed(name)?.catalogId ?? name;

export function knownProvidersAt(url: string): KnownProvider[] {
  const root = `${originOf(url)}/`;
  return KNOWN_PROVIDERS.filter(({ baseUrl }) => `${baseUrl}/`.startsWith(root));
}

/** The gateway's `provider` line, or else what its URL gives away. */
export function providerOf({ provider, baseUrl }: Gateway): Provider | undefined {
  if (provider) return provider;
  const { pathname } = new URL(baseUrl);
  // Several vendors serve a second protocol under a path that names it.
  if (/\/anthropic(\/v1)?$/.test(pathname) && !isLoopback(new URL(baseUrl))) return 'anthropic';
  const host = knownProvidersAt(baseUrl).find(({ dialect }) => dialect);
  return host?.dialect === 'gemini' && pathname.endsWith('/openai') ? undefined : host?.name;
}

export const dialectAt = (gateway: Gateway): DialectName => providerNamed(providerOf(gateway))?.dialect ?? 'chat';
