import { command, type Command } from '../command.js';

const show = command({
  name: 'catalog show',
  summary: 'Show what is cached, its age and its source',
  isGroupDefault: true,
  examples: [['sonata catalog', 'The same']],
  run: async (_, { ports }) =>
    (await import('../../../app/catalog/update-catalog.js')).describeCatalog(await ports('catalog', 'classifier')),
  view: async (summary) => (await import('../views/catalog.js')).catalogView(summary),
});

const update = command({
  name: 'catalog update',
  summary: 'Fetch prices and limits from models.dev, and benchmark scores',
  details:
    'Scores come from Epoch AI, or from Artificial Analysis once you have run `sonata auth add artificialanalysis`. ' +
    'With [auto_route] it also fetches JevBench. ' +
    'A source that fails keeps its old cache, and the exit code is 1. Saved rankings stay as they are, and any ' +
    'candidate that now needs an effort level is named. Routing works without a catalog.',
  examples: [['sonata catalog update', 'Fetch it now']],
  async run(_, { cwd, ports, terminal }) {
    const { updateCatalog } = await import('../../../app/catalog/update-catalog.js');
    const fetching = 'Fetching prices and scores…';
    terminal.progress(fetching);
    const updated = await updateCatalog(
      await ports('catalog', 'classifier', 'clock', 'configFiles', 'credentials', 'store'),
      {
        directory: cwd,
        onProgress: ({ receivedBytes }) => terminal.progress(`${fetching} ${(receivedBytes / 2 ** 20).toFixed(1)} MB`),
      },
    );
    terminal.progress('');
    return updated;
  },
  view: async (updated, terminal) => (await import('../views/catalog.js')).updateView(updated, terminal),
  exitCode: ({ sources }) => (sources.every(({ ok }) => ok) ? 0 : 1),
});

export const catalogCommands: readonly Command[] = [show, update];
