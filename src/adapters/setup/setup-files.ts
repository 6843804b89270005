import type { SetupFiles } from '../../ports/index.js';

export function createSetupFiles(..._dependencies: unknown[]): SetupFiles {
  throw new Error('SetupFiles has no adapter yet');
}
