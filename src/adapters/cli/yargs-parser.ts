import yargs, { type Argv, type Options as YargsOptions } from 'yargs';
import {
  JSON_OPTION,
  membersOf,
  placeholdersOf,
  wordsOf,
  type Command,
  type CommandTable,
  type Option,
} from './command.js';

function toYargsOption({ type, conflicts, mayBeBare, ...option }: Option): YargsOptions {
  const shared = { ...option, conflicts: conflicts && [...conflicts], requiresArg: type !== 'boolean' && !mayBeBare };
  if (type !== 'list') return { ...shared, type };
  return { ...shared, type: 'string', coerce: (value: string | string[]) => [value].flat().join().split(',') };
}

function describe(parser: Argv, command: Command): Argv {
  for (const [name, { describe }] of Object.entries(command.positionals ?? {}))
    parser.positional(name, { describe, type: 'string' });
  for (const [name, option] of Object.entries(command.options ?? {})) parser.option(name, toYargsOption(option));
  for (const [line, effect] of command.examples) parser.example(line, effect);
  return parser.epilogue(command.details ?? '');
}

function addCommand(parser: Argv, command: Command): void {
  const usage = [wordsOf(command).at(-1), ...placeholdersOf(command)].join(' ');
  const build = (inner: Argv): Argv => describe(inner, command);
  if (command.hidden) parser.command(usage, false, (inner) => build(inner).usage(command.summary));
  else parser.command(usage, command.summary, build);
}

function buildParser(table: CommandTable, version: string): Argv {
  const { commands, groups } = table;
  const parser = yargs()
    .scriptName('sonata')
    .locale('en')
    .parserConfiguration({
      'camel-case-expansion': false,
      'dot-notation': false,
      'parse-positional-numbers': false,
      'populate--': true,
    })
    .option('json', toYargsOption(JSON_OPTION))
    .version(version)
    .alias('h', 'help')
    .completion('completion', 'Print a completion script for bash or zsh');
  for (const first of new Set(commands.map((command) => wordsOf(command)[0] ?? ''))) {
    const members = membersOf(table, first);
    const addMembers = (to: Argv): void => members.forEach((member) => addCommand(to, member));
    if (groups[first] === undefined) addMembers(parser);
    else parser.command(first, groups[first], addMembers);
  }
  return parser;
}

export interface Parsed {
  readonly error?: Error;
  readonly args: Record<string, unknown>;
  /** What yargs would have printed. */
  readonly text: string;
}

export const parseWithYargs = (table: CommandTable, argv: readonly string[], version: string): Promise<Parsed> =>
  new Promise((resolve) => {
    void buildParser(table, version).parse([...argv], {}, (error, args, text) => resolve({ error, args, text }));
  });
