export type * from '../ports/index.js';
export * from './effort.js';
export * from './tiers.js';
