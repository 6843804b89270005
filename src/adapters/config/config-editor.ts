import type { ConfigEditor } from '../../ports/index.js';

export function createConfigEditor(..._dependencies: unknown[]): ConfigEditor {
  throw new Error('ConfigEditor has no adapter yet');
}
