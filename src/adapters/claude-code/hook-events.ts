import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { AUTO_MODE_SERVER, BASE_URL, routerUrl } from '../../domain/client-env.js';
import { isRouterUrl } from '../../domain/client-layers.js';
import { proxiesRouter } from '../../domain/client-proxy.js';
import { formatAgentName } from '../../domain/tiers.js';
import type { Variables } from '../../ports/index.js';
import type { Paths } from '../system/paths.js';
import { ensureRouter } from './hook-router.js';
import { calleeOf, callerOf, identifyIn, refusalOf, type HookInput, type Identify } from './hook-tools.js';
import { pruneSessions, readSession, sessionFile, writeSession } from './session-files.js';

export interface HookOutput {
  /** Shown to the user. */
  readonly systemMessage?: string;
  readonly hookSpecificOutput?: object;
  /** Stops the prompt, and shows the reason. */
  readonly decision?: 'block';
  readonly reason?: string;
}

export interface HookSetting {
  readonly paths: Paths;
  readonly port: number;
  readonly bin: string;
}

const PROXIED =
  "This session would send its requests for sonata's router to your proxy. Run `sonata sync` in the shell that has the proxy, or add 127.0.0.1 to NO_PROXY, and restart Claude Code.";

function noVerdictNotice(agent: string, tool: string): string {
  const cause =
    process.env[AUTO_MODE_SERVER] === '0'
      ? "Claude Code's own classifier gave none"
      : `only Anthropic's replies carry one, and ${AUTO_MODE_SERVER} is not 0, which would have Claude Code ask for it`;
  return `Auto mode refused a ${tool} call by ${agent} for want of a safety verdict: ${cause}. sonata never makes one up. Add an allow rule for the call, or switch to another permission mode.`;
}

function beforeTool(input: HookInput, identify: Identify, port: number): HookOutput {
  const answer = (fields: object): object => ({ hookEventName: 'PreToolUse', ...fields });
  const refusal = refusalOf(input, identify);
  if (refusal) return { hookSpecificOutput: answer({ permissionDecision: 'deny', permissionDecisionReason: refusal }) };
  if (input.tool_name !== 'Agent' || !calleeOf(input, identify)) return {};

  const { model, ...updatedInput } = input.tool_input ?? {};
  return {
    systemMessage: isRouterUrl(process.env[BASE_URL], port)
      ? undefined
      : `This session's ${BASE_URL} is not ${routerUrl(port)}, so sonata's agents cannot run. See \`sonata route status\`; managed settings can override it too.`,
    // With no decision beside it, the call goes through the permission checks as usual.
    hookSpecificOutput: model === undefined ? undefined : answer({ updatedInput }),
  };
}

function record(file: string, directory: string, input: HookInput): void {
  const isStarting = input.hook_event_name === 'SessionStart';
  writeSession(file, { directory, permissionMode: input.permission_mode ?? readSession(file)?.permissionMode });
  if (isStarting) pruneSessions(dirname(file));
}

export async function answerHook(input: HookInput, { paths, port, bin }: HookSetting): Promise<HookOutput> {
  // `cwd` follows the session's `cd` commands, and its project does not.
  const directory = process.env.CLAUDE_PROJECT_DIR || input.cwd;
  const identify = identifyIn(directory, paths.home);
  const file = sessionFile(paths.state, input.session_id);
  // Claude Code shows nothing that a PermissionDenied hook says, so that waits here for the end of the turn.
  const noticeFile = file && `${file}.notice`;

  const output = input.hook_event_name === 'PreToolUse' ? beforeTool(input, identify, port) : {};
  // A refusal goes out even when the state folder cannot be written.
  if (output.hookSpecificOutput) return output;
  if (file) record(file, directory, input);

  const isProxied = isRouterUrl(process.env[BASE_URL], port) && proxiesRouter(process.env as Variables);
  if (input.hook_event_name === 'UserPromptSubmit' && isProxied) return { decision: 'block', reason: PROXIED };

  switch (input.hook_event_name) {
    case 'SessionStart':
    case 'UserPromptSubmit':
    case 'SubagentStart':
      return { systemMessage: await ensureRouter(port, bin) };
    case 'PermissionDenied': {
      const caller = /unavailable/i.test(String(input.reason)) ? callerOf(input, identify) : undefined;
      if (caller && noticeFile)
        writeFileSync(noticeFile, noVerdictNotice(formatAgentName(caller), input.tool_name ?? 'tool'));
      return {};
    }
    case 'Stop': {
      if (!noticeFile || !existsSync(noticeFile)) return {};
      const systemMessage = readFileSync(noticeFile, 'utf8');
      rmSync(noticeFile, { force: true });
      return { systemMessage };
    }
    default:
      return output;
  }
}
