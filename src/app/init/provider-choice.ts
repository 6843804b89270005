import { left, map, right, type Either } from 'fp-ts/lib/Either.js';
import { didYouMean } from '../../domain/config/suggest.js';
import { baseUrl, splitQuery } from '../../domain/config/values.js';
import { catalogIdOf, KNOWN_PROVIDERS, knownProvidersAt, providerNamed } from '../../domain/known/providers.js';
import {
  SUBSCRIPTION_BY_AUTH,
  subscriptionNamed,
  SUBSCRIPTIONS,
  type Subscription,
} from '../../domain/known/subscriptions.js';
import type { Credentials, GatewayConfig, ModelCatalog } from '../../ports/index.js';
import { catalogChoice, type CatalogChoice } from './catalog-choice.js';

/** A gateway that the user asks for. */
export interface ProviderChoice extends Partial<CatalogChoice> {
  readonly name: string;
  readonly baseUrl: string;
  readonly query?: string;
  /** Absent for an API key. */
  readonly auth?: Subscription['auth'];
  /** The URL is sonata's, and not one that the user wrote. */
  readonly isPreset?: boolean;
  /** The user wrote the URL just now, or named it in the catalog, which is what trusts it. */
  readonly isTyped?: boolean;
}

export const PRESET_NAMES = [...KNOWN_PROVIDERS, ...SUBSCRIPTIONS].map(({ name }) => name);

export const gatewayNameProblem = (name: string): string | undefined =>
  /^[a-z0-9][\w.-]{0,63}$/i.test(name) ? undefined : 'A name is up to 64 letters, digits, dots, dashes or underscores.';

/** The catalog's ids for what sonata has a preset for. */
const PRESETS_BY_ID = new Map([
  ...KNOWN_PROVIDERS.map(({ name }) => [catalogIdOf(name), name] as const),
  ['github-copilot', SUBSCRIPTION_BY_AUTH['copilot-oauth'].name],
]);

/** Reads `name=url`, or the name of a gateway that is `configured`, of a preset or of a provider in the catalog. */
export function parseProvider(
  text: string,
  configured: ReadonlyMap<string, GatewayConfig>,
  catalog?: ModelCatalog,
): Either<string, ProviderChoice> {
  const [, name = '', url] = /^([^=/:]*)=(.*)$/s.exec(text) ?? [];
  if (url !== undefined) {
    const problem = gatewayNameProblem(name);
    if (problem) return left(problem);
    return map((typed: string) => ({ name, ...splitQuery(typed), isTyped: true }))(gatewayUrl(url));
  }
  const gateway = configured.get(text);
  if (gateway)
    return right({ name: text, baseUrl: gateway.baseUrl, auth: gateway.auth === 'api-key' ? undefined : gateway.auth });
  const plan = subscriptionNamed(text.toLowerCase());
  if (plan) return right({ name: plan.name, baseUrl: plan.baseUrl, auth: plan.auth, isPreset: true });
  const preset = providerNamed(text.toLowerCase());
  if (preset) return right({ name: preset.name, baseUrl: preset.baseUrl, isPreset: true });
  if (/[/:]/.test(text)) return left('Give a URL a name, as in acme=https://gateway.acme.example/v1.');
  const id = text.toLowerCase();
  const presetName = PRESETS_BY_ID.get(id);
  if (presetName) return parseProvider(presetName, configured);
  if (configured.has(id)) return parseProvider(id, configured);
  const listed = gatewayNameProblem(id) ? undefined : catalog?.providers.get(id);
  if (listed)
    return map((found: CatalogChoice) => ({ ...found, name: id, isPreset: true, isTyped: true }))(
      catalogChoice(listed),
    );
  const hint = didYouMean(text, [...configured.keys(), ...PRESET_NAMES, ...(catalog?.providers.keys() ?? [])]);
  const missed = catalog ? 'and no provider at models.dev' : 'and there is no catalog to look it up in';
  const other = catalog ? '' : 'Run `sonata catalog update` when you are online. ';
  return left(`That is no preset, ${missed}.${hint} ${other}Use name=url, or one of ${PRESET_NAMES.join(', ')}.`);
}

/** The first that is set of the variables in which people keep a provider's key, if this gateway is that provider. */
export function usualKeyVariable(
  { name, baseUrl }: Pick<GatewayConfig, 'name' | 'baseUrl'>,
  credentials: Credentials,
): string | undefined {
  const row = knownProvidersAt(baseUrl).find((known) => known.name === name);
  const variables = row ? [row.keyVariable, ...(row.otherKeyVariables ?? [])] : [];
  return variables.find((variable) => credentials.keyFromEnvironment(variable));
}

/** Claude is what the user already has, so init takes its vendor only when told to. */
export const isOwnVendor = (name: string): boolean => name === 'anthropic';

/** The presets for which the environment holds a key that can be meant for nothing else. */
export const presetsInEnvironment = (credentials: Credentials): string[] =>
  KNOWN_PROVIDERS.filter((row) => {
    const variable = usualKeyVariable(row, credentials);
    const isRedirected = row.urlVariable && credentials.keyFromEnvironment(row.urlVariable);
    return variable && !row.generalKeyVariables?.includes(variable) && !isRedirected && !isOwnVendor(row.name);
  }).map(({ name }) => name);

/** People paste the endpoint from a provider's docs, where the config wants the URL above it. */
const ENDPOINT = /\/(chat\/completions|completions|responses|messages|models)\/*$/;

/** A URL as the config holds it. The failure is a sentence, and never repeats the URL, which may hold a secret. */
export function gatewayUrl(typed: string): Either<string, string> {
  const above = typed.trim().replace(/^[^?]*/, (beforeQuery) => beforeQuery.replace(ENDPOINT, ''));
  const decoded = baseUrl(ENDPOINT, { takesQuery: true }).decode(above);
  return decoded._tag === 'Right'
    ? right(decoded.right)
    : left(`The URL ${decoded.left[0]?.message ?? 'is not valid.'}`);
}
