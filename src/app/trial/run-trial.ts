import { right } from 'fp-ts/lib/Either.js';
import type { Result } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { checkedConfig } from '../catalog/checked-config.js';
import { count } from '../wording/words.js';
import type { Entrant } from './entrant.js';
import { entrantsOf } from './entrants.js';
import { estimateOf } from './estimate.js';
import { findTasks } from './find-tasks.js';
import { pairOf, type Pair, type Trial } from './pair.js';
import { outcomesOf } from './pair-outcomes.js';
import { runToPickUp } from './pair-run.js';
import type { TrialPorts, TrialRequest } from './request.js';
import { resultOf, type TrialResult } from './result.js';
import { PairQueue } from './try-pairs.js';

const LIMITS = { tasks: 200, jobs: 32 };
/** How many are looked for in the history without `--tasks`, and how few can tell anything. */
const [USUAL_TASKS, FEWEST_TASKS] = [10, 3];

function refusalOf(request: TrialRequest): Result<never> | undefined {
  for (const flag of ['tasks', 'jobs'] as const) {
    const value = request[flag] ?? 1;
    if (!Number.isInteger(value) || value < 1 || value > LIMITS[flag])
      return fail('bad-input', `--${flag} takes a whole number from 1 to ${LIMITS[flag]}.`);
  }
  if (request.tier === undefined && !request.models?.length)
    return fail('bad-input', 'Say whom to try, with --model <key> for each or with --tier <role>-<tier>.');
  if (request.file === undefined && !request.check?.trim())
    return fail('bad-input', 'Say how work is judged, as in --check "npm test".');
  return undefined;
}

/** Task by task, so that a trial which is cut short has still compared like with like. */
async function pairsFor(trial: Trial, entrants: readonly Entrant[], request: TrialRequest): Promise<Result<Pair[]>> {
  const { ports, repository, env, keyVariables, signal } = trial;
  const { check, file, onProgress } = request;
  const wanted = request.tasks ?? (file === undefined ? USUAL_TASKS : Infinity);
  ports.prompts.say('Finding tasks, by running the check in scratch copies. This costs nothing.');
  const found = await findTasks(ports, {
    ...{ repository, check, file, env, keyVariables, signal },
    count: wanted,
    timeoutSeconds: trial.order.settings.runTimeoutSeconds,
    parallel: request.jobs,
    onProgress: (so) => onProgress?.(`Checked ${so.checked}, and found ${count(so.found, 'task')}`),
  });
  onProgress?.('');
  if (found._tag === 'Left') return fail(found.left.kind, `${found.left.message}\nNothing was spent.`);
  const { tasks, shortfall = '' } = found.right;
  const pairs = await Promise.all(tasks.flatMap((task) => entrants.map((entrant) => pairOf(trial, entrant, task))));
  const fewest = Math.min(FEWEST_TASKS, request.tasks ?? (file === undefined ? FEWEST_TASKS : 1));
  if (tasks.length < fewest && !(await hasLostTasks(trial, pairs, fewest - tasks.length)))
    return fail(
      'not-found',
      `${shortfall || `There are only ${count(tasks.length, 'task')}.`}\nNothing was spent. To go on with what there is, use --tasks ${tasks.length}.`,
    );
  if (shortfall) ports.prompts.say(shortfall);
  if (tasks.length < wanted && wanted < Infinity)
    ports.prompts.say(`Going on with ${count(tasks.length, 'task')}, not ${wanted}.`);
  return right(pairs);
}

/** A trial that has begun carries on without the tasks that it dropped. */
async function hasLostTasks({ ports, repository }: Trial, pairs: readonly Pair[], missing: number): Promise<boolean> {
  const flaky = [...ports.repositories.findings(repository).values()].filter((finding) => finding === 'flaky');
  const begun = new Set((await ports.runs.list()).map(({ order }) => order.trial?.pair));
  return flaky.length >= missing && pairs.some(({ id }) => begun.has(id));
}

async function agree(trial: Trial, unpaid: readonly Pair[], isGiven: boolean): Promise<Result<void>> {
  const { prompts } = trial.ports;
  prompts.say(await estimateOf(trial, unpaid));
  if (isGiven) return right(undefined);
  if (!prompts.isInteractive)
    return fail('bad-input', 'Nothing was spent: there is no terminal to ask in. Add --yes to go ahead.');
  const isAgreed = await prompts.confirm('Start the trial?', false);
  if (isAgreed._tag === 'Left') return isAgreed;
  return isAgreed.right ? right(undefined) : fail('conflict', 'Nothing was spent.');
}

/** Tries each candidate on tasks from the user's repository. What an earlier command did is not done again. */
export async function runTrial(ports: TrialPorts, request: TrialRequest): Promise<Result<TrialResult>> {
  const { directory, env, signal } = request;
  const source = refusalOf(request) ?? (await checkedConfig(ports, directory));
  if (source._tag === 'Left') return source;
  const field = await entrantsOf(ports, request, source.right);
  if (field._tag === 'Left') return field;
  const repository = await ports.repositories.find(directory);
  if (repository._tag === 'Left') return repository;
  const keyVariables = [...source.right.config.gateways.values()].flatMap(({ apiKeyEnv }) => apiKeyEnv ?? []);
  const trial = {
    ports,
    env,
    signal,
    redo: request.redo,
    keyVariables,
    repository: repository.right,
    order: field.right.order,
  };
  const pairs = await pairsFor(trial, field.right.entrants, request);
  if (pairs._tag === 'Left') return pairs;

  const before = await outcomesOf(trial, pairs.right);
  if (before._tag === 'Left') return before;
  const done = pairs.right.filter((pair) => before.right.some(({ id }) => id === pair.id));
  const open = pairs.right.filter((pair) => request.redo === true || !done.includes(pair));
  const runs = await ports.runs.list();
  const unpaid = open.filter((pair) => !runToPickUp(trial, runs, pair));
  const paid = pairs.right.length - unpaid.length;
  const members = [...new Set(before.right.flatMap(({ member }) => member ?? []))];
  const whose = members.length > 0 ? `, with results from ${members.join(', ')}` : '';
  if (paid > 0)
    ports.prompts.say(
      `Keeping ${paid} of ${count(pairs.right.length, 'run')} from before${whose}.${done.length > 0 && !request.redo ? ' --redo starts afresh.' : ''}`,
    );
  const agreed = unpaid.length > 0 ? await agree(trial, unpaid, request.yes) : right(undefined);
  if (agreed._tag === 'Left') return agreed;
  for (const { id } of request.redo && !signal.aborted ? done : []) {
    const forgotten = await ports.outcomes.forget({ id });
    if (forgotten._tag === 'Left') return forgotten;
  }

  const queue = new PairQueue(trial, [...open.filter((pair) => !unpaid.includes(pair)), ...unpaid]);
  await queue.run(request.jobs);
  const after = await outcomesOf(trial, pairs.right, [...before.right, ...queue.borrowed]);
  if (after._tag === 'Left') return after;
  const running = (await ports.runs.list())
    .filter(({ order, status }) => !status.end && open.some(({ id }) => id === order.trial?.pair))
    .map(({ order }) => order.id);
  return right({ ...resultOf(pairs.right, after.right, queue), running, isInterrupted: signal.aborted });
}
