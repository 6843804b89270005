// What the hook does before an Agent call. Its `effort` is left alone, since the router sends the candidate's own.
import { BASE_URL, routerUrl } from '../../app/client/client-env.js';
import { isRouterUrl } from '../../app/client/client-layers.js';
import { formatAgentName } from '../../domain/config/agent-name.js';
import { isReadOnly } from '../../domain/known/roles.js';
import type { HookInput } from '../claude-code/hook-input.js';
import { sessionFile } from '../claude-code/session-files.js';
import type { Paths } from '../system/paths.js';
import { answer, decide, type HookOutput } from './answers.js';
import { replacementFor } from './built-in-agents.js';
import { briefRelay } from './dispatch.js';
import { skillRefusal } from './grants.js';
import { calleeOf, callerOf, refusalOf, type Identify } from './tools.js';

/** Why this session's requests do not come to the router. */
function whyUnrouted(port: number): string | undefined {
  // It takes no base URL from settings, whatever the variable says here.
  if (process.env.CLAUDE_CODE_ENTRYPOINT === 'claude-desktop')
    return "the desktop app does not use sonata's router (`claude` in a terminal does)";
  return isRouterUrl(process.env[BASE_URL], port)
    ? undefined
    : `its ${BASE_URL} is not ${routerUrl(port)} (see \`sonata route status\`, and any managed settings)`;
}

export function beforeAgent(
  call: HookInput,
  identify: Identify,
  project: string,
  { paths, port }: { readonly paths: Paths; readonly port: number },
): HookOutput {
  const given = call.tool_input ?? {};
  const unrouted = whyUnrouted(port);
  const replacement = unrouted ? undefined : replacementFor(given.subagent_type, identify, project, paths);
  const asked = replacement ? { ...given, subagent_type: formatAgentName(replacement) } : given;
  const input = { ...call, tool_input: asked };
  const refusal = refusalOf(input, identify);
  if (refusal) return decide('deny', refusal);
  const callee = calleeOf(input, identify);
  if (!callee) return {};
  // A relay runs on Claude, and needs no router.
  if (unrouted && !callee.isRelay)
    return decide(
      'deny',
      `sonata's agents cannot run in this session: ${unrouted}. Start none, and do the work yourself.`,
    );
  const ungranted = skillRefusal(callee, paths);
  if (ungranted) return decide('deny', ungranted);

  // A model, or any place but a local worktree, takes the task off its tier. Adding a worktree is a write.
  const { model, isolation, ...kept } = asked;
  const caller = isolation === undefined ? undefined : callerOf(input, identify);
  const mayIsolate = isolation === undefined || (isolation === 'worktree' && !(caller && isReadOnly(caller)));
  const updatedInput = mayIsolate ? { ...kept, isolation } : kept;
  const file = sessionFile(paths.state, input.session_id);
  if (callee.isRelay && file && typeof kept.prompt === 'string')
    return answer({ updatedInput: { ...updatedInput, prompt: briefRelay(file, input, callee, kept.prompt) } });
  return replacement || model !== undefined || !mayIsolate ? answer({ updatedInput }) : {};
}
