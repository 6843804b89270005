import type { AdoptedOrders, EditedAgents } from '../../../app/agents/edit-agents.js';
import type { ObservedAgent } from '../../../app/agents/list-agents.js';
import type { Listing } from '../../../app/agents/list-with-trials.js';
import type { Result } from '../../../ports/index.js';
import { fail } from '../../../ports/problem.js';
import { lazyRepositories } from '../../lazy-repositories.js';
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
    'In a terminal it is an editor: enter re-ranks a list, d drops models, t adopts the order that trials suggest, ' +
    'and w writes the config and the agent files.',
  options: {
    list: { type: 'boolean', describe: 'Print the listing, without the editor' },
    'adopt-trials': {
      type: 'boolean',
      conflicts: ['list'],
      describe: "Save the orders that this repository's trials suggest",
    },
    rank: { type: 'string', conflicts: ['list', 'adopt-trials'], describe: 'The agent whose list --order changes' },
    order: { type: 'list', describe: 'Candidates of that list, in their new order. The others keep their places' },
  },
  examples: [
    ['sonata agents', 'Change a ranking'],
    ['sonata agents --list', 'See what each candidate resolves to, and how it has done'],
    ['sonata agents --json', 'The same, for a script'],
  ],
  async run(
    { list, 'adopt-trials': adopts, rank, order = [] },
    { cwd, json, terminal, ports },
  ): Promise<Result<readonly ObservedAgent[] | Listing | EditedAgents | AdoptedOrders>> {
    if ((rank === undefined) !== (order.length === 0))
      return fail(
        'bad-input',
        '--rank and --order go together, as in: sonata agents --rank code-simple --order big,flash',
      );
    const reading = {
      ...(await ports('catalog', 'clock', 'configFiles', 'credentials', 'logins', 'outcomes', 'store')),
      repositories: lazyRepositories(ports),
    };
    if (
      !adopts &&
      rank === undefined &&
      (list || json || !terminal.isInteractive || !(await ports('prompts')).prompts.isInteractive)
    ) {
      const { agentsWithTrials, listWithTrials } = await import('../../../app/agents/list-with-trials.js');
      const listing = await listWithTrials(reading, cwd);
      return json && listing._tag === 'Right' ? { ...listing, right: agentsWithTrials(listing.right) } : listing;
    }
    const { adoptTrials, editAgents, rankAgent } = await import('../../../app/agents/edit-agents.js');
    const writing = await ports('agentFiles', 'clientSettings', 'configEditor', 'prompts');
    if (rank !== undefined) return rankAgent({ ...reading, ...writing }, cwd, rank, order);
    return (adopts ? adoptTrials : editAgents)({ ...reading, ...writing }, cwd);
  },
  async view(result, terminal) {
    const { adoptedView, agentsView, editedView, listingView } = await views();
    if ('adopted' in result) return adoptedView(result, terminal);
    if ('isChanged' in result) return editedView(result, terminal);
    return 'agents' in result ? listingView(result, terminal) : agentsView(result, terminal);
  },
});

export const agentCommands: readonly Command[] = [sync, agents];
