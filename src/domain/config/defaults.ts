import type { GatewayAuth, RouterSettings, RunSettings } from '../../ports/index.js';
import { originOf } from '../known/origins.js';
import { PROVIDERS } from '../known/provider-rows.js';

export const SCHEMA_VERSION = 2;

const ANTHROPIC_URL = PROVIDERS.anthropic.baseUrl;

export const DEFAULT_ROUTER_SETTINGS: RouterSettings = { port: 4100, passthroughUrl: originOf(ANTHROPIC_URL) };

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
  session: ANTHROPIC_URL,
};
