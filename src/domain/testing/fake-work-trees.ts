import { right } from 'fp-ts/lib/Either.js';
import type { Result, Snapshot, Worktree, WorkTrees } from '../../ports/index.js';

/** One tree in memory, which every folder and worktree shares. */
export class FakeWorkTrees implements WorkTrees {
  readonly files = new Map<string, string>();
  readonly worktrees = new Set<string>();
  isTooLarge = false;

  instructions(): Promise<string | undefined> {
    return Promise.resolve(this.files.get('CLAUDE.md'));
  }

  snapshot(): Promise<Snapshot | undefined> {
    return Promise.resolve(this.isTooLarge ? undefined : new Map(this.files));
  }

  add(_directory: string, id: string): Promise<Result<Worktree>> {
    const path = `/worktrees/${id}`;
    this.worktrees.add(path);
    const git = { branch: `sonata/${id}`, base: 'base', gitDirectory: `/git/${id}`, leavesOutChanges: false };
    return Promise.resolve(right({ path, directory: path, ...git }));
  }

  commit(): Promise<Result<string>> {
    return Promise.resolve(right([...this.files.keys()].map((path) => ` ${path} | 1 +`).join('\n')));
  }

  remove({ path }: Worktree): Promise<boolean> {
    return Promise.resolve(this.worktrees.delete(path));
  }
}
