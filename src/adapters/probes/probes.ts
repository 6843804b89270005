import type { Probes } from '../../ports/index.js';

export function createProbes(..._dependencies: unknown[]): Probes {
  throw new Error('Probes has no adapter yet');
}
