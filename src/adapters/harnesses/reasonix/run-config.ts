import type { HarnessTask } from '../../../ports/index.js';
import { fieldsOf, itemsOf } from '../../system/outside-data.js';
import type { Table } from './private-home.js';

/** The tables that say where models are and how to reach them. None runs code or grants anything. */
const CONNECTION = ['config_version', 'credentials_store', 'providers', 'network', 'secrets', 'language'];
/** Such as `subagent_model`, which would run another model under this one's name and price. */
const OTHER_MODEL = /_(models?|efforts?)$/;

const only = (table: Table, isKept: (key: string) => boolean): Table =>
  Object.fromEntries(Object.entries(table).filter(([key]) => isKept(key)));

export interface Places {
  /** The user's, which reasonix hides from the model only in its own home. */
  readonly keyFiles: readonly string[];
  readonly shell: string;
}

/** The user's config as one run gets it. */
export function runConfig(users: Table, { access, directory, modelId }: HarnessTask, places: Places): Table {
  const [sandbox, permissions] = [fieldsOf(users.sandbox), fieldsOf(users.permissions)];
  const common = {
    default_model: modelId,
    agent: only(fieldsOf(users.agent), (key) => !OTHER_MODEL.test(key)),
    tools: { ...fieldsOf(users.tools), shell: { prefer: 'bash', path: places.shell } },
  };
  // Nobody is there to answer the model's questions, and an unanswered one ends the turn.
  const deny = [...itemsOf(permissions.deny), 'ask'];
  const forbid_read = [...itemsOf(sandbox.forbid_read), ...places.keyFiles];
  if (access === 'full') return { ...users, ...common, permissions: { deny }, sandbox: { forbid_read } };
  return {
    ...only(users, (key) => CONNECTION.includes(key)),
    ...common,
    // A language server runs a repository's code.
    lsp: { enabled: false },
    permissions: {
      mode: 'ask',
      deny,
      ask: [...itemsOf(permissions.ask), 'web_fetch', ...(access === 'ask' ? ['Bash'] : [])],
    },
    sandbox: {
      bash: 'enforce',
      network: access !== 'read-only' && sandbox.network !== false,
      forbid_read,
      ...(access !== 'read-only' && { workspace_root: directory }),
    },
  };
}
