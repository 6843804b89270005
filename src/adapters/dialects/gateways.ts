import type { Gateways } from '../../ports/index.js';

export function createGateways(..._dependencies: unknown[]): Gateways {
  throw new Error('Gateways has no adapter yet');
}
