import type { Sessions } from '../../ports/index.js';

export function createSessions(..._dependencies: unknown[]): Sessions {
  throw new Error('Sessions has no adapter yet');
}
