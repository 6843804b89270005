// The shell between Claude Code and the hook. It outlives the package, so it also says what to do once that is gone.
import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { GIT_PATH } from '../../app/agents/reading-git.js';
import { BASE_URL, routerUrl } from '../../app/client/client-env.js';
import { shellWord } from '../../domain/config/shell-word.js';
import { CALL_ID_DIGITS, CALL_ID_PREFIX } from '../../domain/marks/call-id.js';
import type { Installation } from '../system/installation.js';
import type { Paths } from '../system/paths.js';
import { readIfPresent } from '../system/read-file.js';
import { statePath } from '../system/state-files.js';

const BY_HAND =
  "delete ANTHROPIC_BASE_URL (or put your own back), the x-sonata headers and the claude-hook entries from the project's " +
  '.claude/settings.local.json and from ~/.claude/settings.json, and restart Claude Code';

const printed = (output: object): string => `printf '%s\\n' ${shellWord(JSON.stringify(output))}`;
const stopPrompt = (reason: string): string => printed({ decision: 'block', reason });

/** A shell function that answers every hook while `what` is missing. A session that is not routed goes on. */
const whenMissing = (name: string, what: string, message: string): string => `${name}() {
  [ "$1" != statusline ] || { echo ${shellWord(`sonata: ${what} is gone`)}; exit 0; }
  [ "$2" != watch ] || exit 0
  read -r input
  case $input in *'"hook_event_name":"SessionStart"'*) ${printed({ systemMessage: message })}; exit 0 ;; esac
  [ "$${BASE_URL}" = "http://127.0.0.1:$1" ] || exit 0
  case $input in
    *'"hook_event_name":"PreToolUse"'*)
      # Nothing holds an agent that is still at work to sonata's rules.
      case $input in *'"agent_id":'*) echo ${shellWord(`sonata cannot check this call: ${what} is gone.`)} >&2; exit 2 ;; esac ;;
    *'"hook_event_name":"UserPromptSubmit"'*) ${stopPrompt(message)} ;;
  esac
  exit 0
}`;

function scriptText(paths: Paths, { hook }: Installation): string {
  const noSonata =
    "sonata has been removed or moved, but Claude Code's settings still point at its router.\n" +
    `To undo its set-up in every project, run this in a terminal, and restart Claude Code:\n  node ${shellWord(statePath(paths, 'uninstaller'))}\n` +
    'To keep using it, install it again and run `sonata sync`.';
  const noNode =
    "sonata's router cannot run, since Node is not on this session's PATH, but Claude Code's settings still point at it.\n" +
    `Install Node and run \`sonata sync\`. To work without sonata, ${BY_HAND}.`;
  return `#!/bin/sh
# Claude Code runs sonata's hooks through this file. \`sonata sync\` rewrites it.
if [ "$2" = edit ]; then
  # Claude's own edits need no check, and so do not wait for Node. A stand-in has Claude's name, and sonata's call ids.
  input=$(cat)
  case $input in
    *'"tool_use_id":"${CALL_ID_PREFIX}'${'?'.repeat(CALL_ID_DIGITS)}[_'"']*) ;;
    *) case \${input%%'"tool_input":'*} in *'"model":"claude-'*) exit 0 ;; esac ;;
  esac
  printf '%s' "$input" | "$0" "$1"
  exit
fi
if [ "$2" = read ]; then
  # Only a read of git's output waits for Node.
  IFS= read -r input
  case $input in *'"${GIT_PATH} '*) printf '%s' "$input" | "$0" "$1" ;; esac
  exit
fi
${whenMissing('no_node', 'Node', noNode)}
${whenMissing('no_sonata', 'the package', noSonata)}
node=${shellWord(process.execPath)}
hook=${shellWord(hook)}
[ -x "$node" ] || node=$(command -v node) || no_node "$@"
[ -f "$hook" ] || hook="$(dirname "$(readlink -f "$(command -v sonata)")")/hook.cjs"
case $hook in /*) [ -f "$hook" ] ;; *) false ;; esac || no_sonata "$@"
[ "$1" != statusline ] || hook="\${hook%/*}/status-line.cjs"
XDG_STATE_HOME=${shellWord(dirname(paths.state))} exec "$node" "$hook" "$@"
`;
}

async function keepCurrent(path: string, text: string | undefined): Promise<void> {
  if (text === undefined || readIfPresent(path) === text) return;
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await writeFileAtomic(path, text, { mode: 0o700 });
}

/**
 * Gives the shell words that run the script. Settings name it and not Node or the package, both of which move with
 * upgrades. npm runs nothing of a package that it removes, so a copy of the uninstaller goes beside it.
 */
export async function installScript(paths: Paths, installation: Installation): Promise<string> {
  const script = statePath(paths, 'hook');
  await keepCurrent(statePath(paths, 'uninstaller'), readIfPresent(installation.uninstaller));
  await keepCurrent(script, scriptText(paths, installation));
  return `exec ${shellWord(script)}`;
}

/** Shell that goes before the prompt's hook. Claude Code sends the prompt when a hook merely fails to run. */
export function stopWithoutScript(paths: Paths, port: number): string {
  const reason =
    "sonata's hook script is gone from its state folder, so nothing starts or checks the router. " +
    `Run \`sonata sync\` in this project. If sonata is gone too, ${BY_HAND}.`;
  const isFine = `[ -x ${shellWord(statePath(paths, 'hook'))} ] || [ "$${BASE_URL}" != ${routerUrl(port)} ]`;
  return `${isFine} || { ${stopPrompt(reason)}; exit; }`;
}
