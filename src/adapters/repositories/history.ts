import { createHash } from 'node:crypto';
import { map, right } from 'fp-ts/lib/Either.js';
import type { ChangedFile, Commit, Repository, Result } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { gitWith } from '../system/git.js';

export const SUBMODULE_MODE = '160000';
/** These override the user's config, which could change the output or run a program. */
const PLAIN_LOG = [
  ...['-c', 'log.showRoot=false', '-c', 'log.follow=false', 'log', '--no-show-signature', '--no-notes', '--no-color'],
  ...['--no-renames', '--no-relative', '--no-textconv', '--no-ext-diff', '--ignore-submodules=none'],
  ...['--encoding=UTF-8', '-z', '--raw', '--numstat', '--format=%H %P%x00%B'],
];

export const digest = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 16);

/** A partial clone would otherwise fetch what it lacks, and so be written to. */
export const readGit = (cwd: string, ...args: string[]): Promise<Result<string>> =>
  gitWith({ cwd, env: { ...process.env, GIT_NO_LAZY_FETCH: '1' } }, ...args);

export async function findRepository(directory: string): Promise<Result<Repository>> {
  const [root, first, prefix] = await Promise.all([
    readGit(directory, 'rev-parse', '--show-toplevel'),
    readGit(directory, 'rev-list', '--max-parents=0', '--first-parent', 'HEAD', '--'),
    readGit(directory, 'rev-parse', '--show-prefix'),
  ]);
  if (root._tag === 'Left')
    return fail('not-found', `A trial needs a git checkout. Run it in one. (${root.left.message})`);
  if (first._tag === 'Left') return fail('not-found', `${root.right} has no commit yet. Commit your work first.`);
  return map((folder: string) => ({ root: root.right, folder, id: digest(first.right) }))(prefix);
}

function parseLog(text: string): Commit[] {
  const commits: Commit[] = [];
  const fields = text.split('\0').values();
  const next = (): string => fields.next().value ?? '';
  let files: ChangedFile[] = [];
  // The counts follow all of a commit's files, in the same order.
  let counted = 0;
  for (const each of fields) {
    const field = each.trimStart();
    const [, added, removed] = /^([\d-]+)\t([\d-]+)\t/.exec(field) ?? [];
    const file = files[counted];
    if (field.startsWith(':')) {
      const isSubmodule = field.slice(1).split(' ', 2).includes(SUBMODULE_MODE);
      files.push({ path: next(), isDeleted: field.endsWith('D'), isSubmodule, lines: 0 });
    } else if (added !== undefined) {
      if (file) files[counted++] = { ...file, lines: Number(added) + Number(removed) || 0 };
    } else if (field) {
      const [id = '', ...parents] = field.trim().split(' ');
      [files, counted] = [[], 0];
      commits.push({ id, parents, message: next(), files });
    }
  }
  return commits;
}

export async function commitsOf({ root, folder }: Repository, limit: number): Promise<Result<Commit[]>> {
  const only = folder ? ['--full-diff', '--', `:(literal)${folder}`] : ['--'];
  const log = await readGit(root, ...PLAIN_LOG, `--max-count=${limit}`, 'HEAD', ...only);
  if (log._tag === 'Right') return right(parseLog(log.right));
  return fail('unavailable', `Cannot read the history of ${root}, as a trial needs a full clone: ${log.left.message}`);
}
