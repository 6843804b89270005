import { KNOWN_HARNESSES } from '../../domain/known/harnesses.js';

/** Claude Code asks before it edits one of these, also in `acceptEdits`, since each is later run or decides what runs. */
const OF_CLAUDE_CODE = `.git .claude .vscode .idea .husky .cargo .devcontainer .yarn .mvn .gitconfig .gitmodules
  .bashrc .bash_profile .bash_login .bash_aliases .bash_logout .zshrc .zprofile .zshenv .zlogin .zlogout .profile .envrc
  .npmrc .yarnrc .yarnrc.yml .pnp.cjs .pnp.loader.mjs .pnpmfile.cjs bunfig.toml .bunfig.toml
  .bazelrc .bazelversion .bazeliskrc .pre-commit-config.yaml lefthook.yml lefthook.yaml .lefthook.yml .lefthook.yaml
  gradle-wrapper.properties maven-wrapper.properties .devcontainer.json .ripgreprc pyrightconfig.json .mcp.json .claude.json`;

/** The names, in lower case, of the files and folders that a run with edit access may not change unasked. */
const GUARDED: readonly string[] = [
  ...OF_CLAUDE_CODE.split(/\s+/),
  '.sonata',
  'sonata.toml',
  ...[...KNOWN_HARNESSES.values()].map(({ folder }) => folder),
];

export const isGuarded = (name: string): boolean => GUARDED.includes(name.toLowerCase());
