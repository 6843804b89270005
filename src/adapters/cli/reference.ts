import { membersOf, namesIn, placeholdersOf, type Command, type CommandTable, type Option } from './command.js';

const INTRODUCTION = `# Commands

<!-- Generated from src/adapters/cli/commands by \`npm run docs\`. -->

This page lists every command and option. For examples, run \`sonata <command> --help\`.

Add \`--json\` to any command to print its result as JSON. An option marked \`LIST\` takes values separated by commas, and can be repeated.

A command exits with 0 when it succeeds, 1 when it fails, 2 when it is unknown and 130 when you interrupt it. A failure prints its cause on standard error.

For tab completion, add \`eval "$(sonata completion)"\` to \`.bashrc\` or \`.zshrc\`.`;

const VALUES = { boolean: '', string: '=TEXT', number: '=NUMBER', list: '=LIST' };

interface Argument {
  readonly name: string;
  readonly line: string;
}

function optionOf([name, option]: [string, Option]): Argument {
  const value = option.choices ? `=${option.choices.join('|')}` : VALUES[option.type];
  const fallback = typeof option.default === 'boolean' ? undefined : option.default;
  const note = fallback === undefined ? '' : ` (default \`${fallback}\`)`;
  return { name: `--${name}`, line: `- \`--${name}${value}\`: ${option.describe}${note}` };
}

const argumentsOf = ({ positionals = {}, options = {} }: Command): Argument[] => [
  ...Object.entries(positionals).map(([name, { describe }]) => ({ name, line: `- \`${name}\`: ${describe}` })),
  ...Object.entries(options)
    .filter(([, { hidden }]) => !hidden)
    .map(optionOf),
];

const list = new Intl.ListFormat('en-GB');

/** An argument that an earlier command has already explained points back to that command. */
function argumentLines(command: Command, all: readonly Command[]): string[] {
  const own: string[] = [];
  const borrowed = new Map<Command, string[]>();
  for (const { name, line } of argumentsOf(command)) {
    const first = all.find((each) => argumentsOf(each).some((other) => other.line === line)) ?? command;
    if (first === command) own.push(line);
    // The heading shows a positional.
    else if (name.startsWith('--')) borrowed.set(first, [...(borrowed.get(first) ?? []), `\`${name}\``]);
  }
  return [...own, ...[...borrowed].map(([{ name }, flags]) => `- ${list.format(flags)}: As for \`${name}\``)];
}

const section = (command: Command, all: readonly Command[]): string =>
  [
    `### \`${['sonata', command.name, ...placeholdersOf(command)].join(' ')}\``,
    `${command.summary}. ${command.details ?? ''}`.trim(),
    argumentLines(command, all).join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');

/** The text of docs/cli.md. */
export function cliReference(table: CommandTable): string {
  const topics = table.topics.map((topic) => ({
    title: topic.title,
    commands: namesIn(topic).flatMap((name) => membersOf(table, name).filter(({ hidden }) => !hidden)),
  }));
  const all = topics.flatMap(({ commands }) => commands);
  const parts = topics.flatMap(({ title, commands }) => [`## ${title}`, ...commands.map((each) => section(each, all))]);
  return `${[INTRODUCTION, ...parts].join('\n\n')}\n`;
}
