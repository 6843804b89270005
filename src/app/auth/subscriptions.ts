import type { GatewayAuth } from '../../ports/index.js';

export interface Subscription {
  /** The gateway's usual name. */
  readonly name: string;
  readonly title: string;
  readonly auth: Exclude<GatewayAuth, 'api-key'>;
}

export const SUBSCRIPTIONS: readonly Subscription[] = [
  { name: 'codex', title: 'ChatGPT subscription', auth: 'codex-oauth' },
  { name: 'copilot', title: 'GitHub Copilot subscription', auth: 'copilot-oauth' },
  { name: 'claude', title: "Claude, on Claude Code's own login", auth: 'session' },
];

export const subscriptionNamed = (name: string): Subscription | undefined =>
  SUBSCRIPTIONS.find((subscription) => subscription.name === name);
