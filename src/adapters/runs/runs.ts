import type { Runs } from '../../ports/index.js';

export function createRuns(..._dependencies: unknown[]): Runs {
  throw new Error('Runs has no adapter yet');
}
