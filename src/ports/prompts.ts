import type { Result } from './problem.js';

export interface Choice<Value> {
  readonly value: Value;
  readonly label: string;
  /** Shown beside the label, such as a window and a price. */
  readonly detail?: string;
}

/** One candidate on a ranking board. */
export interface BoardRow {
  /** `key` or `key@effort`. */
  readonly candidate: string;
  readonly score?: number;
  readonly costPerTaskUsd?: number;
  /** Why the catalog puts it where it does. */
  readonly why?: string;
}

export interface Board {
  readonly title: string;
  /** Every candidate that the list may hold. */
  readonly rows: readonly BoardRow[];
  /** The list as it stands. */
  readonly order: readonly string[];
  /** The order that the catalog suggests now, which `r` puts in its place. */
  readonly proposal: readonly string[];
  /** Names the source of the scores, whenever there are any. */
  readonly credit?: string;
}

/** Questions for the user. Each fails with `interrupted` on Ctrl-C, and at once with `bad-input` with no terminal. */
export interface Prompts {
  readonly isInteractive: boolean;
  /** Tells the user something between questions, with or without a terminal. */
  say(text: string): void;
  confirm(question: string, initial: boolean): Promise<Result<boolean>>;
  /** `check` gives what is wrong with an answer, if anything. */
  text(
    question: string,
    options?: { initial?: string; check?: (answer: string) => string | undefined },
  ): Promise<Result<string>>;
  secret(question: string): Promise<Result<string>>;
  pickOne<Value>(question: string, choices: readonly Choice<Value>[], initial?: Value): Promise<Result<Value>>;
  /** Typing filters the choices, which may number hundreds. */
  pickMany<Value>(
    question: string,
    choices: readonly Choice<Value>[],
    initial?: readonly Value[],
  ): Promise<Result<Value[]>>;
  /** Gives the new list, never empty, or nothing when the user backs out of it. */
  rank(board: Board): Promise<Result<string[] | undefined>>;
}
