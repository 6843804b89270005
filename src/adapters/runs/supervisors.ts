import type { Supervisors } from '../../ports/index.js';

export function createSupervisors(..._dependencies: unknown[]): Supervisors {
  throw new Error('Supervisors has no adapter yet');
}
