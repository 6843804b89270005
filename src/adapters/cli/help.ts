import { summaryOf, type CommandTable, type Topic } from './command.js';

const NAME_WIDTH = 12;

const HEAD = "Claude Code subagents on other vendors' models.\nUsage: sonata <command> [options]";
const FOOT =
  'Every command takes --help and --json. `sonata --version` prints the version,\n' +
  'and `sonata completion` prints a completion script for bash or zsh.';

const topicHelp = (table: CommandTable, { title, names, brief }: Topic): string =>
  [
    title,
    ...names.map((name) => `  ${name.padEnd(NAME_WIDTH)}${summaryOf(table, name)}`),
    ...(brief ? [`  ${brief.label}: ${brief.names.join(', ')}`] : []),
  ].join('\n');

/** What `sonata --help` prints. It has to fit one screen of 40 lines and 80 columns. */
export const overview = (table: CommandTable): string =>
  [HEAD, ...table.topics.map((topic) => topicHelp(table, topic)), FOOT].join('\n\n');
