import { wordsOf, type CommandTable } from './command.js';

/** What may stand where the cursor is. `words` follow the program's name, and the last is the one being typed. */
export function completions({ commands }: CommandTable, words: readonly string[]): string[] {
  const [before, current = ''] = [words.slice(0, -1), words.at(-1)];
  const listed = commands.filter(({ hidden }) => !hidden);
  const command = listed.find((each) => wordsOf(each).every((word, index) => word === before[index]));
  const options = Object.entries(command?.options ?? {}).filter(([, { hidden }]) => !hidden);
  const choices = options.find(([name]) => `--${name}` === before.at(-1))?.[1].choices;
  const nextWords = listed
    .map(wordsOf)
    .filter((name) => before.every((word, index) => word === name[index]))
    .flatMap((name) => name[before.length] ?? []);
  const flags = [...options.map(([name]) => name), 'json', 'help'].map((name) => `--${name}`);
  return [...new Set(choices ?? (current.startsWith('-') ? flags : nextWords))].filter((word) =>
    word.startsWith(current),
  );
}

const BASH_SCRIPT = `_sonata_yargs_completions() {
  COMPREPLY=($(sonata --get-yargs-completions "\${COMP_WORDS[@]:0:COMP_CWORD+1}"))
}
complete -o bashdefault -o default -F _sonata_yargs_completions sonata`;

/** yargs's script for bash uses `mapfile`, which the bash 3.2 of macOS lacks. Its script for zsh stays. */
export const portableScript = (script: string): string => (script.includes('mapfile') ? BASH_SCRIPT : script);
