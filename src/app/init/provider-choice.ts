import { left, map, right, type Either } from 'fp-ts/lib/Either.js';
import { didYouMean } from '../../domain/config/suggest.js';
import { baseUrl } from '../../domain/config/values.js';
import { KNOWN_PROVIDERS, knownProvidersAt, providerNamed } from '../../domain/known/providers.js';
import { subscriptionNamed, SUBSCRIPTIONS, type Subscription } from '../../domain/known/subscriptions.js';
import type { GatewayConfig } from '../../ports/index.js';

/** A gateway that the user asks for. */
export interface ProviderChoice {
  readonly name: string;
  readonly baseUrl: string;
  /** Absent for an API key. */
  readonly auth?: Subscription['auth'];
  /** The URL is sonata's, and not one that the user wrote. */
  readonly isPreset?: boolean;
  /** The user wrote the URL just now, which is what trusts it. */
  readonly isTyped?: boolean;
}

export const PRESET_NAMES = [...KNOWN_PROVIDERS, ...SUBSCRIPTIONS].map(({ name }) => name);

export const gatewayNameProblem = (name: string): string | undefined =>
  /^[a-z0-9][\w.-]{0,63}$/i.test(name) ? undefined : 'A name is up to 64 letters, digits, dots, dashes or underscores.';

/** Reads a preset's name, the name of a gateway that is `configured`, or `name=url`. */
export function parseProvider(
  text: string,
  configured: ReadonlyMap<string, GatewayConfig>,
): Either<string, ProviderChoice> {
  const [, name = '', url] = /^([^=/:]*)=(.*)$/s.exec(text) ?? [];
  if (url !== undefined) {
    const problem = gatewayNameProblem(name);
    if (problem) return left(problem);
    return map((baseUrl: string) => ({ name, baseUrl, isTyped: true }))(gatewayUrl(url));
  }
  const gateway = configured.get(text);
  if (gateway)
    return right({ name: text, baseUrl: gateway.baseUrl, auth: gateway.auth === 'api-key' ? undefined : gateway.auth });
  const plan = subscriptionNamed(text.toLowerCase());
  if (plan) return right({ name: plan.name, baseUrl: plan.baseUrl, auth: plan.auth, isPreset: true });
  const preset = providerNamed(text.toLowerCase());
  if (preset) return right({ name: preset.name, baseUrl: preset.baseUrl, isPreset: true });
  if (/[/:]/.test(text)) return left('Give a URL a name, as in acme=https://gateway.acme.example/v1.');
  const hint = didYouMean(text, [...configured.keys(), ...PRESET_NAMES]);
  return left(`That is no preset.${hint} Use name=url, or one of ${PRESET_NAMES.join(', ')}.`);
}

/** The variable in which people usually keep a provider's key, if this gateway is that provider. */
export function usualKeyVariable({ name, baseUrl }: Pick<GatewayConfig, 'name' | 'baseUrl'>): string | undefined {
  return knownProvidersAt(baseUrl).find((known) => known.name === name)?.keyVariable;
}

/** People paste the endpoint from a provider's docs, where the config wants the URL above it. */
const ENDPOINT = /\/(chat\/completions|completions|responses|messages|models)\/*$/;

/** A URL as the config holds it. The failure is a sentence, and never repeats the URL, which may hold a secret. */
export function gatewayUrl(typed: string): Either<string, string> {
  const decoded = baseUrl(ENDPOINT).decode(typed.trim().replace(ENDPOINT, ''));
  return decoded._tag === 'Right'
    ? right(decoded.right)
    : left(`The URL ${decoded.left[0]?.message ?? 'is not valid.'}`);
}
