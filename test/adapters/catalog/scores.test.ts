import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { FakeClock } from '@sonata/domain/testing';
import { strToU8, zipSync } from 'fflate';
import { http, HttpResponse } from 'msw';
import { setupServer } from 'msw/node';
import { createCatalog } from '../../../src/adapters/catalog/catalog.js';
import { NodeHttp } from '../../../src/adapters/http/node-http.js';
import { sandbox } from '../../support/use-sandbox.js';

const server = setupServer();
beforeAll(() => server.listen({ onUnhandledRequest: 'error' }));
afterAll(() => server.close());

const KEY = 'aa_invented_key';
const catalogIn = (box) => createCatalog(box, { http: new NodeHttp('0'), clock: new FakeClock() });
const summary = ({ rows }) => rows.map((row) => [row.model, row.effort, row.score, row.costPerTaskUsd]);

const HEADER = 'Model,Display name,eci,date';
const zipOf = (csv, name = 'epoch_capabilities_index/eci_scores.csv') =>
  new HttpResponse(zipSync({ 'other.csv': strToU8(`${HEADER}\nother,,150,`), [name]: strToU8(csv) }));
const epochServes = (reply, alone = () => new HttpResponse('', { status: 404 })) =>
  server.use(
    http.get('https://epoch.ai/data/benchmark_data.zip', reply),
    http.get('https://epoch.ai/data/eci_scores.csv', alone),
  );

const model = (slug, name, score = 40, cost = 0.5) => ({
  ...{ slug, name },
  evaluations: { artificial_analysis_intelligence_index: score, artificial_analysis_coding_index: 99 },
  artificial_analysis_intelligence_index_cost: cost && { cost_per_task: { total_cost: cost } },
});
const page = (data, has_more = false, version = 4.1) =>
  HttpResponse.json({ intelligence_index_version: version, pagination: { has_more }, data });
const analysisServes = (reply) =>
  server.use(
    http.get('https://artificialanalysis.ai/api/v2/language/models/free', ({ request }) =>
      request.headers.get('x-api-key') === KEY
        ? reply(Number(new URL(request.url).searchParams.get('page')))
        : HttpResponse.json({ error: 'Invalid key' }, { status: 401 }),
    ),
  );

/** The message of an update that must fail and keep the scores that were cached before it. */
async function failureOf(key, serve) {
  const catalog = catalogIn(sandbox());
  epochServes(() => zipOf(`${HEADER}\nnova,,150,`));
  await catalog.updateScores(undefined);
  const before = await catalog.scores();
  serve();
  const { left } = await catalog.updateScores(key);
  expect(before.rows).toHaveLength(1);
  expect(await catalog.scores()).toBe(before);
  return left.message;
}

describe('Epoch AI', () => {
  test('the index is read by its header and cached, and an odd row costs only itself', async () => {
    const box = sandbox();
    const csv = [
      '\uFEFFdate,Organization,eci,Model',
      '2026-07-31,"Acme,Labs",157.1,Nova 2.5',
      '2026-02-03,,140,Nova (Feb 2026)',
      ',,90,Old',
      ',,,Blank',
      ',,n/a,Odd',
      ',,150,',
      '2026-01-01,cut short',
      '',
    ];
    epochServes(() => zipOf(csv.join('\r\n')));
    await catalogIn(box).updateScores(undefined);
    const board = await catalogIn(box).scores();
    expect(board.credit).toMatch(/Epoch AI.*at 90% cached, 8% fresh, 2% output/);
    expect(summary(board)).toEqual([
      ['Nova 2.5', 'default', 157.1, undefined],
      ['Nova 2026-02-03', 'default', 140, undefined],
      ['Old', 'default', 90, undefined],
    ]);
  });

  test.each([
    ['is gone', () => new HttpResponse('', { status: 404 })],
    ['has only other boards', () => zipOf(HEADER, 'moved.csv')],
  ])('the index is fetched alone when the archive %s', async (_, reply) => {
    epochServes(reply, () => HttpResponse.text(`\uFEFF${HEADER}\nNova,,150,`));
    const { right } = await catalogIn(sandbox()).updateScores(undefined);
    expect(summary(right)).toEqual([['Nova', 'default', 150, undefined]]);
  });

  test("the user's own mix is kept with the scores, and named", async () => {
    const [box, mix] = [sandbox(), { cacheRead: 0.5, input: 0.495, output: 0.005 }];
    epochServes(() => zipOf(`${HEADER}\nNova,,150,`));
    await catalogIn(box).updateScores(undefined, undefined, mix);
    expect(await catalogIn(box).scores()).toMatchObject({
      index: { mix },
      credit: expect.stringContaining('your own mix of 50% cached, 49.5% fresh, 0.5% output'),
    });
  });

  test.each([
    ['an error status', () => new HttpResponse('', { status: 503 }), /HTTP 503/],
    ['a web page', () => HttpResponse.html('<html>Sign in</html>'), /not a zip/],
    ['a moved board', () => zipOf(HEADER, 'moved.csv'), /no eci_scores.csv/],
    ['a board that is too large', () => zipOf(' '.repeat(9 * 2 ** 20)), /up to 8 MB/],
    ['a renamed column', () => zipOf('Model,Score\nnova,150'), /no column "eci"/],
    ['an empty board', () => zipOf(HEADER), /no row/],
  ])('%s keeps the old cache', async (_, reply, message) => {
    expect(await failureOf(undefined, () => epochServes(reply))).toMatch(message);
  });
});

describe('Artificial Analysis', () => {
  test('every page is read on one index, and replaces the other source whole', async () => {
    const box = sandbox();
    const catalog = catalogIn(box);
    epochServes(() => zipOf(`${HEADER}\nother,,150,`));
    await catalog.updateScores(undefined);
    const pages = [
      [model('nova', 'Nova (max)', 60, 2), model('codes', 'Codes', null), { slug: 7 }],
      [model('nova-low', 'Nova (low)', 30, null)],
    ];
    analysisServes((number) => page(pages[number - 1], number < 2));
    const progress = [];
    await catalog.updateScores(KEY, ({ receivedBytes }) => progress.push(receivedBytes));

    const board = await catalog.scores();
    expect(board.credit).toBe('Scores: Artificial Analysis Intelligence Index 4.1 (artificialanalysis.ai)');
    expect(board.rows).toEqual([
      { model: 'nova', effort: 'max', score: 60, costPerTaskUsd: 2, isDefault: true },
      { model: 'nova', effort: 'low', score: 30, isDefault: false },
    ]);
    expect(progress.at(-1)).toBeGreaterThan(JSON.stringify(pages).length);
    expect(box.read(`${box.state}/cache/scores.json`)).not.toContain(KEY);
  });

  test.each([
    ['nova-xhigh', 'Nova (xhigh)', 'nova', 'xhigh'],
    ['nova-2-adaptive', 'Nova 2 (Adaptive Reasoning, Max Effort)', 'nova-2', 'max'],
    ['nova-non-reasoning-low-effort', 'Nova (Non-reasoning, Low Effort)', 'nova', 'none'],
    ['nova-thinking', 'Nova (Reasoning)', 'nova', 'default'],
    ['nova-thinking', 'Nova Thinking', 'nova-thinking', 'default'],
    ['nova-max', 'Nova Max (max)', 'nova-max', 'max'],
    ['nova-max-max', 'Nova Max (max)', 'nova-max', 'max'],
    ['nova-medium', 'Nova Medium (Feb 2026)', 'nova-medium', 'default'],
  ])('%s, named %s, is %s at %s', async (slug, name, family, effort) => {
    analysisServes(() => page([model(slug, name)]));
    const { right } = await catalogIn(sandbox()).updateScores(KEY);
    expect(right.rows).toMatchObject([{ model: family, effort }]);
  });

  const nova = [model('nova', 'Nova')];
  test.each([
    ['a wrong key', 'wrong', () => page(nova), /sonata auth add artificialanalysis/],
    ['a spent allowance', KEY, () => new HttpResponse('', { status: 429 }), /tomorrow/],
    ['a broken second page', KEY, (n) => (n < 2 ? page(nova, true) : HttpResponse.json({})), /not its list/],
    ['a new index midway', KEY, (n) => page(nova, n < 2, n), /index version/],
    ['pages without end', KEY, () => page(nova, true), /more than 20 pages/],
    ['an empty list', KEY, () => page([]), /no model/],
  ])('%s keeps the old cache', async (_, key, reply, message) => {
    expect(await failureOf(key, () => analysisServes(reply))).toMatch(message);
  });
});

test.each(['{"version":1,"board":', '{"version":1,"board":{"rows":[7]}}'])('a cache of %s is none', async (text) => {
  const box = sandbox();
  box.write(`${box.state}/cache/scores.json`, text);
  expect(await catalogIn(box).scores()).toBeUndefined();
});
