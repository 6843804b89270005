import type { CatalogSummary } from '../../../app/update-catalog.js';
import { command, type Command } from '../command.js';
import { count, duration } from '../views/words.js';

const view = ({ models }: CatalogSummary): string =>
  models
    ? `models.dev: ${count(models.models, 'model')} of ${count(models.providers, 'provider')}, fetched ${duration(Date.now() - models.fetchedAt)} ago`
    : 'No catalog is cached. Run `sonata catalog update`.';

const show = command({
  name: 'catalog show',
  summary: 'Show what is cached, and its age',
  isGroupDefault: true,
  examples: [['sonata catalog', 'The same']],
  run: async (_, { ports }) => (await import('../../../app/update-catalog.js')).describeCatalog(await ports('catalog')),
  view,
});

const update = command({
  name: 'catalog update',
  summary: 'Fetch prices, limits and effort levels from models.dev',
  details: 'A fetch that fails keeps the old cache. Routing works without a catalog.',
  examples: [['sonata catalog update', 'Fetch it now']],
  async run(_, { ports, terminal }) {
    const { updateCatalog } = await import('../../../app/update-catalog.js');
    terminal.progress('Fetching models.dev…');
    const updated = await updateCatalog(await ports('catalog'), ({ receivedBytes }) =>
      terminal.progress(`Fetching models.dev… ${(receivedBytes / 2 ** 20).toFixed(1)} MB`),
    );
    terminal.progress('');
    return updated;
  },
  view,
});

export const catalogCommands: readonly Command[] = [show, update];
