// Going back. Code that asks is run again from its start, and is given the answers that still stand.
import { isLeft, isRight, left, right } from 'fp-ts/lib/Either.js';
import type { Prompts, Result } from '../../../ports/index.js';
import { WENT_BACK } from '../../../ports/problem.js';

export interface Answer {
  /** The question's last line. Those before it say why it is asked, or asked again. */
  readonly topic: string;
  readonly value: unknown;
}

export interface Pass {
  readonly prompts: Prompts;
  /** The answers that this pass has used so far, in order. */
  readonly used: readonly Answer[];
  /** From here on, these answers of an earlier walk are given without asking. */
  readonly recall: (answers: readonly Answer[]) => void;
}

/** `ask` is given the answer that the user is returning to, to start from. */
type Asker = <Value>(question: string, ask: (last?: Value) => Promise<Result<Value>>) => Promise<Result<Value>>;

const askingThrough = (prompts: Prompts, asker: Asker): Prompts => ({
  isInteractive: prompts.isInteractive,
  say: (text) => prompts.say(text),
  asSteps: () => askingThrough(prompts, asker),
  review: (sheet) => prompts.review(sheet),
  browse: (overview) => prompts.browse(overview),
  secret: (question) => asker(question, () => prompts.secret(question)),
  confirm: (question, initial) => asker(question, (last = initial) => prompts.confirm(question, last)),
  text: (question, options) =>
    asker<string>(question, (initial = options?.initial) => prompts.text(question, { ...options, initial })),
  pickOne: (question, choices, initial) =>
    asker(question, (last = initial) => prompts.pickOne(question, choices, last)),
  pickMany: (question, choices, initial) =>
    asker(question, (last) => prompts.pickMany(question, choices, last ?? initial)),
  rank: (board) =>
    asker<string[] | undefined>(board.title, async (last) => {
      const order = await prompts.rank({ ...board, order: last ?? board.order });
      return isRight(order) && !order.right ? left(WENT_BACK) : order;
    }),
});

/** Runs `work` until it ends, or the user goes back from its first question. */
export async function walk<A>(prompts: Prompts, work: (pass: Pass) => Promise<Result<A>>): Promise<Result<A>> {
  const given: Answer[] = [];
  let undone: Answer | undefined;
  for (;;) {
    let waiting = [...given];
    const used: Answer[] = [];
    const asker: Asker = async <Value>(question: string, ask: (last?: Value) => Promise<Result<Value>>) => {
      const topic = question.slice(question.lastIndexOf('\n') + 1);
      let answer = waiting.find((each) => each.topic === topic);
      waiting = waiting.filter((each) => each !== answer);
      if (!answer) {
        // One question has one type of answer.
        const asked = await ask(undone?.topic === topic ? (undone.value as Value) : undefined);
        // Wrong answers to this very question are no step to go back to.
        while (isLeft(asked) && given.at(-1)?.topic === topic) given.pop();
        if (isLeft(asked)) return asked;
        [answer, undone] = [{ topic, value: asked.right }, undefined];
        given.push(answer);
      }
      used.push(answer);
      return right(answer.value as Value);
    };
    const recall = (answers: readonly Answer[]): void => void waiting.unshift(...answers);
    const outcome = await work({ prompts: askingThrough(prompts, asker), used, recall });
    if (isRight(outcome) || outcome.left !== WENT_BACK) return outcome;
    undone = given.pop();
    if (!undone) return outcome;
  }
}
