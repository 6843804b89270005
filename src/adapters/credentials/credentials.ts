import type { Credentials } from '../../ports/index.js';

export function createCredentials(..._dependencies: unknown[]): Credentials {
  throw new Error('Credentials has no adapter yet');
}
