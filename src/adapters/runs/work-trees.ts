import type { WorkTrees } from '../../ports/index.js';

export function createWorkTrees(..._dependencies: unknown[]): WorkTrees {
  throw new Error('WorkTrees has no adapter yet');
}
