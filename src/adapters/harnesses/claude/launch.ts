import { join } from 'node:path';
import { BASE_URL } from '../../../app/client/client-env.js';
import type { Access, HarnessTask } from '../../../ports/index.js';
import type { Paths } from '../../system/paths.js';
import { writePrivateFile } from '../../system/write-file.js';
import type { Launch } from '../program.js';
import { permissionsFor } from './permissions.js';

const PROTOCOL = ['-p', '--verbose', '--input-format=stream-json', '--output-format=stream-json'];
const HOSTED = ['--include-partial-messages', '--permission-prompt-tool=stdio', '--no-session-persistence'];
/** In `-p` mode a repository is trusted unasked, hooks and MCP servers included. */
const ISOLATED = ['--setting-sources=', '--safe-mode', '--strict-mcp-config', '--disable-slash-commands'];

/** No tool that starts an agent is among these. */
const READ_TOOLS = ['Read', 'Grep', 'Glob'];
const ALL_TOOLS = [...READ_TOOLS, 'Edit', 'Write', 'NotebookEdit', 'Bash'];

/** `full` is sonata answering each request, since Claude Code refuses `bypassPermissions` to root. */
const MODES: Record<Access, string> = {
  'read-only': 'dontAsk',
  ask: 'manual',
  edit: 'acceptEdits',
  full: 'manual',
};

function environmentOf({ env, scratch }: HarnessTask, model: string): Launch['env'] {
  return {
    ...env,
    CLAUDE_CONFIG_DIR: join(scratch, 'claude'),
    CLAUDE_CODE_TMPDIR: scratch,
    // The router goes by its own token, but the client sends nothing without a credential.
    ANTHROPIC_API_KEY: 'sonata',
    ANTHROPIC_DEFAULT_HAIKU_MODEL: model,
    ENABLE_TOOL_SEARCH: 'false',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    // A background task would start further turns after the report.
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
  };
}

export async function launchFor(task: HarnessTask, { home }: Paths): Promise<Launch> {
  const { modelId, level, access } = task;
  if (!task.env[BASE_URL]) throw new Error('The claude harness needs the router. Run `sonata doctor`.');
  // Claude Code would take a bare key such as `sonnet` for one of its own models.
  const model = `${modelId}@${level ?? 'default'}`;
  const settings = join(task.scratch, 'settings.json');
  await writePrivateFile(settings, JSON.stringify({ permissions: permissionsFor(task, home) }));
  const tools = access === 'read-only' ? READ_TOOLS : ALL_TOOLS;
  const limits = [`--settings=${settings}`, `--tools=${tools.join(',')}`, `--permission-mode=${MODES[access]}`];
  return {
    command: 'claude',
    args: [...PROTOCOL, ...HOSTED, ...ISOLATED, ...limits, `--model=${model}`],
    cwd: task.directory,
    env: environmentOf(task, model),
  };
}
