import { left, right, type Either } from 'fp-ts/lib/Either.js';
import { mayHoldPassword, URL_AS_ARGUMENT } from '../../app/team/misplaced-url.js';
import { didYouMean } from '../../domain/config/suggest.js';
import { JSON_OPTION, membersOf, wordsOf, type Command, type CommandTable, type Option } from './command.js';
import { completions, portableScript } from './completions.js';
import { overview } from './help.js';

export type Invocation =
  | { readonly command: Command; readonly args: Readonly<Record<string, unknown>> }
  /** Help, the version or completions. */
  | { readonly text: string };

export interface Misuse {
  readonly message: string;
  readonly isUnknownCommand?: boolean;
}

const BUILT_IN = ['help', 'h', 'version'];
const HELP_WORDS = ['help', '--help', '-h', '--json'];

function findCommand(table: CommandTable, words: string[]): Either<Misuse, Command | undefined> {
  const { commands, groups } = table;
  const [first, second] = words;
  if (first === undefined || first === 'completion' || first === 'help') return right(undefined);
  const members = membersOf(table, first);
  const isGroup = Object.hasOwn(groups, first);
  if (!isGroup && members[0]) return right(members[0]);
  if (isGroup && second === undefined) return right(undefined);
  const member = members.find((command) => wordsOf(command)[1] === second);
  if (member) return right(member);
  const hint = isGroup
    ? didYouMean(
        second ?? '',
        members.map((command) => wordsOf(command)[1] ?? ''),
      )
    : didYouMean(first, new Set(commands.filter(({ hidden }) => !hidden).map((command) => wordsOf(command)[0] ?? '')));
  const [typed, help] = isGroup ? [`${first} ${second ?? ''}`, `sonata ${first} --help`] : [first, 'sonata --help'];
  return left({ message: `Unknown command "${typed}".${hint} See \`${help}\`.`, isUnknownCommand: true });
}

function misuseIn(args: Readonly<Record<string, unknown>>, command: Command | undefined): string | undefined {
  const options = { ...command?.options, json: JSON_OPTION };
  const known = ['_', '$0', '--', ...BUILT_IN, ...Object.keys({ ...options, ...command?.positionals })];
  const unknown = Object.keys(args).find((name) => !known.includes(name));
  if (unknown !== undefined) {
    const flags = [...Object.keys(options), 'help'].map((name) => `--${name}`);
    const flag = (unknown.length > 1 ? '--' : '-') + unknown;
    return `Unknown flag ${flag}.${didYouMean(flag, flags)}`;
  }
  for (const [name, { type }] of Object.entries<Option>(options)) {
    if (type !== 'list' && Array.isArray(args[name])) return `--${name} is given more than once.`;
    if (type === 'number' && Number.isNaN(args[name])) return `--${name} takes a number.`;
  }
  const extra = command && (args._ as string[])[wordsOf(command).length];
  // It may be a key, typed where it does not belong.
  return extra === undefined
    ? undefined
    : `Unexpected argument "${extra.length > 12 ? `${extra.slice(0, 4)}…` : extra}".`;
}

function withDefaultMember({ commands }: CommandTable, argv: readonly string[]): readonly string[] {
  const [first, second] = argv;
  const member = commands.find((command) => command.isGroupDefault && wordsOf(command)[0] === first);
  const isBare = second === undefined || (second.startsWith('-') && second !== '--help' && second !== '-h');
  return member && isBare ? [...wordsOf(member), ...argv.slice(1)] : argv;
}

/** No real argument holds it. */
const SHIELD = '\0';

/** No flag has a space in its name, so such an argument is text, as in a task that opens with a bullet. */
const shieldText = (word: string): string => (/^-[^=]*\s/.test(word) ? SHIELD + word : word);

const defaultsOf = ({ options = {} }: Command): Record<string, unknown> =>
  Object.fromEntries(Object.entries(options).map(([name, option]) => [name, option.default]));

async function parseWords(
  table: CommandTable,
  typed: readonly string[],
  version: string,
): Promise<Either<Misuse, Invocation>> {
  // What yargs's completion script calls. Its own answer misses the commands of a group.
  if (typed[0] === '--get-yargs-completions') return right({ text: completions(table, typed.slice(2)).join('\n') });
  if (typed.every((word) => HELP_WORDS.includes(word))) return right({ text: overview(table) });
  if (typed[0] === 'help') return parseWords(table, [...typed.slice(1), '--help'], version);
  const argv = withDefaultMember(table, typed);
  const found = findCommand(
    table,
    argv.filter((word) => !word.startsWith('-')),
  );
  if (found._tag === 'Left') return found;
  const command = found.right;

  const positionals = Object.entries(command?.positionals ?? {});
  const [verbatim] = positionals.find(([, { count }]) => count === 'verbatim') ?? [];
  const rest = argv.slice(command ? wordsOf(command).length : 0);
  if (command && verbatim && rest[0] !== '--help')
    return right({ command, args: { [verbatim]: rest[0] === '--' ? rest.slice(1) : rest } });

  // Loading yargs takes longer than all else that the router or the status line needs to start.
  if (command && rest.length === 0 && positionals.length === 0) return right({ command, args: defaultsOf(command) });

  const { parseWithYargs } = await import('./yargs-parser.js');
  const [many] = positionals.find(([, { count }]) => count === 'many') ?? [];
  const { error, args, text } = await parseWithYargs(table, many ? argv.map(shieldText) : argv, version);
  if (!error && text) return right({ text: argv[0] === 'completion' ? portableScript(text) : text });
  const misuse = error?.message.replace(/\s*\n\s*/g, ' ').replace(/\.?$/, '.') ?? misuseIn(args, command);
  if (misuse) return left({ message: `${misuse} See \`sonata ${command ? `${command.name} ` : ''}--help\`.` });
  if (!command) {
    const group = argv.find((word) => Object.hasOwn(table.groups, word));
    return right({ text: group ? (await parseWithYargs(table, [group, '--help'], version)).text : overview(table) });
  }

  if (many)
    args[many] = [args[many] ?? [], args['--'] ?? []].flat().map((word) => (word as string).replace(SHIELD, ''));
  return right({ command, args });
}

/** As a word of its own or a flag's value, and not inside a task's text. */
const DATABASE_URL = /^\S*postgres(ql)?:\/\//i;

/** Only a task's text, and the words for another program, may be one. */
function hasUrlForValue(invocation: Invocation): boolean {
  if (!('command' in invocation)) return false;
  const { options = {}, positionals = {} } = invocation.command;
  const singles = Object.entries(positionals).filter(([, { count }]) => count !== 'many' && count !== 'verbatim');
  return [...Object.keys(options), ...singles.map(([name]) => name)]
    .flatMap((name) => invocation.args[name])
    .some((value) => typeof value === 'string' && /^postgres(ql)?:\/\//i.test(value));
}

/** A message may quote a word or a value, so one with a database's URL gets another. */
export async function parseCommandLine(
  table: CommandTable,
  typed: readonly string[],
  version: string,
): Promise<Either<Misuse, Invocation>> {
  const parsed = await parseWords(table, typed, version);
  const isSecret = (word: string): boolean => (typed[0] === 'team' ? mayHoldPassword(word) : DATABASE_URL.test(word));
  if (parsed._tag === 'Right') return hasUrlForValue(parsed.right) ? left({ message: URL_AS_ARGUMENT }) : parsed;
  return typed.some(isSecret) ? left({ ...parsed.left, message: URL_AS_ARGUMENT }) : parsed;
}
