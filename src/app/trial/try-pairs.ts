// Takes each pair from its run to its outcome.
import { right } from 'fp-ts/lib/Either.js';
import { sleep } from '../../ports/clock.js';
import type { Cost, Outcome, Run } from '../../ports/index.js';
import { messageOf } from '../../ports/problem.js';
import { addedCost } from '../dispatch/record-call.js';
import { oneLine } from '../dispatch/text.js';
import { duration } from '../wording/words.js';
import { checkWork } from './check-work.js';
import type { Entrant } from './entrants.js';
import { costWords, NO_COST } from './estimate.js';
import { causeOf, endOfRun, isDecisive, runToPickUp, startPairRun, type EndedRun } from './pair-run.js';
import type { Pair, Trial } from './pair.js';

/** After this many runs in a row that reached no model, its other tasks are left for later. */
const OUTAGES_IN_A_ROW = 2;
const RETRY_MS = 5000;
const CLAIM_MS = 500;

export class PairQueue {
  /** Why each pair has no outcome, by its id. */
  readonly untried = new Map<string, string>();
  /** The digests of the tasks whose check proved flaky. */
  readonly dropped = new Set<string>();
  /** By the runs that this command saw to their end, those that decided nothing included. */
  spent: Cost = NO_COST;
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
        this.untried.set(pair.id, this.#trial.signal.aborted ? 'interrupted' : cause);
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
    const { ports, repository, signal } = this.#trial;
    let release;
    while (!(release = await ports.claims.claim(pair.id))) {
      if (signal.aborted) return 'interrupted';
      await sleep(ports.clock, CLAIM_MS);
    }
    try {
      const recorded = await ports.outcomes.list({ repository: repository.id });
      if (recorded._tag === 'Left') return recorded.left.message;
      if (!recorded.right.some(({ id }) => id === pair.id)) return await this.#try(pair);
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
      if (!earlier && signal.aborted) return 'interrupted';
      if (!earlier && outages.length >= OUTAGES_IN_A_ROW) return outages.at(-1);
      const id = earlier ? right(earlier.order.id) : await startPairRun(this.#trial, pair);
      const run = id._tag === 'Left' ? id : await endOfRun(this.#trial, id.right);
      if (run._tag === 'Left') return run.left;
      const { order, status } = run.right;
      this.spent = addedCost(this.spent, status.cost ?? NO_COST);
      for (const note of status.end.report.match(/^\[config .*$/gm) ?? [])
        ports.prompts.say(`Run ${order.id}: ${note}`);
      if (isDecisive(run.right)) {
        this.#outages.delete(pair.entrant);
        return this.#decide(pair, run.right);
      }
      if (order.trial) await ports.repositories.remove(order.trial.copy);
      const cause = causeOf(run.right);
      if (signal.aborted || status.turnEnd === 'capped' || status.end.state === 'CANCELLED') return cause;
      // A failure after its model has answered may be this task's alone, and must not hold up the others.
      const hasAnswered = Object.values({ ...status.cost }).some((amount) => amount > 0);
      if (!hasAnswered) this.#outages.set(pair.entrant, [...(this.#outages.get(pair.entrant) ?? []), cause]);
      if (tries === OUTAGES_IN_A_ROW) return cause;
      await sleep(ports.clock, RETRY_MS);
    }
  }

  async #decide(pair: Pair, run: EndedRun): Promise<string | undefined> {
    const { ports, repository, signal } = this.#trial;
    const { order, status } = run;
    const copy = order.trial?.copy;
    // The work stays for the next command to check.
    if (!copy || signal.aborted) return 'interrupted';
    const isInTime = status.turnEnd === 'finished';
    // One at a time, since a project's tests may share a port or a database.
    const checking = isInTime ? this.#checking.then(() => checkWork(this.#trial, pair.task, copy)) : undefined;
    if (checking) this.#checking = checking.catch(() => undefined);
    const checked = await checking;
    if (checked?._tag === 'Left') return checked.left;
    const verdict = checked?.right ?? 'ran out of time';
    if (verdict === 'flaky') {
      this.dropped.add(pair.digest);
      await ports.repositories.keepFinding(repository, pair.digest, 'flaky');
    }
    const outcome = this.#outcomeOf(pair, run, verdict === 'solved');
    const kept = this.dropped.has(pair.digest)
      ? await ports.outcomes.forget({ repository: repository.id, task: pair.digest })
      : await ports.outcomes.record(outcome);
    if (kept._tag === 'Left') return kept.left.message;
    await ports.repositories.remove(copy);
    const figures = `${duration(status.end.at - order.startedAt)}, ${costWords(outcome.cost)}, run ${order.id}`;
    this.#say(pair, verdict === 'flaky' ? 'the check is flaky, so the task is dropped' : `${verdict} (${figures})`);
    return undefined;
  }

  #outcomeOf({ id, entrant, digest }: Pair, { order, status }: EndedRun, hasPassed: boolean): Outcome {
    const { gateway, modelId, candidate } = entrant;
    const { project, role, tier, startedAt } = order;
    return {
      ...{ id, project, role, tier, gateway, modelId, hasPassed },
      at: status.end.at,
      source: 'trial',
      model: candidate.key,
      effort: candidate.effort,
      cost: status.cost ?? NO_COST,
      durationMs: status.end.at - startedAt,
      trial: { repository: this.#trial.repository.id, task: digest },
    };
  }
}
