import type { GatewayAuth } from '../../ports/index.js';
import { PROVIDERS } from './provider-rows.js';

/** A provider that is reached by a login, and not by a key. */
export interface Subscription {
  /** The gateway's usual name. */
  readonly name: string;
  readonly title: string;
  readonly auth: Exclude<GatewayAuth, 'api-key'>;
  /** The one URL that the login reaches. */
  readonly baseUrl: string;
  /** The catalog providers whose list prices value its work. */
  readonly vendors: readonly string[];
}

export const SUBSCRIPTION_BY_AUTH: Readonly<Record<Subscription['auth'], Omit<Subscription, 'auth'>>> = {
  'codex-oauth': {
    name: 'codex',
    title: 'ChatGPT subscription',
    baseUrl: 'https://chatgpt.com/backend-api/codex',
    vendors: ['openai'],
  },
  'copilot-oauth': {
    name: 'copilot',
    title: 'GitHub Copilot subscription',
    baseUrl: 'https://api.githubcopilot.com',
    vendors: ['openai', 'anthropic', 'google', 'xai'],
  },
  session: {
    name: 'claude',
    title: "Claude, on Claude Code's own login",
    baseUrl: PROVIDERS.anthropic.baseUrl,
    vendors: ['anthropic'],
  },
};

export const SUBSCRIPTIONS = Object.entries(SUBSCRIPTION_BY_AUTH).map(
  ([auth, row]) => ({ auth, ...row }) as Subscription,
);

export const subscriptionNamed = (name: string): Subscription | undefined =>
  SUBSCRIPTIONS.find((subscription) => subscription.name === name);
