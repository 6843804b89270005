import { isLeft, left, right, type Either } from 'fp-ts/lib/Either.js';
import type { Needs, Result } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import type { PendingChange } from './changes.js';

/** Gives a file's new text, nothing to delete it, or what is wrong with it. */
type Rewrite = (text: string | undefined) => Either<string, string | undefined>;

export interface Findings {
  readonly changes: readonly PendingChange[];
  readonly notes: readonly string[];
}

/** The change, if any, that `rewrite` makes to a CLAUDE.md. A file that it cannot make sense of is left alone. */
export async function guidanceChange(
  { setupFiles }: Needs<'setupFiles'>,
  path: string,
  rewrite: Rewrite,
): Promise<Findings> {
  async function current(): Promise<Either<string, { before?: string; after?: string }>> {
    const before = await setupFiles.read(path);
    if (isLeft(before)) return left(before.left.message);
    const after = rewrite(before.right);
    if (isLeft(after)) return left(`${path} ${after.left}, so it is left as it is.`);
    return right({ before: before.right, after: after.right });
  }
  // The user may edit the file while the plan is on the screen.
  async function make(): Promise<Result<void>> {
    const latest = await current();
    return isLeft(latest) ? fail('conflict', latest.left) : setupFiles.write(path, latest.right.after);
  }

  const planned = await current();
  if (isLeft(planned)) return { changes: [], notes: [planned.left] };
  const { before, after } = planned.right;
  if (before === after) return { changes: [], notes: [] };
  const target = await setupFiles.checkWritable(path);
  const link = !isLeft(target) && target.right !== path ? `, through its link to ${target.right}` : '';
  const action = before === undefined ? 'create' : 'update';
  const change = {
    action: after === undefined ? 'delete' : action,
    path,
    what: `sonata's block${link}`,
    make,
  } as const;
  return { changes: [change], notes: [] };
}
