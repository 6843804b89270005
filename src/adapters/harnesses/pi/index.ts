import type { Harness } from '../../../ports/index.js';

export function createPi(..._dependencies: unknown[]): Harness {
  throw new Error('Harness has no adapter yet');
}
