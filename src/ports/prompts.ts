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
  /** No benchmark ran it, so its score is a guess. */
  readonly isEstimated?: boolean;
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

/** A candidate in a tier, with what it resolves to. */
export interface ListedCandidate {
  readonly key: string;
  readonly route: string;
  readonly contextWindow?: number;
  readonly harnessOnly: boolean;
  readonly score?: number;
  readonly costPerTaskUsd?: number;
  /** No benchmark ran it, so its score is a guess. */
  readonly isEstimated?: boolean;
}

export interface ListedTier {
  readonly name: string;
  /** Shown beside the name, such as that the list has changed. */
  readonly notes: readonly string[];
  readonly candidates: readonly ListedCandidate[];
}

/** Every list of a config, from which the user picks one to re-rank. */
export interface Overview {
  readonly title: string;
  readonly lists: readonly ListedTier[];
  /** The index of the list that the cursor starts on. */
  readonly cursor: number;
  readonly credit?: string;
  /** This repository's trial results, under a row of headings, and whether `t` would change a list. */
  readonly trials?: { readonly table: readonly (readonly string[])[]; readonly canAdopt: boolean };
}

export interface OverviewAnswer {
  readonly action: 'rank' | 'adopt' | 'drop' | 'write' | 'quit';
  readonly cursor: number;
}

export interface SheetRow<Value> extends Omit<Choice<Value>, 'detail'> {
  /** Shown with the text. A narrow screen loses the last column. */
  readonly table?: readonly (readonly string[])[];
  readonly text: string;
}

/** A proposal on one screen, whose rows can be opened. The last row has only the room that the others leave. */
export interface Sheet<Value> {
  readonly title: string;
  /** The label of the choice that the cursor starts on. */
  readonly accept: string;
  readonly rows: readonly SheetRow<Value>[];
  /** Why the last change was not made. */
  readonly notice?: string;
}

export type SheetAnswer<Value> = Value | 'accept' | 'back' | 'quit';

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
  review<Value>(sheet: Sheet<Value>): Promise<Result<SheetAnswer<Value>>>;
  /** The same questions as steps of a walk: each leaves the screen once answered, and Esc fails it with `WENT_BACK`. */
  asSteps(): Prompts;
  browse(overview: Overview): Promise<Result<OverviewAnswer>>;
}
