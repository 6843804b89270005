import type { ModelLists } from '../../ports/index.js';

export function createModelLists(..._dependencies: unknown[]): ModelLists {
  throw new Error('ModelLists has no adapter yet');
}
