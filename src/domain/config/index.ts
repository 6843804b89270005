export { decodeConfig } from './decode.js';
export { DEFAULT_ROUTER_SETTINGS, SCHEMA_VERSION } from './defaults.js';
export { configFile } from './grammar.js';
export { formatKeyPath, type ConfigProblem, type KeyPath } from './problem.js';
export { salvageRouterSettings } from './machine-only.js';
export { configSchema } from './schema.js';
