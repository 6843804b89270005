import type { Result } from '../../src/ports/index.js';

export function rightOf<Value>(result: Result<Value>): Value {
  if (result._tag === 'Left') throw new Error(result.left.message);
  return result.right;
}
