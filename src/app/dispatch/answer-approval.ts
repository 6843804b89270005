import { right } from 'fp-ts/lib/Either.js';
import type { PendingApproval, Result } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { seenCode } from './approve-command.js';
import { currentRun, type RunPorts } from './end-run.js';
import { RUN_VARIABLE, type Environment } from './environment.js';
import { summaryOf, unanswered, type RunSummary } from './summary.js';

export interface Answer {
  readonly id: string;
  /** By default, the approval that was shown last. */
  readonly number?: number;
  /** The code that the page or `status` printed beside the approval. */
  readonly seen?: string;
  readonly isApproved: boolean;
  readonly env: Environment;
}

export interface Answered extends Pick<RunSummary, 'id' | 'state' | 'model'> {
  readonly answered: PendingApproval;
  readonly isApproved: boolean;
}

/** Answers one approval that has been shown, once. It shows no later one, so a repeated command answers nothing. */
export async function answerApproval(ports: RunPorts, answer: Answer): Promise<Result<Answered>> {
  const { runs } = ports;
  const { id, seen, isApproved, env } = answer;
  if (isApproved && env[RUN_VARIABLE])
    return fail('conflict', "An approval is the user's decision, so it cannot be given from inside a run.");
  const run = await currentRun(ports, id);
  if (run._tag === 'Left') return run;
  const inbox = await runs.inbox(id);
  const { shown = 0 } = inbox;
  const number = answer.number ?? shown;
  const waiting = unanswered(run.right, inbox);
  const refuse = (cause: string): Result<never> => fail('conflict', `${cause} Next: sonata wait ${id}`);
  const answered = waiting.find((approval) => approval.number === number);

  if (inbox.answers.has(number)) return refuse(`Approval ${number} of run ${id} has been answered already.`);
  if (waiting.length === 0) return refuse(`Run ${id} is not waiting for an approval.`);
  if (seen !== undefined && (!answered || seen !== seenCode(id, answered)))
    return refuse(`--seen is not the code of approval ${number} of run ${id}, so nothing was answered.`);
  if (!answered || (seen === undefined && number > shown))
    return refuse(`Run ${id} waits for an approval that must be shown before it is answered.`);
  if (!(await runs.answer(id, number, isApproved))) return refuse(`Approval ${number} has just been answered.`);
  const { state, model } = summaryOf(run.right, await runs.inbox(id));
  return right({ id, state, model, answered, isApproved });
}
