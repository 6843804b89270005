import { placeholdersOf, type Command, type CommandTable, type Option } from './command.js';

const INTRODUCTION = `# Commands

<!-- Generated from src/adapters/cli/commands by \`npm run docs\`. -->

Every command takes \`--help\`, and \`--json\` to print its result as JSON. \`sonata completion\` prints a completion script for bash or zsh.

| Exit code | Meaning |
| --- | --- |
| 0 | Done |
| 1 | Failed, with the cause on standard error. Set \`SONATA_DEBUG=1\` for the stack of an unexpected failure |
| 2 | Unknown command |
| 3 | A run is STALLED |
| 130 | Interrupted |`;

const cell = (text: string): string => text.replaceAll('|', '\\|');

function optionRow([name, option]: [string, Option]): string {
  const value = option.type === 'boolean' ? '' : ` <${option.choices?.join('|') ?? option.type}>`;
  const fallback =
    option.default === undefined || option.default === false ? '' : ` (default \`${String(option.default)}\`)`;
  return `| \`--${name}${cell(value)}\` | ${cell(option.describe)}${fallback} |`;
}

function section(command: Command): string {
  const rows = [
    ...Object.entries(command.positionals ?? {}).map(([name, { describe }]) => `| \`${name}\` | ${cell(describe)} |`),
    ...Object.entries(command.options ?? {})
      .filter(([, option]) => !option.hidden)
      .map(optionRow),
  ];
  return [
    `## \`${['sonata', command.name, ...placeholdersOf(command)].join(' ')}\``,
    `${command.summary}.`,
    command.details,
    rows.length > 0 && ['| Argument | Meaning |', '| --- | --- |', ...rows].join('\n'),
    ['```sh', ...command.examples.flatMap(([line, effect]) => [`# ${effect}`, line]), '```'].join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** The text of docs/cli.md. */
export const cliReference = ({ commands }: CommandTable): string =>
  `${[INTRODUCTION, ...commands.filter(({ hidden }) => !hidden).map(section)].join('\n\n')}\n`;
