import type { Prompts } from '../../../ports/index.js';

export function createPrompts(..._dependencies: unknown[]): Prompts {
  throw new Error('Prompts has no adapter yet');
}
