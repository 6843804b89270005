// A provider that has no preset, and that the user names by its id at models.dev.
import { left, right, type Either } from 'fp-ts/lib/Either.js';
import { quote } from '../../domain/config/problem.js';
import { baseUrl as urlField } from '../../domain/config/values.js';
import { isLoopback, originOf } from '../../domain/known/origins.js';
import { KNOWN_PROVIDERS } from '../../domain/known/providers.js';
import type { CatalogProvider, Provider } from '../../ports/index.js';

export interface CatalogChoice {
  readonly baseUrl: string;
  /** For the gateway's `provider` line, where it does not speak chat. */
  readonly provider?: Provider;
  /** Where people usually keep its key. */
  readonly keyVariables: readonly string[];
}

const PLACEHOLDER = /\$\{[^}]*\}|\{[^}]*\}|<[^>]*>/g;
const ENDPOINT = /\/(chat\/completions|responses|messages)$/;

/** The catalog also lists a provider's other settings. It cannot direct a preset's key to another host. */
const holdsKeyFor = (variable: string, url: string): boolean =>
  /(KEY|TOKEN|PAT)$/.test(variable) &&
  KNOWN_PROVIDERS.every((known) => known.keyVariable !== variable || originOf(known.baseUrl) === originOf(url));

/** The failure is a sentence. */
export function catalogChoice(listed: CatalogProvider): Either<string, CatalogChoice> {
  const { id, baseUrl: written, sdk, dialect, keyVariables = [] } = listed;
  const blanks = written?.match(PLACEHOLDER);
  if (written && blanks)
    return left(
      `The URL of ${id} depends on your account. Fill in ${blanks.join(' and ')}, and give it as ${id}=${written}.`,
    );
  if (sdk !== undefined && !dialect)
    return left(
      `${id} speaks none of sonata's dialects: the catalog reaches it through ${quote(sdk)}. If it has an OpenAI-compatible URL, or you have a proxy such as LiteLLM before it, give that as ${id}=<url>.`,
    );
  const decoded = urlField(ENDPOINT).decode(written?.replace(ENDPOINT, ''));
  const url = decoded._tag === 'Right' ? new URL(decoded.right) : undefined;
  if (decoded._tag === 'Left' || !url || (url.protocol !== 'https:' && !isLoopback(url)))
    return left(`The catalog has no https URL for ${id}. Give yours as ${id}=<url>.`);
  return right({
    baseUrl: decoded.right,
    provider: dialect === 'anthropic' || dialect === 'gemini' ? dialect : undefined,
    keyVariables: keyVariables.filter((variable) => holdsKeyFor(variable, decoded.right)),
  });
}
