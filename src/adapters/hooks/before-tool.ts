// What the hook says before a tool runs.
import type { HookInput } from '../claude-code/hook-input.js';
import { sessionFile } from '../claude-code/session-files.js';
import type { Paths } from '../system/paths.js';
import { beforeAgent } from './agent-calls.js';
import { answer, decide, type HookOutput, type HookSetting } from './answers.js';
import { configQuestion } from './config-guard.js';
import { announce, approvalQuestion, relayRefusal } from './dispatch.js';
import { beforeRead } from './git-reads.js';
import { mcpRefusal } from './grants.js';
import { callerOf, refusalOf, type Identify } from './tools.js';

/** The longest that Claude Code's Bash tool waits, which is longer than `sonata wait` does by default. */
const BASH_TIMEOUT_MS = 600_000;

function beforeAction(input: HookInput, identify: Identify, { state, home }: Paths): HookOutput {
  const { command } = input.tool_input ?? {};
  const aboutConfig = configQuestion(input, identify, home);
  if (typeof command !== 'string') return aboutConfig ? decide('ask', aboutConfig) : {};
  const file = sessionFile(state, input.session_id);
  const caller = callerOf(input, identify);
  if (caller?.isRelay) {
    const refusal = relayRefusal(file, caller, command.trim());
    return refusal ? decide('deny', refusal) : answer({ updatedInput: { command, timeout: BASH_TIMEOUT_MS } });
  }
  const refusal = refusalOf(input, identify);
  if (refusal) return decide('deny', refusal);
  const question = [approvalQuestion(state, command), aboutConfig].filter(Boolean).join('\n');
  if (question) return decide('ask', question);
  if (file) announce(file, input, command);
  return {};
}

export function beforeTool(input: HookInput, identify: Identify, project: string, setting: HookSetting): HookOutput {
  if (input.tool_name === 'Agent') return beforeAgent(input, identify, project, setting);
  if (input.tool_name === 'Read') return beforeRead(input, identify, project, setting.paths);
  const refusal = mcpRefusal(input, identify, setting.paths);
  return refusal ? decide('deny', refusal) : beforeAction(input, identify, setting.paths);
}
