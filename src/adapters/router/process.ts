import type { RouterProcess } from '../../ports/index.js';

export function createRouterProcess(..._dependencies: unknown[]): RouterProcess {
  throw new Error('RouterProcess has no adapter yet');
}
