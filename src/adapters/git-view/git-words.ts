// Which git commands a read-only agent may ask for. Whatever is not listed is refused, abbreviations included.
import { resolve } from 'node:path';
import { isWithin } from '../../domain/delegation/access.js';

const PLAIN_PATCHES = ['--no-ext-diff', '--no-textconv', '--no-color'];
/** Git would look into a submodule's files by running another git there, under that repository's own config. */
const NO_SUBMODULES = '--ignore-submodules=dirty';

/** Each command, with the options that it always gets. */
export const GIT_COMMANDS: ReadonlyMap<string, readonly string[]> = new Map([
  ['status', [NO_SUBMODULES]],
  ['diff', [...PLAIN_PATCHES, NO_SUBMODULES]],
  ['log', PLAIN_PATCHES],
  ['show', PLAIN_PATCHES],
]);

const FLAGS = `-- -p -s -b -w -n -i --patch --no-patch --stat --numstat --shortstat --summary --name-only --name-status
  --cached --staged --merge-base --word-diff --ignore-all-space --no-renames --no-color --oneline --graph --decorate --all
  --reverse --follow --first-parent --merges --no-merges --short --branch --porcelain`.split(/\s+/);
/** A value is joined to its option, so that no option takes the word after it. */
const WITH_VALUE =
  /^-[nU]?\d+$|^-[SG].|^--(unified|diff-filter|max-count|skip|since|until|author|grep|date|format|pretty)=/;
/** These have git check a signature with gpg. */
const SIGNATURE_FORMAT = /^--(format|pretty)=.*%[-+ ]?G/s;

const isAllowed = (option: string): boolean =>
  FLAGS.includes(option) || (WITH_VALUE.test(option) && !SIGNATURE_FORMAT.test(option));

/** Why `git <words>` is not run in `directory`, of the checkout at `top`. */
export function gitRefusal(
  [command = '', ...rest]: readonly string[],
  directory: string,
  top: string,
): string | undefined {
  if (!GIT_COMMANDS.has(command)) return `Only these can be read: git ${[...GIT_COMMANDS.keys()].join(', ')}.`;
  const option = rest.find((word) => word.startsWith('-') && !isAllowed(word));
  if (option)
    return `${option} is not allowed. Use ${FLAGS.join(' ')}, or with a value as in -U5 -Stext --grep=text --author=name --since=date --format=%h.`;
  // Given such a path, `git diff` compares any two files on the machine.
  const outside = rest.find((word) => !word.startsWith('-') && !isWithin(top, resolve(directory, word)));
  return outside && `${outside} is outside the repository.`;
}
