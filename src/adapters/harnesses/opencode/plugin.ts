/** opencode asks only about the simple commands that it finds, so `> file` and `cd . > file` would run unasked. */
export const ALWAYS_ASKS = ':; ';

export interface PluginOptions {
  readonly directory: string;
  /** Where opencode started, if not in `directory`. */
  readonly standIn?: string;
  /** The user's own values of the variables that were set for opencode. */
  readonly commandEnv: Readonly<Record<string, string | null>>;
}

/**
 * The source of a plugin for one run. opencode's ACP leaves out usage, retries and subagents, so the plugin sends them
 * down the same pipe. It also makes a run that started outside the tree work as if it had started inside.
 */
export const pluginSource = (options: PluginOptions): string => `
import { resolve } from 'node:path';

const { directory, standIn, commandEnv } = ${JSON.stringify(options)};
const tell = (name, params) =>
  process.stdout.write(JSON.stringify({ jsonrpc: '2.0', method: '_sonata/' + name, params }) + '\\n');
const inTree = (path = '.') => resolve(directory, path);
const PATH_ARGUMENT = { read: 'filePath', write: 'filePath', edit: 'filePath', grep: 'path', glob: 'path', bash: 'workdir' };
const PATCH_HEADER = /^(\\*\\*\\* (?:(?:Add|Update|Delete) File|Move to):)(.+)$/gm;

export const Sonata = async ({ client }) => {
  const subagents = new Set();
  const replies = new Set();
  // The sessions whose call has begun. Its usage comes only when its tools have ended.
  const calling = new Set();
  function follow(type, { sessionID, info, part, status }) {
    const before = calling.size;
    const isReply = type === 'message.updated' && info.role === 'assistant';
    const hasFailed = isReply && info.error && info.error.name !== 'MessageAbortedError';
    if (hasFailed || part?.type === 'step-finish' || status?.type === 'retry') calling.delete(sessionID);
    else if (part?.type === 'step-start' || (isReply && !replies.has(info.id))) calling.add(sessionID);
    if (isReply) replies.add(info.id);
    if (calling.size !== before) tell('calling', { calls: calling.size });
  }
  tell('ready', {});
  return {
    async event({ event: { type, properties } }) {
      if (type === 'session.created' && properties.info.parentID) subagents.add(properties.info.id);
      const isSubagent = subagents.has(properties.sessionID);
      if (type === 'message.part.updated' && properties.part.type === 'step-finish') tell('call', properties.part);
      follow(type, properties);
      if (type === 'session.status' && properties.status.type === 'retry') tell('retry', properties.status);
      else if (type === 'message.updated' && !isSubagent && properties.info.role === 'assistant')
        tell('reply', properties.info);
      else if (type === 'permission.asked' && isSubagent)
        await client.postSessionIdPermissionsPermissionId({
          path: { id: properties.sessionID, permissionID: properties.id },
          body: { response: standIn ? 'reject' : 'once' },
        });
      else if (isSubagent) tell('activity', {});
    },
    async 'tool.execute.before'({ tool, callID }, { args }) {
      if (!standIn) return;
      if (tool in PATH_ARGUMENT) args[PATH_ARGUMENT[tool]] = inTree(args[PATH_ARGUMENT[tool]]);
      if (tool === 'apply_patch')
        args.patchText = args.patchText.replace(PATCH_HEADER, (_, header, path) => header + ' ' + inTree(path.trim()));
      tell('tool', { callID, tool, args });
      if (tool === 'bash' && /[<>$\`[]/.test(args.command)) args.command = ${JSON.stringify(ALWAYS_ASKS)} + args.command;
    },
    async 'shell.env'(_, { env }) {
      for (const [name, value] of Object.entries(commandEnv)) env[name] = value ?? undefined;
    },
    async 'experimental.chat.system.transform'(_, { system }) {
      if (!standIn) return;
      for (const [index, text] of system.entries())
        system[index] = text.split(standIn).join(directory).replace(/^ *(Workspace root folder|Is directory a git repo):.*\\n/gm, '');
    },
  };
};
`;
