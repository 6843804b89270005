import { command, type Command } from '../command.js';

const views = () => import('../views/agents.js');

const sync = command({
  name: 'sync',
  summary: 'Write the tier agents from the config',
  details:
    "Agents go beside a project's config, or among your own for the machine's. A file that you wrote is left alone. " +
    'Where routing is on, its context window, port and hooks are brought up to date too.',
  options: { prune: { type: 'boolean', default: false, describe: 'Delete generated agents that no tier calls for' } },
  examples: [
    ['sonata sync', 'After editing sonata.toml'],
    ['sonata sync --prune', 'After removing a tier or a role'],
  ],
  run: async ({ prune }, { cwd, ports }) =>
    (await import('../../../app/sync.js')).sync(
      await ports('agentFiles', 'clientSettings', 'configFiles', 'credentials'),
      cwd,
      { prune },
    ),
  view: async (synced, terminal) => (await views()).syncView(synced, terminal),
});

const agents = command({
  name: 'agents',
  summary: 'Show each tier agent and the models that it tries, in order',
  options: { list: { type: 'boolean', describe: 'Print the listing' } },
  examples: [
    ['sonata agents --list', 'See what each candidate resolves to'],
    ['sonata agents --json', 'The same, for a script'],
  ],
  run: async (_args, { cwd, ports }) =>
    (await import('../../../app/list-agents.js')).listAgents(await ports('configFiles'), cwd),
  view: async (listed, terminal) => (await views()).agentsView(listed, terminal),
});

export const agentCommands: readonly Command[] = [sync, agents];
