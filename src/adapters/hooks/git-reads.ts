// Answers a Read of `/sonata/git <words>` with git's output. Without the hook there is no such file, and nothing runs.
// It is no MCP tool: Claude Code starts a project agent's server only in a trusted folder, and not in its worktree.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { GIT_PATH } from '../../app/agents/reading-git.js';
import type { HookInput } from '../claude-code/hook-input.js';
import { pruneSessions } from '../claude-code/session-files.js';
import { unreadableFiles } from '../claude-code/unreadable-files.js';
import { viewGit } from '../git-view/view-git.js';
import { plainWordsIn } from '../shell/commands.js';
import type { Paths } from '../system/paths.js';
import { answer, decide, type HookOutput } from './answers.js';
import { callerOf, type Identify } from './tools.js';

/** Within what Read gives at once. */
const [PAGE_BYTES, PAGE_LINES, LONGEST_LINE] = [40_000, 1500, 2000];

function pageOf(output: string, offset: unknown): string {
  const first = Math.max(Math.floor(Number(offset)) || 1, 1);
  const lines = output
    .trimEnd()
    .split('\n')
    .slice(first - 1);
  let bytes = 0;
  const page = lines
    .slice(0, PAGE_LINES)
    .map((line) => (line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)} (line cut off)` : line))
    .filter((line) => (bytes += Buffer.byteLength(line) + 1) <= PAGE_BYTES);
  const left = lines.length - page.length;
  if (left > 0) page.push(`(${left} more lines. Read the same path with offset ${first + page.length}.)`);
  return page.join('\n') || '(git printed nothing.)';
}

export function beforeRead(input: HookInput, identify: Identify, project: string, { state, home }: Paths): HookOutput {
  const { file_path: path, offset } = input.tool_input ?? {};
  if (typeof path !== 'string' || !path.startsWith(`${GIT_PATH} `) || !callerOf(input, identify)) return {};
  const words = plainWordsIn(path);
  if (!words) return decide('deny', 'Give one git command. No shell runs it, so it can have no pipe or redirect.');
  const output = viewGit(input.cwd, words.slice(1), (top) => unreadableFiles(project, home, top));
  if (output._tag === 'Left') return decide('deny', output.left.message);

  const folder = join(state, 'git-output');
  const file = join(folder, `${crypto.randomUUID()}.txt`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  pruneSessions(folder);
  writeFileSync(file, pageOf(output.right, offset), { mode: 0o600 });
  return answer({ permissionDecision: 'allow', updatedInput: { file_path: file } });
}
