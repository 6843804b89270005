import type { CredentialSource, GatewayAuth, LoginAuth } from '../../ports/index.js';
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

type Row = Omit<Subscription, 'auth'>;

/** A subscription whose login sonata holds or borrows. */
interface LoginRow extends Row {
  /** What its vendor calls it. */
  readonly plan: string;
  /** Who may hold the login, in the order in which they are tried when the config names none. */
  readonly sources: readonly CredentialSource[];
  /** Its entry in opencode's file of logins. */
  readonly opencodeId: string;
  /** The provider that, in a harness's model id, is reached only by this login. */
  readonly harnessProvider: string;
}

export const SUBSCRIPTION_BY_AUTH: Readonly<Record<LoginAuth, LoginRow> & { session: Row }> = {
  'codex-oauth': {
    name: 'codex',
    title: 'ChatGPT subscription',
    baseUrl: 'https://chatgpt.com/backend-api/codex',
    vendors: ['openai'],
    plan: 'ChatGPT',
    sources: ['sonata', 'codex', 'opencode'],
    opencodeId: 'openai',
    harnessProvider: 'openai-codex',
  },
  'copilot-oauth': {
    name: 'copilot',
    title: 'GitHub Copilot subscription',
    baseUrl: 'https://api.githubcopilot.com',
    vendors: ['openai', 'anthropic', 'google', 'xai'],
    plan: 'GitHub Copilot',
    sources: ['sonata', 'opencode'],
    opencodeId: 'github-copilot',
    harnessProvider: 'github-copilot',
  },
  session: {
    name: 'claude',
    title: "Claude, on Claude Code's own login",
    baseUrl: PROVIDERS.anthropic.baseUrl,
    vendors: ['anthropic'],
  },
};

export const SUBSCRIPTIONS = Object.entries(SUBSCRIPTION_BY_AUTH).map(
  ([auth, row]) => ({ auth, ...row }) as Subscription & Partial<LoginRow>,
);

export const subscriptionNamed = (name: string): Subscription | undefined =>
  SUBSCRIPTIONS.find((subscription) => subscription.name === name);
