import type { GatewayAuth, RouterSettings, RunSettings } from '../../ports/index.js';

export const SCHEMA_VERSION = 2;

export const BUILT_IN_HARNESSES: readonly string[] = ['opencode', 'codex', 'pi', 'reasonix', 'claude'];

export const DEFAULT_ROUTER_SETTINGS: RouterSettings = { port: 4100, passthroughUrl: 'https://api.anthropic.com' };

export const DEFAULT_RUN_SETTINGS: RunSettings = {
  tailWindowSeconds: 20,
  stallTimeoutSeconds: 120,
  runTimeoutSeconds: 1800,
  dispatchWindowSeconds: 540,
};

export const DEFAULT_CONTEXT_WINDOW = 128_000;
export const DEFAULT_CLASSIFIER_URL = 'https://api.typesafe.ai';
export const DEFAULT_MIN_CONFIDENCE = 0.5;

/** The one URL that each kind of login reaches. */
export const LOGIN_URLS: Readonly<Record<Exclude<GatewayAuth, 'api-key'>, string>> = {
  'codex-oauth': 'https://chatgpt.com/backend-api/codex',
  'copilot-oauth': 'https://api.githubcopilot.com',
  session: 'https://api.anthropic.com/v1',
};
