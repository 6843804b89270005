import type { ClaudeLauncher } from '../../ports/index.js';

export function createLauncher(..._dependencies: unknown[]): ClaudeLauncher {
  throw new Error('ClaudeLauncher has no adapter yet');
}
