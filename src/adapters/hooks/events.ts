import { existsSync, readFileSync, readlinkSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { BASE_URL } from '../../app/client/client-env.js';
import { isRouterUrl } from '../../app/client/client-layers.js';
import { proxiesRouter } from '../../app/client/client-proxy.js';
import { formatAgentName } from '../../domain/config/agent-name.js';
import type { Variables } from '../../ports/index.js';
import type { HookInput } from '../claude-code/hook-input.js';
import { pruneSessions, readSession, sessionFile, writeSession } from '../claude-code/session-files.js';
import { modelsContext } from './agent-models.js';
import type { HookOutput, HookSetting } from './answers.js';
import { beforeTool } from './before-tool.js';
import { ensureRouter } from './router.js';
import { callerOf, identifyIn } from './tools.js';
import { upgradeSettings } from './upgrade.js';
import { noVerdictNotice } from './auto-mode.js';

const PROXIED =
  "This session would send its requests for sonata's router to your proxy. Run `sonata sync` in the shell that has the proxy, or add 127.0.0.1 to NO_PROXY, and restart Claude Code.";

/** Only Linux tells it without starting a process. */
function clientProgram(): string | undefined {
  const link = `/proc/${Number(process.env.CLAUDE_PID)}/exe`;
  try {
    return readlinkSync(link);
  } catch {
    return undefined;
  }
}

function record(file: string, directory: string, input: HookInput): void {
  const isStarting = input.hook_event_name === 'SessionStart';
  const [before, pid] = [readSession(file), Number(process.env.CLAUDE_PID)];
  const permissionMode = input.permission_mode ?? before?.permissionMode;
  const since = before?.client?.pid === pid ? before.client.since : Date.now();
  const client = pid > 0 ? { pid, since } : undefined;
  // A hook for an agent does not change where the session's own transcript is.
  const given = input.agent_id === undefined ? input.transcript_path : undefined;
  const transcript = typeof given === 'string' ? given : before?.transcript;
  writeSession(file, { directory, permissionMode, program: clientProgram(), client, transcript });
  if (isStarting) pruneSessions(dirname(file));
}

export async function answerHook(input: HookInput, setting: HookSetting): Promise<HookOutput> {
  const { paths, port, bin } = setting;
  // `cwd` follows the session's `cd` commands, and its project does not.
  const directory = process.env.CLAUDE_PROJECT_DIR || input.cwd;
  const identify = identifyIn(directory, paths.home);
  const file = sessionFile(paths.state, input.session_id);
  // Claude Code shows nothing that a PermissionDenied hook says, so that waits here for the end of the turn.
  const noticeFile = file && `${file}.notice`;

  const output = input.hook_event_name === 'PreToolUse' ? beforeTool(input, identify, directory, setting) : {};
  try {
    if (file) record(file, directory, input);
  } catch {
    // A full or read-only disk must stop neither a prompt nor a refusal. The session's next hook tries again.
  }

  const isProxied = isRouterUrl(process.env[BASE_URL], port) && proxiesRouter(process.env as Variables);
  if (input.hook_event_name === 'UserPromptSubmit' && isProxied) return { decision: 'block', reason: PROXIED };

  switch (input.hook_event_name) {
    case 'UserPromptSubmit': {
      const reason = await ensureRouter(paths, port, bin);
      const goesElsewhere = process.env[BASE_URL] && !isRouterUrl(process.env[BASE_URL], port);
      // The prompt would carry the user's credential and the token to whatever holds the port.
      return reason && !goesElsewhere
        ? { decision: 'block', reason }
        : { systemMessage: reason, ...modelsContext(file, input) };
    }
    case 'PostToolUse':
      return modelsContext(file, input);
    case 'SessionStart':
      return { systemMessage: (await ensureRouter(paths, port, bin)) ?? upgradeSettings(directory, paths, bin) };
    case 'SubagentStart':
      return { systemMessage: await ensureRouter(paths, port, bin) };
    case 'PermissionDenied': {
      const caller = /unavailable/i.test(String(input.reason)) ? callerOf(input, identify) : undefined;
      if (caller && noticeFile)
        writeFileSync(noticeFile, noVerdictNotice(formatAgentName(caller), input.tool_name ?? 'tool', paths));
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
