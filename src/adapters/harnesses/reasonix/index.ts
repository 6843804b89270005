import type { Harness } from '../../../ports/index.js';

export function createReasonix(..._dependencies: unknown[]): Harness {
  throw new Error('Harness has no adapter yet');
}
