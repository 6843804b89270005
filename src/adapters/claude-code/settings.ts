import type { ClientSettings } from '../../ports/index.js';

export function createClientSettings(..._dependencies: unknown[]): ClientSettings {
  throw new Error('ClientSettings has no adapter yet');
}
