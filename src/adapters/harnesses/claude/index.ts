import type { Harness } from '../../../ports/index.js';

export function createClaude(..._dependencies: unknown[]): Harness {
  throw new Error('Harness has no adapter yet');
}
