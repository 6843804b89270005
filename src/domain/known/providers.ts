import type { GatewayConfig, Provider } from '../../ports/index.js';
import { isLoopback, originOf } from './origins.js';

export interface KnownProvider {
  /** The gateway name whose key belongs to this host. */
  readonly name: string;
  readonly title: string;
  readonly baseUrl: string;
  /** Whose dialect and quirks the host has. Absent for plain OpenAI-compatible chat. */
  readonly provider?: Provider;
}

const known = (name: string, title: string, baseUrl: string, provider?: Provider): KnownProvider => ({
  name,
  title,
  baseUrl,
  provider,
});

export const KNOWN_PROVIDERS: readonly KnownProvider[] = [
  known('openrouter', 'OpenRouter', 'https://openrouter.ai/api/v1', 'openrouter'),
  known('openai', 'OpenAI', 'https://api.openai.com/v1', 'openai'),
  known('gemini', 'Google Gemini', 'https://generativelanguage.googleapis.com/v1beta', 'gemini'),
  known('deepseek', 'DeepSeek', 'https://api.deepseek.com/v1', 'deepseek'),
  known('mistral', 'Mistral', 'https://api.mistral.ai/v1', 'mistral'),
  known('groq', 'Groq', 'https://api.groq.com/openai/v1', 'groq'),
  known('xai', 'xAI', 'https://api.x.ai/v1'),
  known('moonshotai', 'Moonshot (Kimi)', 'https://api.moonshot.ai/v1'),
  known('zai', 'Z.AI (GLM)', 'https://api.z.ai/api/paas/v4'),
  known('opencode', 'OpenCode Zen', 'https://opencode.ai/zen/v1'),
  known('opencode-go', 'OpenCode Go', 'https://opencode.ai/inference/go/v1'),
  known('anthropic', 'Anthropic', 'https://api.anthropic.com/v1', 'anthropic'),
];

export const knownProvidersAt = (url: string): KnownProvider[] =>
  KNOWN_PROVIDERS.filter(({ baseUrl }) => originOf(baseUrl) === originOf(url));

/** The gateway's `provider` line, or else what its URL gives away. */
export function providerOf({ provider, baseUrl }: Pick<GatewayConfig, 'provider' | 'baseUrl'>): Provider | undefined {
  if (provider) return provider;
  const { pathname } = new URL(baseUrl);
  // Several vendors serve a second protocol under a path that names it.
  if (/\/anthropic(\/v1)?$/.test(pathname) && !isLoopback(new URL(baseUrl))) return 'anthropic';
  const host = knownProvidersAt(baseUrl)[0]?.provider;
  return host === 'gemini' && pathname.endsWith('/openai') ? undefined : host;
}
