// Takes each pair from its run to its outcome.
import { right, type Either } from 'fp-ts/lib/Either.js';
import { addedCost, NO_COST } from '../../domain/money/amounts.js';
import { sleep } from '../../ports/clock.js';
import type { Cost, Outcome, Run, ScratchCopy } from '../../ports/index.js';
import { messageOf } from '../../ports/problem.js';
import { Deadline, pause } from '../dispatch/poll.js';
import { oneLine } from '../dispatch/text.js';
import { duration } from '../wording/words.js';
import { checkWork, type WorkResult } from './check-work.js';
import type { Entrant } from './entrant.js';
import { INTERRUPTED, type Pair, type Trial } from './pair.js';
import { outcomesOf } from './pair-outcomes.js';
import {
  causeOf,
  endOfRun,
  isDecisive,
  isWorthChecking,
  runToPickUp,
  startPairRun,
  type EndedRun,
} from './pair-run.js';
import { spendOf, spendWords } from './spend.js';

/** After this many runs in a row that reached no model, its other tasks are left for later. */
const OUTAGES_IN_A_ROW = 2;
const MOST_TRIES = 2;
const RETRY_SECONDS = 5;
const CLAIM_MS = 500;

const RESULT_WORDS: Record<WorkResult, string> = {
  solved: 'solved',
  failed: 'failed',
  'skips-tests': 'failed, since its code ends the tests early',
  flaky: 'the check is flaky, so the task is dropped',
};

export class PairQueue {
  /** Why each pair has no outcome, by its id. */
  readonly untried = new Map<string, string>();
  /** The digests of the tasks whose check proved flaky. */
  readonly dropped = new Set<string>();
  /** Other members' outcomes that came while this trial ran. */
  readonly borrowed: Outcome[] = [];
  /** By the runs that this command saw to their end, those that decided nothing included. */
  spent: Cost = NO_COST;
  /** One of those did not say what it spent. */
  isSpendUnknown = false;
  readonly #outages = new Map<Entrant, string[]>();
  readonly #trial: Trial;
  readonly #pairs: readonly Pair[];
  #checking: Promise<unknown> = Promise.resolve();
  #ended = 0;

  constructor(trial: Trial, pairs: readonly Pair[]) {
    this.#trial = trial;
    this.#pairs = pairs;
  }

  async run(jobs: number): Promise<void> {
    const waiting = [...this.#pairs];
    const work = async (): Promise<void> => {
      for (let pair = waiting.shift(); pair; pair = waiting.shift()) {
        const cause = await this.#claimed(pair).catch(messageOf);
        if (cause === undefined) continue;
        this.untried.set(pair.id, this.#trial.signal.aborted ? INTERRUPTED : cause);
        if (!this.#trial.signal.aborted) this.#say(pair, 'not tried');
      }
    };
    await Promise.all(Array.from({ length: Math.min(jobs, waiting.length) }, work));
  }

  #say({ entrant, task }: Pair, what: string): void {
    const place = `[${++this.#ended}/${this.#pairs.length}]`;
    this.#trial.ports.prompts.say(`${place} ${entrant.key} on "${oneLine(task.title, 50)}": ${what}`);
  }

  /** Another trial may have the same pair, and then its outcome serves both. Gives why there is none. */
  async #claimed(pair: Pair): Promise<string | undefined> {
    const { ports, signal } = this.#trial;
    let release;
    while (!(release = await ports.claims.claim(pair.id))) {
      if (signal.aborted) return INTERRUPTED;
      await sleep(ports.clock, CLAIM_MS);
    }
    try {
      const recorded = await outcomesOf(this.#trial, [pair]);
      if (recorded._tag === 'Left') return recorded.left.message;
      const [outcome] = recorded.right;
      if (!outcome) return await this.#try(pair);
      if (outcome.member !== undefined) this.borrowed.push(outcome);
      this.#say(pair, 'done by another trial');
      return undefined;
    } finally {
      await release();
    }
  }

  async #try(pair: Pair): Promise<string | undefined> {
    const { ports, repository, signal } = this.#trial;
    let earlier: Run | undefined = runToPickUp(this.#trial, await ports.runs.list(), pair);
    for (let tries = 1; ; tries++, earlier = undefined) {
      const outages = this.#outages.get(pair.entrant) ?? [];
      if (ports.repositories.findings(repository).get(pair.digest) === 'flaky') this.dropped.add(pair.digest);
      if (!earlier && this.dropped.has(pair.digest)) return 'its task was dropped';
      if (!earlier && signal.aborted) return INTERRUPTED;
      if (!earlier && outages.length >= OUTAGES_IN_A_ROW) return outages.at(-1);
      const id = earlier ? right(earlier.order.id) : await startPairRun(this.#trial, pair);
      const run = id._tag === 'Left' ? id : await endOfRun(this.#trial, id.right);
      if (run._tag === 'Left') return run.left;
      const { order, status } = run.right;
      this.spent = addedCost(this.spent, status.cost ?? NO_COST);
      this.isSpendUnknown ||= status.isCostUnknown ?? false;
      for (const note of status.end.report.match(/^\[config .*$/gm) ?? [])
        ports.prompts.say(`Run ${order.id}: ${note}`);
      if (isDecisive(run.right)) this.#outages.delete(pair.entrant);
      const copy = order.trial?.copy;
      if (copy && isWorthChecking(run.right)) {
        const workResult = await this.#check(pair, copy);
        // The work stays for the next command to check.
        if (workResult._tag === 'Left') return workResult.left;
        if (workResult.right === 'solved' || isDecisive(run.right))
          return this.#record(pair, run.right, copy, workResult.right);
      }
      if (copy) await ports.repositories.remove(copy);
      const cause = causeOf(run.right);
      if (signal.aborted || status.turnEnd === 'capped' || status.end.state === 'CANCELLED') return cause;
      // A failure after its model has answered may be this task's alone, and must not hold up the others.
      const hasAnswered = Object.values({ ...status.cost }).some((amount) => amount > 0);
      if (!hasAnswered) this.#outages.set(pair.entrant, [...(this.#outages.get(pair.entrant) ?? []), cause]);
      if (tries === MOST_TRIES) return cause;
      await this.#pauseUntil(new Deadline(ports.clock, RETRY_SECONDS));
    }
  }

  async #pauseUntil(deadline: Deadline): Promise<void> {
    while (!deadline.isPast && !this.#trial.signal.aborted) await pause(this.#trial.ports.clock);
    deadline.drop();
  }

  /** One at a time, since a project's tests may share a port or a database. */
  #check(pair: Pair, copy: ScratchCopy): Promise<Either<string, WorkResult>> {
    const checking = this.#checking.then(() => checkWork(this.#trial, pair.task, copy));
    this.#checking = checking.catch(() => undefined);
    return checking;
  }

  async #record(pair: Pair, run: EndedRun, copy: ScratchCopy, workResult: WorkResult): Promise<string | undefined> {
    const { ports, repository } = this.#trial;
    const { order, status } = run;
    if (workResult === 'flaky') {
      this.dropped.add(pair.digest);
      await ports.repositories.keepFinding(repository, pair.digest, 'flaky');
    }
    const outcome = this.#outcomeOf(pair, run, workResult === 'solved');
    const kept = this.dropped.has(pair.digest)
      ? await ports.outcomes.forget({ repository: repository.id, task: pair.digest })
      : await ports.outcomes.record(outcome);
    if (kept._tag === 'Left') return kept.left.message;
    await ports.repositories.remove(copy);
    const cost = outcome.isCostUnknown ? 'cost unknown' : spendWords(spendOf(outcome.cost));
    const figures = `${duration(status.end.at - order.startedAt)}, ${cost}, run ${order.id}`;
    const why = workResult === 'failed' && status.turnEnd !== 'finished' ? `: ${causeOf(run)}` : '';
    this.#say(pair, `${RESULT_WORDS[workResult]} (${figures})${why}`);
    return undefined;
  }

  #outcomeOf({ id, entrant, digest }: Pair, { order, status }: EndedRun, hasPassed: boolean): Outcome {
    const { gateway, modelId, served, candidate } = entrant;
    const { project, role, tier, startedAt } = order;
    return {
      ...{ id, project, role, tier, gateway, modelId, served, hasPassed },
      at: status.end.at,
      source: 'trial',
      model: candidate.key,
      effort: candidate.effort,
      cost: status.cost ?? NO_COST,
      isCostUnknown: status.isCostUnknown,
      durationMs: status.end.at - startedAt,
      trial: { repository: this.#trial.repository.id, task: digest },
    };
  }
}
