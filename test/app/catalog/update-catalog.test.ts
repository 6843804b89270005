import { describe, expect, test } from '@jest/globals';
import { FakePorts } from '@sonata/domain/testing';
import { createConfigFiles } from '../../../src/adapters/config/config-files.js';
import { checkedConfig } from '../../../src/app/catalog/checked-config.js';
import { keepCatalogFresh } from '../../../src/app/catalog/refresh-catalog.js';
import { updateCatalog } from '../../../src/app/catalog/update-catalog.js';
import { surroundingsOf } from '../../../src/domain/config/surroundings.js';
import { toml } from '../../domain/config/decoding.js';
import { sandbox } from '../../support/use-sandbox.js';

const ROWS = ['low', 'high'].map((effort) => ({ model: 'flash-1', effort, score: 50, costPerTaskUsd: 1 }));

const configWith = (candidate, more = {}) => ({
  native: { gateways: { acme: { base_url: 'https://acme.example/v1', pricing_provider: 'maker' } } },
  models: { flash: { gateway: 'acme', id: 'flash-1' } },
  tiers: { code: { simple: [candidate], complex: ['flash@high'] } },
  ...more,
});

describe('an update', () => {
  test('reports each source, and one that fails does not stop the other', async () => {
    const { right } = await updateCatalog(new FakePorts(), { directory: '/app' });
    expect(right).toMatchObject({ models: { models: 0 }, scores: null, refused: [] });
    expect(right.sources).toContainEqual({ source: 'models', ok: true });
    expect(right.sources).toContainEqual({ source: 'scores', ok: false, error: 'The scores cannot be fetched.' });
  });

  test('fetches JevBench only for a config that auto-routes', async () => {
    const ports = new FakePorts();
    ports.configFiles.setProject('/app', configWith('flash@low', { auto_route: { classifier: 'jev' } }));
    const sourcesIn = async (directory) =>
      (await updateCatalog(ports, { directory })).right.sources.map(({ source }) => source);
    expect([await sourcesIn('/app'), await sourcesIn('/other')]).toEqual([
      ['models', 'scores', 'jevBench'],
      ['models', 'scores'],
    ]);
  });

  test('uses the Artificial Analysis key once one is stored, and no other key', async () => {
    const ports = new FakePorts();
    for (const name of ['acme', 'artificialanalysis']) {
      await ports.credentials.changeKeys((keys) => new Map(keys).set(name, [`key of ${name}`]));
      await updateCatalog(ports, { directory: '/app' });
    }
    expect(ports.catalog.scoreUpdates).toEqual([undefined, 'key of artificialanalysis']);
  });

  test.each([
    ['/app', ['/app/sonata.toml', '/machine/sonata.toml']],
    ['/elsewhere', ['/machine/sonata.toml']],
  ])('in %s names what is now refused in %j', async (directory, paths) => {
    const ports = new FakePorts();
    ports.configFiles.setMachine(configWith('flash'));
    ports.configFiles.setProject('/app', configWith('flash'));
    ports.catalog.publishedScores = ROWS;
    const { right } = await updateCatalog(ports, { directory });
    expect(right.refused).toMatchObject(paths.map((path) => ({ path, tier: 'simple', default: 'high' })));
  });

  test("by the router's background refresh leaves the scores alone", async () => {
    const ports = new FakePorts();
    const stop = keepCatalogFresh(ports);
    await ports.clock.advance(1);
    stop();
    expect([ports.catalog.updates, ports.catalog.scoreUpdates]).toEqual([1, []]);
  });
});

describe('a bare candidate', () => {
  test('is refused while the scores hold it at a level', async () => {
    const { configFiles, catalog } = new FakePorts();
    const load = () => checkedConfig({ catalog, configFiles }, '/app');
    configFiles.setProject('/app', configWith('flash'));
    expect((await load())._tag).toBe('Right');
    catalog.score(ROWS);
    const { left } = await load();
    expect(left.kind).toBe('bad-config');
    catalog.score([]);
    expect((await load())._tag).toBe('Right');
    catalog.score(ROWS);
    configFiles.setProject('/app', configWith('flash@default'));
    expect((await load())._tag).toBe('Right');
  });

  test('is not refused because models.dev gave its model a new name', async () => {
    const { configFiles, catalog } = new FakePorts();
    configFiles.setProject('/app', configWith('flash'));
    catalog.score([{ ...ROWS[0], model: 'nova-2' }]);
    catalog.list('maker', undefined, { 'flash-1': { name: 'Nova 2' } });
    expect((await checkedConfig({ catalog, configFiles }, '/app'))._tag).toBe('Right');
  });

  test("in the machine config stops no project with its own, and the machine's caps still hold", async () => {
    const ports = new FakePorts();
    ports.configFiles.setMachine(configWith('flash', { budget: { daily_usd: 5 } }));
    ports.configFiles.setProject('/app', configWith('flash@low'));
    ports.catalog.score(ROWS);
    const around = await surroundingsOf(ports, (await checkedConfig(ports, '/app')).right);
    expect(around.right.machine.config.budget.dailyUsd).toBe(5);
    expect((await checkedConfig(ports, '/elsewhere')).left.message).toContain('/machine/sonata.toml');
  });

  test("is named once, by file and line, with its other places, and the router's settings stand", async () => {
    const [box, ports] = [sandbox(), new FakePorts()];
    box.write(box.machineConfig, toml({ tiers: 'normal = ["flash"]', tail: '[native.ports]\nrouter = 4321' }));
    ports.catalog.score(ROWS);
    const configFiles = createConfigFiles(box);
    expect((await checkedConfig({ ...ports, configFiles }, box.project)).left.message).toBe(
      `${box.machineConfig}:9: tiers.code.simple[0]: "flash" needs an effort level: it is scored at low, high ` +
        '(its default is high). Write "flash@high", or "flash@default" to send no level, or run ' +
        '`sonata init --repropose-tiers`. It is also at tiers.code.normal[0].',
    );
    expect((await configFiles.routerSettings()).port).toBe(4321);
  });
});
