import { right } from 'fp-ts/lib/Either.js';
import type { ConfigCopy, Result, Snapshot, Worktree, WorkTrees } from '../../src/ports/index.js';

/** One tree in memory, which every folder and worktree shares. */
export class FakeWorkTrees implements WorkTrees {
  readonly files = new Map<string, string>();
  readonly worktrees = new Set<string>();
  /** By git's command. */
  readonly gitOutput = new Map<string, string>();
  isTooLarge = false;

  configs(): Promise<ConfigCopy[]> {
    const text = this.files.get('sonata.toml') ?? '';
    return Promise.resolve([{ path: 'sonata.toml', text, state: text }]);
  }

  configFolders(): Promise<string[]> {
    return Promise.resolve([]);
  }

  replaceConfig({ path, text }: ConfigCopy, wanted: ConfigCopy): Promise<boolean> {
    const isUnchanged = (this.files.get(path) ?? '') === text;
    if (isUnchanged) this.files.set(path, wanted.text);
    return Promise.resolve(isUnchanged);
  }

  keepConfig(id: string, { text }: ConfigCopy): Promise<string> {
    return Promise.resolve(`/runs/${id}/${text}`);
  }

  instructions(): Promise<string | undefined> {
    return Promise.resolve(this.files.get('CLAUDE.md'));
  }

  readGit(_directory: string, [command = '']: readonly string[]): Promise<string | undefined> {
    return Promise.resolve(this.gitOutput.get(command));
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
