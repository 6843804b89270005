import { right } from 'fp-ts/lib/Either.js';
import type { Check, CheckResult, Finding, Needs, Repository, Result, TrialTask } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { shortDigest } from '../dispatch/digest.js';
import { howItIsJudged, taskOf, TESTS_PLACEHOLDER, type Unfit } from './commit-tasks.js';
import { explainCommits, explainWritten, hasEverPassed, type Dropped } from './shortfall.js';

const MOST_COMMITS = 500;
/** A check that has passed on none of so many commits is taken to be broken. */
const MOST_FAILURES = 8;
/** How often the check must give the same answer on the same code. */
const REPEATS = 2;

type Ports = Needs<'repositories' | 'checks'>;

export interface TaskSearch extends Pick<Check, 'env' | 'keyVariables' | 'timeoutSeconds'> {
  readonly repository: Repository;
  /** Tasks in a file may each have their own. */
  readonly check?: string;
  readonly count: number;
  /** The user's own tasks, in place of commits. */
  readonly file?: string;
  readonly parallel: number;
  readonly signal: AbortSignal;
  readonly onProgress?: (progress: { readonly checked: number; readonly found: number }) => void;
}

export interface FoundTasks {
  /** Newest first, or in the file's order. */
  readonly tasks: TrialTask[];
  readonly examined: number;
  /** Why there are fewer than were asked for. */
  readonly shortfall?: string;
}

interface Examined {
  readonly finding: Finding;
  readonly output?: string;
}

/** The same in every clone. */
export const digestOf = ({ commit, base, brief, check }: TrialTask): string =>
  shortDigest([commit ?? brief, base, check]);

const cancelled = (): Result<never> => fail('interrupted', 'Stopped while finding tasks. Those found are kept.');

/** Runs the check on a task's start until it is other than `expected`, or has been so often enough. */
async function tryStart(
  { repositories, checks }: Ports,
  { repository, signal, keyVariables, timeoutSeconds, ...search }: TaskSearch,
  task: TrialTask,
  expected: CheckResult['state'],
): Promise<Result<Examined>> {
  const copy = await repositories.copyForCheck(repository, task);
  if (copy._tag === 'Left') return copy;
  const env = repositories.environmentIn(repository, copy.right, search.env);
  const check = { command: task.check, directory: copy.right.directory, env, keyVariables, timeoutSeconds };
  try {
    for (let round = 0; round < REPEATS; round++) {
      const { state, output } = await checks.run(check, signal);
      if (state === expected) continue;
      if (state === 'cancelled') return cancelled();
      if (state === 'timed-out') return right({ finding: state, output });
      if (round > 0) return right({ finding: 'flaky' });
      return right(state === 'passed' ? { finding: 'passes-before' } : { finding: 'fails-after', output });
    }
    return right({ finding: 'suitable' });
  } finally {
    await repositories.remove(copy.right);
  }
}

async function examine(ports: Ports, search: TaskSearch, task: TrialTask): Promise<Result<Examined>> {
  const before = await tryStart(ports, search, task, 'failed');
  if (before._tag === 'Left' || before.right.finding !== 'suitable' || task.commit === undefined) return before;
  return tryStart(ports, search, { ...task, base: task.commit, tests: [] }, 'passed');
}

async function possibleTasks({ repositories }: Ports, search: TaskSearch): Promise<Result<(TrialTask | Unfit)[]>> {
  const { repository, file, check: command } = search;
  if (file === undefined) {
    if (!command?.trim()) return fail('bad-input', 'Say what judges the work, as in --check "npm test".');
    const commits = await repositories.commits(repository, MOST_COMMITS);
    return commits._tag === 'Left' ? commits : right(commits.right.map((each) => taskOf(each, repository, command)));
  }
  const written = await repositories.readTasks(repository, file);
  if (written._tag === 'Left') return written;
  const tasks: TrialTask[] = [];
  for (const [index, { check = command, title, brief, ...rest }] of written.right.entries()) {
    const which = `${file}: task ${index + 1}`;
    if (!check?.trim()) return fail('bad-input', `${which} has no check. Give it one, or pass --check.`);
    if (check.includes(TESTS_PLACEHOLDER))
      return fail('bad-input', `${which} has no commit to fill in ${TESTS_PLACEHOLDER}. Name its tests in its check.`);
    const told = `${brief}\n\n${howItIsJudged(check)}`;
    const task = { ...rest, title: title ?? brief.split('\n', 1).join(''), brief: told, check, tests: [] };
    if (tasks.some((other) => digestOf(other) === digestOf(task)))
      return fail('bad-input', `${which} repeats an earlier task. Remove it.`);
    tasks.push(task);
  }
  return right(tasks);
}

/** The first `count` tasks whose check fails before the change and passes after it, whatever `parallel` is. */
export async function findTasks(ports: Ports, search: TaskSearch): Promise<Result<FoundTasks>> {
  const { repository, count, signal } = search;
  const possible = await possibleTasks(ports, search);
  if (possible._tag === 'Left') return possible;
  const queue = [...possible.right];
  const known = ports.repositories.findings(repository);
  const found = new Set<TrialTask>();
  const dropped: Dropped[] = [];
  /** A check that never passes is about to be mended, as by installing dependencies, so its failures are not kept. */
  const failures: string[] = [];
  let [underWay, checked] = [0, 0];
  let stop: Result<never> | undefined;

  async function settle(task: TrialTask): Promise<Result<void>> {
    const digest = digestOf(task);
    // A time-out holds only for the limit that it passed.
    const limited = `${digest}-${search.timeoutSeconds}`;
    const kept = known.get(digest) ?? known.get(limited);
    const examined = kept ? right<never, Examined>({ finding: kept }) : await examine(ports, search, task);
    if (examined._tag === 'Left') return examined;
    const { finding, output } = examined.right;
    if (finding === 'suitable') found.add(task);
    else dropped.push({ cause: finding, title: task.title, output });
    search.onProgress?.({ checked: ++checked, found: found.size });
    if (!kept && finding === 'fails-after') failures.push(digest);
    else if (!kept)
      await ports.repositories.keepFinding(repository, finding === 'timed-out' ? limited : digest, finding);
    if (hasEverPassed(found.size, dropped))
      for (const each of failures.splice(0)) await ports.repositories.keepFinding(repository, each, 'fails-after');
    return right(undefined);
  }

  const isHopeless = (): boolean =>
    !hasEverPassed(found.size, dropped) && dropped.filter(({ output }) => output !== undefined).length >= MOST_FAILURES;

  async function work(): Promise<void> {
    while (!stop && !signal.aborted && found.size + underWay < count && !isHopeless()) {
      const next = queue.shift();
      if (next === undefined) return;
      if (typeof next === 'string') {
        dropped.push({ cause: next });
        continue;
      }
      underWay++;
      const settled = await settle(next);
      underWay--;
      if (settled._tag === 'Left') stop = settled;
    }
  }

  await Promise.all(Array.from({ length: Math.max(1, search.parallel) }, work));
  if (signal.aborted) return cancelled();
  if (stop) return stop;
  const tasks = possible.right.filter((each): each is TrialTask => typeof each !== 'string' && found.has(each));
  const isShort = search.file === undefined ? tasks.length < count : dropped.length > 0;
  const shortfall = (search.file === undefined ? explainCommits : explainWritten)(tasks.length, dropped);
  if (tasks.length === 0) return fail('not-found', shortfall);
  return right({ tasks, examined: tasks.length + dropped.length, ...(isShort && { shortfall }) });
}
