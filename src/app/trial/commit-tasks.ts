import { shellWord } from '../../domain/config/shell-word.js';
import type { Commit, Repository, TrialTask } from '../../ports/index.js';
import { fromFolder, isDependency, isDocument, isLockFile, isSetup, isTest, runnable } from '../dispatch/file-kinds.js';

export const TESTS_PLACEHOLDER = '{tests}';
export const LARGEST = { files: 20, lines: 800 };

/** Why a commit is no task, as far as that shows without running the check. */
export type Unfit = 'merge' | 'no-parent' | 'submodule' | 'no-source' | 'no-tests' | 'too-large';

const TRAILER =
  /^\s*(([\w-]+-(by|id|on|to|url|from)|fixes|closes|resolves|refs?|see(-also)?|link|bug|issue|cc):|\(cherry picked from|This reverts commit)/i;
const LINK = /<?\b(https?|git|ssh):\/\/[^\s)>]+>?|\b(www\.|git(hub|lab)\.com\/)[^\s)]+/gi;
const ISSUE = /(\b(fix(es)?|close[sd]?|resolve[sd]?|see) )?(\b[\w.-]+\/[\w.-]+|\B)[#!]\d+\b|\bGH-\d+\b/gi;
const HASH = /\b(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,64}\b/g;

/** Less all that would lead a model with a network to the change itself. */
function withoutLeads(message: string): string {
  return message
    .split(/\r?\n/)
    .filter((line, index) => index === 0 || !TRAILER.test(line))
    .map((line) => [LINK, ISSUE, HASH].reduce((rest, lead) => rest.replace(lead, ''), line))
    .map((line) => line.replace(/ \([ ,]*\)|[^\P{Cc}\t]/gu, '').trimEnd())
    .join('\n')
    .trim();
}

export const howItIsJudged = (check: string): string =>
  `The work is done when this command passes:\n\n    ${check}\n\n` +
  'Change the source only. The tests, their setup and the dependencies are put back before it runs.';

const asArgument = (path: string): string => shellWord(path.startsWith('-') ? `./${path}` : path);

export function taskOf(commit: Commit, { folder = '' }: Repository, command: string): TrialTask | Unfit {
  const [base, ...others] = commit.parents;
  if (others.length > 0) return 'merge';
  if (base === undefined) return 'no-parent';
  if (commit.files.some((file) => file.isSubmodule)) return 'submodule';

  const files = commit.files.map((file) => ({ ...file, name: fromFolder(file.path, folder) }));
  const given = files.filter(({ name }) => isTest(name) || isSetup(name) || isDependency(name));
  const source = files.filter((file) => !given.includes(file) && !isDocument(file.name));
  const own = given.filter(({ path, name, isDeleted }) => path.startsWith(folder) && !isDeleted && isTest(name));
  const tests = own.map(({ name }) => name).filter((name) => !isDependency(name) && !isLockFile(name));
  const toRun = runnable(tests);
  if (source.length === 0) return 'no-source';
  if ((command.includes(TESTS_PLACEHOLDER) ? toRun : tests).length === 0) return 'no-tests';
  const lines = source.reduce((sum, file) => sum + file.lines, 0);
  if (source.length > LARGEST.files || lines > LARGEST.lines) return 'too-large';

  const check = command.replaceAll(TESTS_PLACEHOLDER, () => toRun.map(asArgument).join(' '));
  const message = withoutLeads(commit.message) || 'Make the tests pass';
  const listed = (toRun.length > 0 ? toRun : tests).slice(0, LARGEST.files).map((name) => `- ${name}`);
  return {
    commit: commit.id,
    base,
    title: message.split('\n', 1).join(''),
    brief: [
      'Make this change:',
      message,
      `Its tests are already in place, and show what is expected:\n${listed.join('\n')}`,
      howItIsJudged(check),
    ].join('\n\n'),
    check,
    tests: given.map(({ path }) => path),
    editable: files.filter((file) => !given.includes(file)).map(({ path }) => path),
  };
}
