// Finds the commands that a shell line would run. In doubt, text counts as a command.
import { basename } from 'node:path';
import { forEachChild, parse, type Command, type Redirection, type SyntaxNode } from 'unbash';
import { BRACES, fieldsOf, UNSEEN } from './braces.js';
import { isExpanded } from './sonata-calls.js';

export interface ShellCommand {
  /** Without quotes or wrappers, so the program is first. An expansion keeps its `$`. */
  readonly words: readonly string[];
  /** With its wrappers, where it has any. */
  readonly wrapped?: readonly string[];
  /** The files that its redirections write. */
  readonly outputs: readonly string[];
}

const setOf = (names: string): ReadonlySet<string> => new Set(names.split(/\s+/));

/** These run the command that follows their own flags. */
const WRAPPERS = setOf('env command exec nohup nice time timeout stdbuf sudo xargs npx bunx');
const PRINTERS = setOf('echo printf cat tee');
/** These never run their arguments or their input. */
const TAKES_TEXT = setOf(`grep egrep fgrep rg ag ack head tail less wc sort uniq cut tr diff jq ls test [ : true cd
  mkdir touch cp mv rm curl man which find apply_patch ${[...PRINTERS].join(' ')}`);
/** These do only when an argument matches. */
const RUNS_TEXT_IF: ReadonlyMap<string, RegExp> = new Map([
  ['git', /^(\w+\.\S+=.*|-x.*|--exec.*|--extcmd.*|bisect|config|filter-branch|foreach)$/],
  ['gh', /^(alias|codespace|extension)$/],
  ['sed', /(^|[\s;\d$/|#])[gip]*e([\s;]|[gip]*$)/],
  ['awk', /system|getline|\|/],
]);
/** These may run what another command of the line has printed. */
const RUNS_INPUT = /^((ba|da|k|z)?sh|eval|source|\.|xargs|ssh|at|node|python[\d.]*|perl|ruby)$/;
const DEEPEST = 8;
const MOST_WORDS = 32;

export const programOf = ({ words: [name = ''] }: ShellCommand): string => basename(name);

export const isSonata = (word: string): boolean => /(^|\/)sonata(\.js|@[^/\s]+)?$/i.test(word);

function unwrapped(words: readonly string[]): readonly string[] {
  const wrapper = basename(words[0] ?? '');
  if (!WRAPPERS.has(wrapper)) return words;
  const start = words.findIndex((word, at) => at > 0 && !/^(-|\d|\w+=)\S*$/.test(word));
  // xargs adds words that cannot be seen.
  return start < 0 ? words : unwrapped([...words.slice(start), ...(wrapper === 'xargs' ? [UNSEEN] : [])]);
}

/** What `find` runs, with the files that it finds as words that cannot be seen. */
function runByFind(words: readonly string[]): (readonly string[])[] {
  if (basename(words[0] ?? '') !== 'find') return [];
  return words.flatMap((word, at) => {
    if (!/^-(exec|ok)(dir)?$/.test(word)) return [];
    const end = words.findIndex((each, index) => index > at && /^[;+]$/.test(each));
    return [unwrapped(words.slice(at + 1, end < 0 ? undefined : end).map((each) => (each === '{}' ? UNSEEN : each)))];
  });
}

function takesText(command: ShellCommand): boolean {
  const program = programOf(command);
  const sign = RUNS_TEXT_IF.get(program);
  return sign ? !command.words.slice(1).some((word) => sign.test(word)) : TAKES_TEXT.has(program) || isSonata(program);
}

function outputOf(redirection: Redirection): string[] {
  const isWrite = redirection.type === 'Redirect' && redirection.operator.includes('>');
  return isWrite && redirection.target ? fieldsOf(redirection.target) : [];
}

function inputOf(redirection: Redirection): string[] {
  if (redirection.type === 'HereDoc') return [redirection.body.text];
  return redirection.type === 'HereString' && redirection.target ? [redirection.target.value] : [];
}

interface Found {
  readonly command: ShellCommand;
  readonly inputs: readonly string[];
}

const wordsOf = ({ name, args }: Command): string[] =>
  [...(name ? [name] : []), ...args].flatMap((word) => (word.type === 'Word' ? fieldsOf(word) : word.text));

interface Variable {
  readonly name: string;
  readonly value: string;
}

function read(text: string): { found: Found[]; variables: Variable[]; isShell: boolean } {
  const result = { found: [] as Found[], variables: [] as Variable[], isShell: true };
  function visit(node: SyntaxNode): void {
    if (node.type === 'Script' && node.errors?.length) result.isShell = false;
    if (node.type === 'Assignment') {
      const value = node.value.type === 'Word' ? node.value.value : node.text.slice(node.name.length);
      result.variables.push({ name: node.name, value });
    }
    if (node.type === 'For')
      for (const value of node.wordlist?.flatMap(fieldsOf) ?? [])
        result.variables.push({ name: node.name.value, value });
    if (node.type === 'Command' || node.type === 'Redirected') {
      const written = node.type === 'Command' ? wordsOf(node) : [];
      const words = unwrapped(written);
      const command = {
        words,
        wrapped: words === written ? undefined : written,
        outputs: node.redirects.flatMap(outputOf),
      };
      result.found.push({ command, inputs: node.redirects.flatMap(inputOf) });
      for (const run of runByFind(words)) result.found.push({ command: { words: run, outputs: [] }, inputs: [] });
    }
    forEachChild(node, visit);
  }
  visit(parse(text));
  return result;
}

/** The words of a line that is one command and nothing more. */
export function plainWordsIn(text: string): readonly string[] | undefined {
  const { found, isShell } = read(text);
  const command = isShell && found.length === 1 ? found[0]?.command : undefined;
  return command?.outputs.length === 0 ? command.words : undefined;
}

/** What a line's assignments and loops give its variables. */
export const variablesIn = (text: string): Variable[] => read(text).variables;

/** Text in another language, whose words may make up a command all the same. */
const loosely = (text: string): ShellCommand[] =>
  text.split('\n').map((line) => ({ words: ['?', ...(line.match(/[^\s"'`\\,;()[\]{}]+/g) ?? [])], outputs: [] }));

/** Includes those in substitutions, and in any text that a program such as `sh -c` or `ssh` might run. */
export function commandsIn(text: string, depth = 0): ShellCommand[] {
  if (depth > DEEPEST) return loosely(text);
  const { found, variables, isShell } = read(text);
  if (!isShell && depth > 0) return loosely(text);
  const written = found.flatMap(({ command }) => command.outputs.map((path) => basename(path)));
  const runsInput = found.some(
    ({ command }) =>
      RUNS_INPUT.test(programOf(command)) || isExpanded(command.words[0] ?? '') || written.includes(programOf(command)),
  );
  const assigned = variables.map(({ value }) => value);
  const scripts = found.flatMap(({ command, inputs }) => {
    if (!takesText(command)) return [...command.words, ...inputs];
    return runsInput && PRINTERS.has(programOf(command)) ? [command.words.slice(1).join(' '), ...inputs] : [];
  });
  const inner = [...scripts, ...assigned].filter(
    (script) => script !== text && (/[\s(>]/.test(script) || BRACES.test(script)),
  );
  return [
    ...found.map(({ command }) => command),
    ...(isShell ? [] : loosely(text)),
    ...inner.flatMap((script) => commandsIn(script, depth + 1)),
  ];
}

/** Each command of a line as text. A wrapper's flags may take values, so its command may start at any word. */
export const spellingsIn = (text: string): string[] =>
  commandsIn(text).flatMap(({ words, wrapped = words[0] === '?' ? words : [] }) =>
    [words, ...wrapped.map((_, at) => wrapped.slice(at, at + MOST_WORDS))].flatMap(([program = '', ...args]) =>
      [...new Set([program, basename(program)])].map((name) => [name, ...args].join(' ')),
    ),
  );

/** The arguments of each call of sonata that the command may make. */
function sonataCallsOf(command: ShellCommand): (readonly string[])[] {
  const { words } = command;
  const [program = '', ...args] = words;
  if (isSonata(program)) return args.length === 2 && /^(--help|-h)$/.test(args[1] ?? '') ? [] : [args];
  if (takesText(command)) return [];
  // The shell may supply the name, and a wrapper that is not known here has it among its words, as may a mere path.
  return words
    .flatMap((word, at) => (isSonata(word) || (at === 0 && isExpanded(word)) ? [words.slice(at + 1)] : []))
    .filter(([first = '']) => !isExpanded(first));
}

const namesSonata = (text: string): boolean => /sonata|\$'/i.test(text.replace(/\\\n|["\\]|(?<!\$)'/g, ''));

/** The arguments of each call of sonata in a shell line. Most lines cannot spell its name, and are not parsed. */
export function sonataCallsIn(text: string): (readonly string[])[] {
  const isNamed = namesSonata(text);
  const commands = isNamed || BRACES.test(text) ? commandsIn(text) : [];
  return isNamed || commands.some(({ words }) => words.some(namesSonata)) ? commands.flatMap(sonataCallsOf) : [];
}
