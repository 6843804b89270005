import { expect, test } from '@jest/globals';
import { CONFIG, workshop } from '../workshop.js';

const URL = 'http://127.0.0.1:11434/v1';
const LOCAL = { providers: [`local=${URL}`] };

function served(windows) {
  const shop = workshop();
  shop.modelLists.serveLocally(URL, 'ollama', windows);
  return shop;
}

test('init names the server, and loads only the models that it takes to learn their windows', async () => {
  const shop = served({ coder: 131_072, other: 8192 });
  const { notes } = await shop.init({ ...LOCAL, models: ['coder'] });
  expect(shop.config()).toMatchObject({
    native: { gateways: { local: { provider: 'ollama' } } },
    models: { coder: { context_window: 131_072 } },
  });
  expect(shop.modelLists.loaded).toEqual(['coder']);
  expect(notes.join()).not.toMatch(/window of/);
});

test('a small window is written with the way to raise it, and the next run takes up the raised one', async () => {
  const windows = { coder: 4096 };
  const shop = served(windows);
  expect((await shop.init(LOCAL)).notes.join()).toMatch(/4096 tokens.*too small.*OLLAMA_CONTEXT_LENGTH=\d+/);
  expect(shop.config().models.coder.context_window).toBe(4096);
  windows.coder = 65_536;
  expect((await shop.init()).notes.join()).toContain('from 4096 to 65536');
  expect(shop.config().models.coder.context_window).toBe(65_536);
});

test.each([
  [100_000, 100_000],
  [200_000, 131_072],
])('a written window of %d becomes %d, where 131072 is served', async (written, kept) => {
  const shop = served({ coder: 131_072 });
  await shop.init(LOCAL);
  shop.box.write(CONFIG, shop.box.read(CONFIG).replace(/131_?072/, written));
  await shop.init();
  expect(shop.config().models.coder.context_window).toBe(kept);
});

test('a window that the server does not tell is left unwritten, and init says so once', async () => {
  const shop = served({ coder: undefined });
  const { notes } = await shop.init(LOCAL);
  expect(shop.config().models.coder.context_window).toBeUndefined();
  expect(notes.filter((note) => note.includes('128K'))).toEqual([expect.stringContaining('Load the model')]);
});
