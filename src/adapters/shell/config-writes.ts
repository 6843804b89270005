// Tells whether a tool call would change a sonata config. The hook uses this too, so it imports nothing heavy.
import { existsSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { destinationOf } from '../system/destination.js';
import { CONFIG_NAME, machinePaths } from '../system/paths.js';
import { UNSEEN } from './braces.js';
import { commandsIn, isSonata, programOf, variablesIn, type ShellCommand } from './commands.js';

const isNamedSo = (path: string): boolean => basename(path).toLowerCase() === CONFIG_NAME;

const foldersUpFrom = (folder: string): string[] =>
  dirname(folder) === folder ? [folder] : [folder, ...foldersUpFrom(dirname(folder))];

/** The configs that may apply in `directory`, whether or not they exist. */
export const configsAround = (directory: string, home?: string): string[] => [
  machinePaths(home).machineConfig,
  ...foldersUpFrom(directory).map((folder) => join(folder, CONFIG_NAME)),
];

function identityOf(path: string): string | undefined {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  return stats && `${stats.dev} ${stats.ino}`;
}

/** Any sonata.toml, a link to one, the file that one is a link to, and the machine config's folder. */
export function isConfigPath(path: string, directory: string, home = machinePaths().home): boolean {
  const expanded = path.replace(/^(~|\$HOME|\$\{HOME\})(?=\/)/, () => home);
  if (isNamedSo(expanded)) return true;
  const configs = [...configsAround(directory, home), dirname(machinePaths(home).machineConfig)];
  // Some tools resolve `..` before they follow a link, and the system does so after.
  return [resolve(directory, expanded), isAbsolute(expanded) ? expanded : `${directory}/${expanded}`].some((named) => {
    try {
      const identity = identityOf(named);
      return isNamedSo(destinationOf(named)) || (!!identity && configs.some((each) => identityOf(each) === identity));
    } catch {
      return false; // It is no path that can be written.
    }
  });
}

const READERS = new Set(
  `cat bat grep egrep fgrep rg ag ack head tail less more wc cut tr nl diff cmp jq ls stat file test [ echo printf cd
  realpath readlink dirname basename md5sum sha256sum shasum od tac du tree`.split(/\s+/),
);
/** These write only when an argument matches. */
const WRITES_IF: ReadonlyMap<string, RegExp> = new Map([
  ['sed', /^(-\w*i|--in-place)/],
  ['awk', /inplace/],
  ['find', /^-(delete|fprint)/],
  ['sort', /^(-\w*o|--output)/],
  ['yq', /^(-\w*i|--in-?place)/],
  ['git', /^(checkout|restore|rm|mv|apply|stash|clean|--output.*)$/],
]);
const PATCH_HEADER = /^(?:\*\*\* (?:(?:Add|Update|Delete) File|Move to):|\+\+\+) (.+)$/gm;
const PATCHERS = /^(apply_?patch|patch|git)$/;

/** `*.toml` and `sonata.*` aim at a config, and a bare `*` does not. */
function isAimedGlob(word: string): boolean {
  const pattern = basename(word).toLowerCase();
  if (!/^[\w.*?]+$/.test(pattern) || !/[a-z]/.test(pattern)) return false;
  return new RegExp(`^${pattern.replaceAll('.', '\\.').replaceAll('?', '.').replace(/\*+/g, '.*')}$`).test(CONFIG_NAME);
}

/** The words of a command that may name what it writes. */
function targetsOf(command: ShellCommand, directory: string): readonly string[] {
  const [program, args] = [programOf(command), command.words.slice(1)];
  const operands = args.filter((word) => !word.startsWith('-'));
  const sign = WRITES_IF.get(program);
  if (isSonata(program))
    return /^(init|reset)$/.test(operands[0] ?? '') && !args.includes('--help') ? [CONFIG_NAME] : [];
  if (READERS.has(program) || (sign && !args.some((word) => sign.test(word)))) return [];
  const last = operands.at(-1) ?? '';
  const isCopyToFile = program === 'cp' && !args.includes('-t') && !existsSync(`${resolve(directory, last)}/`);
  return isCopyToFile ? [last] : args.map((word) => word.replace(/^-{0,2}[\w-]+=/, ''));
}

/** What a word may stand for, as far as its line shows. */
function valuesOf(word: string, line: string, commands: readonly ShellCommand[]): string[] {
  if (word === UNSEEN)
    return commands.flatMap((each) => (/^(find|ls|echo|printf)$/.test(programOf(each)) ? namesIn(each) : []));
  const name = /\$\{?(\w+)\}?$/.exec(word)?.[1];
  return [word, ...(name ? variablesIn(line).flatMap((each) => (each.name === name ? each.value : [])) : [])];
}

/** Without those that `find` is told to leave out. */
const namesIn = ({ words }: ShellCommand): string[] =>
  words.filter((_, at) => at > 0 && !/^(!|-not)$/.test(words[at - 2] ?? ''));

/** Whether a shell line plainly changes a config. A script that does so without naming it is not seen. */
export function writesConfig(line: string, start: string, home?: string): boolean {
  const commands = commandsIn(line);
  const isPatch = commands.some(
    (command) => PATCHERS.test(programOf(command)) && (programOf(command) !== 'git' || command.words.includes('apply')),
  );
  const patched = isPatch ? [...line.matchAll(PATCH_HEADER)].map(([, path = '']) => path.trim()) : [];
  let directory = start;
  return [...commands, { words: [], outputs: patched }].some((command) => {
    if (programOf(command) === 'cd') directory = resolve(directory, command.words[1] ?? '');
    const targets = [...command.outputs, ...targetsOf(command, directory)].flatMap((word) =>
      valuesOf(word, line, commands),
    );
    return targets.some((path) => isAimedGlob(path) || isConfigPath(path, directory, home));
  });
}
