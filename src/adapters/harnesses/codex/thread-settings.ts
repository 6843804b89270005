// What holds a codex thread to its access.
import { mkdir, realpath } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Access, HarnessTask } from '../../../ports/index.js';
import type { Launch } from '../program.js';
import { appServerIn, type UserConfig } from './app-server.js';

/** These call other models, carry on after the task, write to the user's store, or wait for a dead gateway for ever. */
const NEVER = ['multi_agent', 'multi_agent_v2', 'goals', 'memories', 'shell_snapshot', 'unbounded_connection_retries'];
/** These act outside the sandbox. */
export const UNCONFINED = ['plugins', 'apps', 'hooks', 'computer_use', 'browser_use', 'image_generation'];

export const SANDBOXES: Record<Access, string> = {
  'read-only': 'readOnly',
  ask: 'workspaceWrite',
  edit: 'workspaceWrite',
  full: 'dangerFullAccess',
};

const UNREADABLE = 'unreadable';

export async function launchFor({ scratch, env, access }: HarnessTask): Promise<Launch> {
  const temporary = join(scratch, 'tmp');
  for (const folder of [temporary, join(scratch, UNREADABLE)]) await mkdir(folder, { recursive: true });
  return appServerIn(scratch, { ...env, TMPDIR: temporary }, access === 'full' ? NEVER : [...NEVER, ...UNCONFINED]);
}

const withParents = (folder: string): string[] =>
  dirname(folder) === folder ? [folder] : [folder, ...withParents(dirname(folder))];

const each = (names: readonly string[], value: object): object =>
  Object.fromEntries(names.map((name) => [name, value]));

function limitsOf({ access, scratch }: HarnessTask, user: UserConfig): { thread: object; config: object } {
  if (access === 'full') return { thread: { sandbox: 'danger-full-access', approvalPolicy: 'never' }, config: {} };
  const mcp_servers = each(Object.keys(user.mcp_servers ?? {}), { enabled: false });
  if (access === 'read-only') {
    // A command that one of the user's rules allows leaves the sandbox, unless the profile denies some path.
    const filesystem = { ':root': 'read', [join(scratch, UNREADABLE)]: 'deny' };
    const profile = { default_permissions: 'sonata-read-only', permissions: { 'sonata-read-only': { filesystem } } };
    return { thread: { approvalPolicy: 'never' }, config: { mcp_servers, ...profile } };
  }
  return {
    thread: { sandbox: 'workspace-write', approvalPolicy: access === 'ask' ? 'untrusted' : 'on-request' },
    config: { mcp_servers, sandbox_workspace_write: { writable_roots: [], exclude_slash_tmp: true } },
  };
}

export async function threadSettings(task: HarnessTask, user: UserConfig): Promise<object> {
  const { thread, config } = limitsOf(task, user);
  // codex loads a `.codex` from every trusted folder above its own, and records its trust in a folder that has none.
  const folders = [task.directory, await realpath(task.directory)].flatMap(withParents);
  const marks = Object.entries(task.env).filter(([name]) => name.startsWith('SONATA_'));
  return {
    ...thread,
    cwd: task.directory,
    model: task.modelId,
    ephemeral: true,
    approvalsReviewer: 'user',
    experimentalRawEvents: true,
    config: {
      ...config,
      ...(task.level && { model_reasoning_effort: task.level }),
      projects: each(folders, { trust_level: 'untrusted' }),
      // A catalogued model gets subagents whatever the features say.
      agents: { enabled: false },
      notify: [],
      shell_environment_policy: { set: Object.fromEntries(marks) },
    },
  };
}
