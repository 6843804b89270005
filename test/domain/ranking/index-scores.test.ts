import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { TIERS } from '../../../src/domain/config/tiers.js';
import { bareCandidates } from '../../../src/domain/ranking/bare-candidates.js';
import { estimateFrom } from '../../../src/domain/ranking/estimate.js';
import { shownIn } from '../../../src/domain/ranking/figures.js';
import { rankEntries } from '../../../src/domain/ranking/rank-entries.js';
import { rankModels } from '../../../src/domain/ranking/rank-models.js';
import { mixOf, USUAL_MIX } from '../../../src/domain/ranking/token-mix.js';
import { configOf, toml } from '../config/decoding.js';

const keys = (list) => list.map(({ candidate }) => candidate.key);

/** `models` holds each id's input price and other facts. Output costs five times as much, and cached input a tenth. */
function contextOf(models, rows, mix = USUAL_MIX) {
  const ids = Object.keys(models);
  const config = configOf(toml({ tail: ids.map((id) => `[models.${id}]\ngateway = "acme"\nid = "${id}"\n`).join('') }));
  const facts = Object.entries(models).map(([id, [input, more]]) => [
    id,
    { id, name: id, price: { input, cachedInput: input / 10, output: input * 5, longContext: [] }, ...more },
  ]);
  const provider = { id: 'acme', baseUrl: config.gateways.get('acme').baseUrl, models: new Map(facts) };
  const scores = rows && {
    index: { mix },
    rows: rows.map(([model, score, releaseDate]) => ({ model, score, releaseDate, effort: 'default' })),
  };
  return { config, keys: ids, scores, catalog: { providers: new Map([['acme', provider]]) } };
}

describe('on an index', () => {
  test('a task costs a million tokens at the mix', () => {
    const costAt = (mix) => rankModels(contextOf({ nova: [1] }, [['Nova', 150]], mix)).simple[0].costPerTaskUsd;
    expect([costAt(USUAL_MIX), costAt({ cacheRead: 0, input: 0.5, output: 0.5 })]).toEqual([0.27, 3]);
  });

  test('a far weaker model does not lead simple for being the cheapest', () => {
    const rows = [
      ['Toy', 115],
      ['Mini', 150],
      ['Big', 160],
    ];
    const { simple, complex } = rankModels(contextOf({ toy: [0.02], mini: [0.2], big: [5] }, rows));
    expect([keys(simple), keys(complex)]).toEqual([
      ['mini', 'toy'],
      ['big', 'mini', 'toy'],
    ]);
  });

  test.each([
    [148, 'mini'],
    [140, 'big'],
  ])('where the strongest is the best value, a cheap model at %d makes %s lead simple', (score, leader) => {
    const { simple, complex } = rankModels(
      contextOf({ mini: [1], big: [3] }, [
        ['Mini', score],
        ['Big', 160],
      ]),
    );
    expect([keys(simple)[0], keys(complex)[0]]).toEqual([leader, 'big']);
  });

  test('a plain id has the score of the snapshot that it now names, and a dated one keeps its own', () => {
    const models = { 'nova-4': [1, { releaseDate: '2026-08-13' }], 'nova-4-1102': [1, { releaseDate: '2026-08-13' }] };
    const rows = [
      ['Nova 4', 149, '2026-04-24'],
      ['Nova 4 0813', 155, '2026-08-13'],
      ['Nova 4 1102', 158, '2026-11-02'],
    ];
    const shown = shownIn(contextOf(models, rows));
    expect(Object.keys(models).map((key) => shown({ key }).score)).toEqual([155, 158]);
  });

  test('moving the zero changes no order', () => {
    const point = fc.tuple(fc.integer({ min: 100, max: 170 }), fc.constantFrom(0, 0.013, 0.11, 0.7, 3.1, 17));
    fc.assert(
      fc.property(fc.array(point), fc.integer({ min: -30, max: 30 }), (points, bands) => {
        const ordersAt = (shift) => {
          const entries = points.map(([score, costPerTaskUsd], at) => ({
            candidate: { key: `m${at}` },
            score: score + shift,
            costPerTaskUsd,
          }));
          const ranking = rankEntries(entries, { isIndex: true });
          return TIERS.map((tier) => keys(ranking[tier]));
        };
        expect(ordersAt(3 * bands)).toEqual(ordersAt(0));
      }),
    );
  });

  test('no candidate needs a level, and one that has a level shows an estimate', () => {
    const context = contextOf({}, [['Flash 1', 150]]);
    expect(bareCandidates(context)).toEqual([]);
    expect(shownIn(context)({ key: 'flash', effort: 'low' })).toMatchObject({ score: 150, isEstimated: true });
  });

  test('a preview has its display name, but a new model does not have the score of an old namesake', () => {
    const models = { 'nova-3-preview': [1], 'large-2512': [1, { name: 'Large', releaseDate: '2025-12-02' }] };
    const shown = shownIn(
      contextOf(models, [
        ['Nova 3', 150],
        ['Large', 120, '2024-02-26'],
      ]),
    );
    expect(shown({ key: 'nova-3-preview' })).toEqual({ score: 150, costPerTaskUsd: 0.27 });
    expect(shown({ key: 'large-2512' }).isEstimated).toBe(true);
  });
});

describe('a model with no score', () => {
  test('follows its family, and is marked', () => {
    const mini = (releaseDate) => [0.2, { family: 'mini', releaseDate }];
    const models = { old: mini('2025-01-01'), known: mini('2026-01-01'), fresh: mini('2026-09-01'), big: [5] };
    const { simple } = rankModels(
      contextOf(models, [
        ['Known', 148],
        ['Big', 160],
      ]),
    );
    expect(keys(simple)).toEqual(['fresh', 'known', 'old']);
    expect(simple[0]).toMatchObject({ score: 151, isEstimated: true, why: 'estimated: best value' });
  });

  test('never beats the best measured score, however dear or new', () => {
    const anchor = { id: 'a', priceUsd: 1, costPerTaskUsd: 2, score: 60, family: 'f', releaseDate: '2026-01-01' };
    const model = { id: 'b', priceUsd: 10, family: 'f', releaseDate: '2026-12-01' };
    expect(estimateFrom([anchor], model, 62)).toEqual({ score: 62, costPerTaskUsd: 20 });
    expect(estimateFrom([anchor], { ...model, family: 'other' }, 62).score).toBe(59);
  });

  test('of an unknown family leads simple for its price on a short list, but not on a long one', () => {
    const leadersAmong = (known) => {
      const models = { toy: [0.01], pro: [2], ...Object.fromEntries(known.map((id) => [id, [0.2]])) };
      const { simple, complex } = rankModels(contextOf(models, [...known.map((id) => [id, 148]), ['Other', 170]]));
      return [keys(simple)[0], keys(complex)[0]];
    };
    expect(leadersAmong(['a'])[0]).toBe('toy');
    expect(leadersAmong([...'abcde'])).toEqual(['a', 'pro']);
  });

  test('does not lead complex for a price that is only old', () => {
    const models = { old: [1, { releaseDate: '2024-12-01' }], fresh: [0.6, { releaseDate: '2026-04' }] };
    expect(keys(rankModels(contextOf(models)).complex)).toEqual(['fresh', 'old']);
  });

  test('goes by price when nothing is scored', () => {
    const ranking = rankModels(contextOf({ big: [5], mid: [1.5], mini: [0.2] }));
    expect(TIERS.map((tier) => keys(ranking[tier]))).toEqual([
      ['mini', 'mid'],
      ['mid', 'big', 'mini'],
      ['big', 'mid', 'mini'],
    ]);
  });
});

test("the ledger's mix counts from 200 answered calls", () => {
  const sums = { answered: 100, cacheRead: 70, cacheWrite: 10, input: 10, output: 10 };
  expect([mixOf([sums]), mixOf([sums, sums])]).toEqual([undefined, { cacheRead: 0.7, input: 0.2, output: 0.1 }]);
});
