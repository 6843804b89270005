import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Result, TrialTask } from '../../ports/index.js';
import { gitWith, type GitCall } from '../system/git.js';
import { readGit, SUBMODULE_MODE } from './history.js';

type Start = Pick<TrialTask, 'base' | 'commit' | 'tests'>;

export function orThrow(result: Result<string>): string {
  if (result._tag === 'Left') throw new Error(result.left.message);
  return result.right;
}

export const entriesOf = (text: string): string[] => text.split('\0').filter(Boolean);
const pathOf = (entry: string): string => entry.slice(entry.indexOf('\t') + 1);
const asInput = (entries: readonly string[]): string => entries.map((entry) => `${entry}\0`).join('');

/** Git with none of the user's config, where filters and hooks are declared. */
export async function bareGit({ cwd, env, input }: GitCall, ...args: string[]): Promise<string> {
  const plain = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', ...env };
  return orThrow(await gitWith({ cwd, env: plain, input }, ...args));
}

/** Writes plain files and no `.git`. The user's objects are lent by a variable, so nothing on disk names them. */
async function writeFiles(root: string, { base, commit, tests }: Start, cwd: string): Promise<void> {
  const format = orThrow(await readGit(root, 'rev-parse', '--show-object-format'));
  const objects = orThrow(await readGit(root, 'rev-parse', '--path-format=absolute', '--git-path', 'objects'));
  const call = { cwd, env: { GIT_ALTERNATE_OBJECT_DIRECTORIES: `"${objects.replace(/["\\]/g, '\\$&')}"` } };
  mkdirSync(cwd, { recursive: true });
  await bareGit({ cwd }, 'init', '--quiet', '--template=', `--object-format=${format}`);
  await bareGit(call, 'read-tree', base);
  if (commit !== undefined && tests.length > 0) {
    const wanted = new Set(tests);
    const given = entriesOf(await bareGit(call, 'ls-tree', '-rz', commit)).filter((each) => wanted.has(pathOf(each)));
    await bareGit({ ...call, input: asInput(tests) }, 'update-index', '--force-remove', '-z', '--stdin');
    await bareGit({ ...call, input: asInput(given) }, 'update-index', '-z', '--index-info');
  }
  await bareGit(call, 'checkout-index', '--all', '--force');
  const entries = entriesOf(await bareGit(call, 'ls-files', '--stage', '-z'));
  rmSync(join(cwd, '.git'), { recursive: true });

  for (const entry of entries.filter((each) => each.startsWith(SUBMODULE_MODE))) {
    const [source, id = ''] = [join(root, pathOf(entry)), entry.split(' ')[1]];
    // One that was never fetched stays empty, as it is in the checkout.
    const isFetched =
      existsSync(join(source, '.git')) && (await readGit(source, 'cat-file', '-e', id))._tag === 'Right';
    if (isFetched) await writeFiles(source, { base: id, tests: [] }, join(cwd, pathOf(entry)));
  }
}

/** Makes `cwd` a new repository whose one commit is the task's start. */
export async function exportTree(root: string, start: Start, cwd: string): Promise<void> {
  await writeFiles(root, start, cwd);
  await bareGit({ cwd }, 'init', '--quiet', '--template=', '--initial-branch=main');
  await bareGit({ cwd }, '-c', 'core.looseCompression=0', 'add', '--all', '--force');
  const author = ['-c', 'user.name=sonata', '-c', 'user.email=sonata@localhost'];
  await bareGit({ cwd }, ...author, 'commit', '--quiet', '--allow-empty', '--message=Start');
}
