import type { RouterSettings, RunSettings } from '../../ports/index.js';
import { originOf } from '../known/origins.js';
import { PROVIDERS } from '../known/provider-rows.js';

export const SCHEMA_VERSION = 2;

export const DEFAULT_ROUTER_SETTINGS: RouterSettings = {
  port: 4100,
  passthroughUrl: originOf(PROVIDERS.anthropic.baseUrl),
};

export const DEFAULT_RUN_SETTINGS: RunSettings = {
  tailWindowSeconds: 20,
  stallTimeoutSeconds: 120,
  runTimeoutSeconds: 1800,
  dispatchWindowSeconds: 540,
};

export const DEFAULT_CONTEXT_WINDOW = 128_000;
export const DEFAULT_CLASSIFIER_URL = 'https://api.typesafe.ai';
export const DEFAULT_MIN_CONFIDENCE = 0.5;
