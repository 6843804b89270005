import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import * as t from 'io-ts';
import { parse } from 'jsonc-parser';
import type { HarnessHost, HarnessOutcome, HarnessTask } from '../../../ports/index.js';
import { permit } from '../acp/permissions.js';
import { runAcp } from '../acp/run.js';
import { startingFolder } from '../acp/stand-in.js';
import { inputOf, type ToolCall } from '../acp/tool-calls.js';
import { isInside } from '../tree-paths.js';
import { Observer, type Tool } from './observer.js';
import { ALWAYS_ASKS, pluginSource } from './plugin.js';
import { privateHome } from './private-home.js';
import { rulesFor } from './rules.js';

/** It serves HTTP too, by default wherever the user's config says and to anyone. */
const ARGS = ['acp', '--hostname', '127.0.0.1', '--port', '0', '--no-mdns'];
const ASKS_AGAIN = ['bash', 'edit', 'write', 'apply_patch'];

const InlineConfig = t.partial({ plugin: t.UnknownArray, agent: t.UnknownRecord, experimental: t.UnknownRecord });

function runConfig(task: HarnessTask, agent: string, plugin: string, userConfigs: readonly string[]): object {
  const text = task.env.OPENCODE_CONFIG_CONTENT ?? '';
  const parsed: unknown = parse(text);
  const users = InlineConfig.is(parsed) ? parsed : {};
  const permission = rulesFor(task.access, [...userConfigs, text]);
  return {
    ...users,
    plugin: [...(users.plugin ?? []), pathToFileURL(plugin).href],
    agent: { ...users.agent, title: { disable: true }, [agent]: { mode: 'primary', permission } },
    default_agent: agent,
    experimental: { ...users.experimental, continue_loop_on_deny: true },
    share: 'disabled',
    snapshot: false,
    // Both run a repository's code.
    ...(task.access !== 'full' && { formatter: false, lsp: false }),
  };
}

function answer(call: ToolCall, tool: Tool | undefined, task: HarnessTask, host: HarnessHost): Promise<boolean> {
  const { parentDir, directories, filepath } = inputOf(call);
  // To opencode the whole tree is an outside folder, about which it asks first.
  if (tool && (parentDir ?? directories) !== undefined) {
    if (ASKS_AGAIN.includes(tool.tool)) return Promise.resolve(true);
    if (typeof filepath === 'string' && isInside(task.directory, filepath)) return Promise.resolve(true);
  }
  const shown = tool && call.kind !== 'edit' ? { ...call, title: tool.tool, rawInput: tool.args } : call;
  return permit(shown, task, host);
}

export async function runOpencode(home: string, task: HarnessTask, host: HarnessHost): Promise<HarnessOutcome> {
  const own = privateHome(task.scratch, home, task.env);
  const cwd = startingFolder(task);
  const plugin = join(task.scratch, 'sonata.js');
  // No config can add rules to an agent whose name it cannot know.
  const agent = `sonata-${randomUUID()}`;
  const variables = {
    ...own.env,
    OPENCODE_CONFIG_CONTENT: JSON.stringify(runConfig(task, agent, plugin, own.configs)),
    OPENCODE_SERVER_PASSWORD: randomUUID(),
    OPENCODE_PURE: undefined,
    // Its ACP side calls its own server.
    ...Object.fromEntries(
      ['NO_PROXY', 'no_proxy'].map((name) => [
        name,
        [task.env.no_proxy ?? task.env.NO_PROXY ?? [], '127.0.0.1'].flat().join(),
      ]),
    ),
  };
  const commandEnv = Object.fromEntries(Object.keys(variables).map((name) => [name, task.env[name] ?? null]));
  const standIn = cwd === task.directory ? undefined : cwd;
  writeFileSync(plugin, pluginSource({ directory: task.directory, standIn, commandEnv }));

  const observer = new Observer(host);
  const outcome = await runAcp(
    {
      name: 'opencode',
      launch: { command: 'opencode', args: ARGS, cwd, env: { ...task.env, ...variables } },
      prompt: task.prompt,
      required: { mode: agent },
      assumed: { modelId: task.modelId },
      failure: observer.failure.signal,
      permit: (call) => answer(call, observer.tools.get(call.toolCallId), task, host),
      onNotification: (method, params) => observer.add(method, params),
      whyNotReady: () => (observer.isReady ? undefined : "it did not load sonata's plugin. Run `sonata doctor`."),
    },
    task,
    {
      ...host,
      emit: (event) =>
        host.emit(event.type === 'step' ? { ...event, text: event.text.replace(ALWAYS_ASKS, '') } : event),
    },
  );
  const cause = outcome.kind === 'cancelled' || observer.failure.signal.aborted ? undefined : observer.causeOfFailure();
  return cause ? { kind: 'failed', message: `opencode: ${cause}` } : outcome;
}
