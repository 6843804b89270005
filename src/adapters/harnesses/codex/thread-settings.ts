// What holds a codex thread to its access.
import { mkdir, readdir, realpath } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Access, HarnessTask } from '../../../ports/index.js';
import { isGuarded } from '../guarded-files.js';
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

const PROFILE = 'sonata-run';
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

const APPROVAL_POLICIES: Record<Access, string> = {
  'read-only': 'never',
  ask: 'untrusted',
  edit: 'on-request',
  // So that sonata sees each call before it runs.
  full: 'untrusted',
};

/** The sandbox takes no patterns, puts an empty file at a path that is missing, and runs nothing if one is a link. */
async function guardedIn(directory: string): Promise<string[]> {
  const folder = await realpath(directory);
  const entries = await readdir(folder, { withFileTypes: true });
  return entries
    .filter((entry) => isGuarded(entry.name) && !entry.isSymbolicLink())
    .map(({ name }) => join(folder, name));
}

/**
 * A command that one of the user's rules allows leaves the sandbox unasked, unless the profile denies some path.
 * A deny rule also keeps approved commands off the network, so there is one only where it is needed.
 */
async function confinement({ access, directory, scratch }: HarnessTask, user: UserConfig): Promise<object> {
  const rules = await readdir(join(user.codexHome, 'rules')).catch(() => []);
  const denied = (access === 'read-only' || rules.length > 0) && { [join(scratch, UNREADABLE)]: 'deny' };
  const guarded = access === 'edit' ? await guardedIn(directory) : [];
  const filesystem = { ...Object.fromEntries(guarded.map((path) => [path, 'read'])), ...denied, ':slash_tmp': 'read' };
  return {
    default_permissions: PROFILE,
    permissions: { [PROFILE]: { extends: access === 'read-only' ? ':read-only' : ':workspace', filesystem } },
    mcp_servers: each(Object.keys(user.mcp_servers ?? {}), { enabled: false }),
  };
}

export async function threadSettings(task: HarnessTask, user: UserConfig): Promise<object> {
  const isConfined = task.access !== 'full';
  // codex loads a `.codex` from every trusted folder above its own, and records its trust in a folder that has none.
  const folders = [task.directory, await realpath(task.directory)].flatMap(withParents);
  const marks = Object.entries(task.env).filter(([name]) => name.startsWith('SONATA_'));
  return {
    ...(!isConfined && { sandbox: 'danger-full-access' }),
    approvalPolicy: APPROVAL_POLICIES[task.access],
    cwd: task.directory,
    model: task.modelId,
    ephemeral: true,
    approvalsReviewer: 'user',
    experimentalRawEvents: true,
    config: {
      ...(isConfined && (await confinement(task, user))),
      ...(task.level && { model_reasoning_effort: task.level }),
      projects: each(folders, { trust_level: 'untrusted' }),
      // A catalogued model gets subagents whatever the features say.
      agents: { enabled: false },
      notify: [],
      shell_environment_policy: { set: Object.fromEntries(marks) },
    },
  };
}
