import type { ConfigFiles } from '../../ports/index.js';

export function createConfigFiles(..._dependencies: unknown[]): ConfigFiles {
  throw new Error('ConfigFiles has no adapter yet');
}
