import type { Catalog } from '../../ports/index.js';

export function createCatalog(..._dependencies: unknown[]): Catalog {
  throw new Error('Catalog has no adapter yet');
}
