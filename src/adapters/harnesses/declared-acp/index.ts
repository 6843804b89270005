import type { Harness } from '../../../ports/index.js';

export function createDeclaredAcp(..._dependencies: unknown[]): Harness {
  throw new Error('Harness has no adapter yet');
}
