import { map } from 'fp-ts/lib/Either.js';
import type { LoadPorts, Result, RunningRouter } from '../../ports/index.js';
import type { Terminal } from '../terminal/terminal.js';

export interface Option {
  /** A `list` may be repeated, and takes commas. */
  readonly type: 'boolean' | 'string' | 'number' | 'list';
  readonly describe: string;
  readonly choices?: readonly string[];
  readonly default?: string | number | boolean;
  /** The flag may stand alone, and its value is then the empty string. */
  readonly mayBeBare?: boolean;
  readonly conflicts?: readonly string[];
  /** For sonata's own use, and left out of the help. */
  readonly hidden?: boolean;
}

export interface Positional {
  readonly describe: string;
  /** `many` takes the remaining words; `verbatim` takes the rest of the line, flags and all. */
  readonly count?: 'optional' | 'many' | 'verbatim';
}

type Options = Readonly<Record<string, Option>>;
type Positionals = Readonly<Record<string, Positional>>;

type ValueOf<O extends Option> = O extends { choices: readonly (infer Choice)[] }
  ? O['type'] extends 'list'
    ? Choice[]
    : Choice
  : { boolean: boolean; string: string; number: number; list: string[] }[O['type']];

type Arguments<O extends Options, P extends Positionals> = {
  [Name in keyof O]: O[Name] extends { default: unknown } ? ValueOf<O[Name]> : ValueOf<O[Name]> | undefined;
} & {
  [Name in keyof P]: P[Name] extends { count: 'many' | 'verbatim' }
    ? string[]
    : P[Name] extends { count: 'optional' }
      ? string | undefined
      : string;
};

/** The router and the page are entries of their own, which the main file hands to the commands that start them. */
export interface Entries {
  serve(replace: boolean): Promise<Result<RunningRouter>>;
  openPage(inBrowser: boolean): Promise<Result<{ readonly url: string; readonly isOpened: boolean }>>;
  answerPage(): Promise<Result<undefined>>;
}

export interface Context {
  readonly entries: Entries;
  readonly cwd: string;
  readonly terminal: Terminal;
  /** `--json` was given, so nothing but the result may go to standard output. */
  readonly json: boolean;
  readonly ports: LoadPorts;
}

interface Description<O extends Options, P extends Positionals> {
  /** One word, or a group and a word: `auth add`. */
  readonly name: string;
  readonly summary: string;
  /** Further help, for what the summary and the options do not say. */
  readonly details?: string;
  /** The group's name alone runs this command. */
  readonly isGroupDefault?: boolean;
  /** For sonata's own use, and left out of the help. */
  readonly hidden?: boolean;
  readonly positionals?: P;
  readonly options?: O;
  readonly examples: readonly (readonly [line: string, effect: string])[];
}

interface Declaration<O extends Options, P extends Positionals, Value> extends Description<O, P> {
  /** Imports its use case dynamically, so that a command loads only what it uses. */
  readonly run: (args: Arguments<O, P>, context: Context) => Promise<Result<Value>>;
  /** The result as text. `--json` prints the result itself instead. */
  readonly view: (value: Value, terminal: Terminal, args: Arguments<O, P>) => string | Promise<string>;
  /** Zero by default. */
  readonly exitCode?: (value: Value) => number;
}

export interface Output {
  readonly value: unknown;
  readonly exitCode: number;
  readonly text: () => string | Promise<string>;
}

export interface Command extends Description<Options, Positionals> {
  readonly execute: (args: Readonly<Record<string, unknown>>, context: Context) => Promise<Result<Output>>;
}

/** The parser, help, completion, `--json` and docs/cli.md all come from this one declaration. */
export function command<Value, const O extends Options, const P extends Positionals>({
  run,
  view,
  exitCode,
  ...description
}: Declaration<O, P, Value>): Command {
  return {
    ...description,
    async execute(parsed, context) {
      // The parser was built from these very options.
      const args = parsed as Arguments<O, P>;
      return map((value: Value) => ({
        value,
        exitCode: exitCode?.(value) ?? 0,
        text: () => view(value, context.terminal, args),
      }))(await run(args, context));
    },
  };
}

const PLACEHOLDERS = { required: '<%>', optional: '[%]', many: '[%..]', verbatim: '[%..]' };

/** The positionals as help shows them: `<gateway> [host]`. */
export const placeholdersOf = ({ positionals = {} }: Command): string[] =>
  Object.entries(positionals).map(([name, { count }]) => PLACEHOLDERS[count ?? 'required'].replace('%', name));

/** A heading in the help and the reference. Its names are those of commands and groups. */
export interface Topic {
  readonly title: string;
  readonly names: readonly string[];
  /** Commands that share one line of the help, without their summaries. */
  readonly brief?: { readonly label: string; readonly names: readonly string[] };
}

export interface CommandTable {
  readonly topics: readonly Topic[];
  readonly commands: readonly Command[];
  /** The summary of each group, by its name. */
  readonly groups: Readonly<Record<string, string>>;
}

export const JSON_OPTION: Option = { type: 'boolean', describe: 'Print the result as JSON' };

export const wordsOf = (command: Command): string[] => command.name.split(' ');

/** The command with this name, or the commands of the group with it. */
export const membersOf = ({ commands }: CommandTable, name: string): Command[] =>
  commands.filter((command) => wordsOf(command)[0] === name);

export const summaryOf = (table: CommandTable, name: string): string =>
  table.groups[name] ?? membersOf(table, name)[0]?.summary ?? '';

export const namesIn = ({ names, brief }: Topic): string[] => [...names, ...(brief?.names ?? [])];
