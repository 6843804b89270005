import { left, right } from 'fp-ts/lib/Either.js';
import type {
  Board,
  Choice,
  Overview,
  OverviewAnswer,
  Prompts,
  Result,
  Sheet,
  SheetAnswer,
} from '../../src/ports/index.js';
import { fail, WENT_BACK } from '../../src/ports/problem.js';

/** The answer of a user who presses Ctrl-C. */
export const CTRL_C = Symbol('Ctrl-C');

export const ESCAPE = Symbol('Esc');

export interface Asked {
  readonly sheet?: Sheet<unknown>;
  readonly question: string;
  readonly choices?: readonly Choice<unknown>[];
  readonly initial?: unknown;
  readonly board?: Board;
  readonly overview?: Overview;
}

/** A scripted user, who presses enter at any question that the script has no answer for. */
export class FakePrompts implements Prompts {
  isInteractive = true;
  readonly asked: Asked[] = [];
  readonly said: string[] = [];
  /** Answers that no question has taken yet. */
  readonly script: { readonly to: string | RegExp; readonly answer: unknown }[] = [];

  /** Each answer serves one question that holds or matches `to`. A function is called with what was asked. */
  answer(to: string | RegExp, ...answers: unknown[]): this {
    this.script.push(...answers.map((answer) => ({ to, answer })));
    return this;
  }

  async #ask<Answer>(asked: Asked, onEnter: Answer): Promise<Result<Answer>> {
    const { question } = asked;
    if (!this.isInteractive) return fail('bad-input', `There is no terminal in which to ask "${question}".`);
    this.asked.push(asked);
    const index = this.script.findIndex(({ to }) =>
      typeof to === 'string' ? question.includes(to) : to.test(question),
    );
    if (index < 0) return right(onEnter);
    const scripted = this.script.splice(index, 1)[0]?.answer;
    const answer = typeof scripted === 'function' ? await (scripted as (asked: Asked) => unknown)(asked) : scripted;
    if (answer === ESCAPE) return left(WENT_BACK);
    return answer === CTRL_C ? fail('interrupted', 'Interrupted. Nothing was written.') : right(answer as Answer);
  }

  say(text: string): void {
    this.said.push(text);
  }

  confirm(question: string, initial: boolean): Promise<Result<boolean>> {
    return this.#ask({ question, initial }, initial);
  }

  /** An answer that `check` refuses is noted in `said`, and the question is asked again. */
  async text(question: string, options: Parameters<Prompts['text']>[1] = {}): Promise<Result<string>> {
    const unused = this.script.length;
    const answer = await this.#ask({ question, initial: options.initial }, options.initial ?? '');
    const problem = answer._tag === 'Right' ? options.check?.(answer.right) : undefined;
    if (problem === undefined) return answer;
    if (this.script.length === unused) throw new Error(`The script has no answer to "${question}": ${problem}`);
    this.say(problem);
    return this.text(question, options);
  }

  secret(question: string): Promise<Result<string>> {
    return this.#ask({ question }, '');
  }

  pickOne<Value>(question: string, choices: readonly Choice<Value>[], initial?: Value): Promise<Result<Value>> {
    const start = choices.find(({ value }) => value === initial) ?? choices[0];
    if (!start) throw new Error(`"${question}" has no choices`);
    return this.#ask({ question, choices, initial }, start.value);
  }

  pickMany<Value>(
    question: string,
    choices: readonly Choice<Value>[],
    initial: readonly Value[] = [],
  ): Promise<Result<Value[]>> {
    const picked = choices.map(({ value }) => value).filter((value) => initial.includes(value));
    return this.#ask({ question, choices, initial }, picked);
  }

  rank(board: Board): Promise<Result<string[] | undefined>> {
    return this.#ask({ question: board.title, board }, [...board.order]);
  }

  review<Value>(sheet: Sheet<Value>): Promise<Result<SheetAnswer<Value>>> {
    return this.#ask<SheetAnswer<Value>>({ question: sheet.title, sheet }, 'accept');
  }

  asSteps(): this {
    return this;
  }

  /** With no answer in the script it quits, since enter would go on for ever. */
  browse(overview: Overview): Promise<Result<OverviewAnswer>> {
    return this.#ask({ question: overview.title, overview }, { action: 'quit', cursor: overview.cursor });
  }
}
