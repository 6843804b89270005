import type { EditedAgents } from '../../../app/agents/edit-agents.js';
import type { ObservedAgent } from '../../../app/agents/list-agents.js';
import type { Result } from '../../../ports/index.js';
import { command, type Command } from '../command.js';

const views = () => import('../views/agents.js');

const sync = command({
  name: 'sync',
  summary: 'Write the tier agents from the config',
  details:
    "Agents go beside a project's config, or among your own for the machine's. A file that you wrote is left alone. " +
    'Where routing is on, its port and hooks are brought up to date too.',
  options: { prune: { type: 'boolean', default: false, describe: 'Delete generated agents that no tier calls for' } },
  examples: [
    ['sonata sync', 'After editing sonata.toml'],
    ['sonata sync --prune', 'After removing a tier or a role'],
  ],
  run: async ({ prune }, { cwd, ports }) =>
    (await import('../../../app/agents/sync.js')).sync(
      await ports('agentFiles', 'catalog', 'clientSettings', 'clock', 'configFiles', 'credentials'),
      cwd,
      { prune },
    ),
  view: async (synced, terminal) => (await views()).syncView(synced, terminal),
});

const agents = command({
  name: 'agents',
  summary: 'Show the models that each tier agent tries, and re-rank them',
  details:
    'In a terminal it is an editor: enter re-ranks a list, and w writes the config and the agent files. ' +
    'Nothing but [tiers] changes.',
  options: { list: { type: 'boolean', describe: 'Print the listing, without the editor' } },
  examples: [
    ['sonata agents', 'Change a ranking'],
    ['sonata agents --list', 'See what each candidate resolves to, and how it has done'],
    ['sonata agents --json', 'The same, for a script'],
  ],
  async run({ list }, { cwd, json, terminal, ports }): Promise<Result<ObservedAgent[] | EditedAgents>> {
    if (list || json || !terminal.isInteractive || !(await ports('prompts')).prompts.isInteractive)
      return (await import('../../../app/agents/list-agents.js')).listAgents(
        await ports('catalog', 'clock', 'configFiles', 'store'),
        cwd,
      );
    return (await import('../../../app/agents/edit-agents.js')).editAgents(
      await ports(
        'agentFiles',
        'catalog',
        'clientSettings',
        'clock',
        'configEditor',
        'configFiles',
        'credentials',
        'prompts',
      ),
      cwd,
    );
  },
  async view(result, terminal) {
    const { agentsView, editedView } = await views();
    return Array.isArray(result) ? agentsView(result, terminal) : editedView(result, terminal);
  },
});

export const agentCommands: readonly Command[] = [sync, agents];
