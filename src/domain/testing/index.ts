export * from './fake-agent-files.js';
export * from './fake-catalog.js';
export * from './fake-clock.js';
export * from './fake-config-files.js';
export * from './fake-credentials.js';
export * from './fake-gateways.js';
export * from './fake-ports.js';
export * from './fake-store.js';
