import { describe, expect, test } from '@jest/globals';
import { FakeCatalog, FakeClock } from '@sonata/domain/testing';
import { formatCandidate } from '../../../src/domain/config/effort.js';
import { bareCandidates } from '../../../src/domain/ranking/bare-candidates.js';
import { scoreOf } from '../../../src/domain/ranking/match.js';
import { rankModels } from '../../../src/domain/ranking/rank-models.js';
import { ACME, configOf, toml } from '../config/decoding.js';

const row = (model, effort, score, costPerTaskUsd, isDefault) => ({ model, effort, score, costPerTaskUsd, isDefault });
const native = (key, id) => `[models.${key}]\ngateway = "acme"\nid = "${id}"\n`;
const names = (list) => list.map(({ candidate }) => formatCandidate(candidate));

function contextOf(rows, parts = {}) {
  const scores = rows && new FakeCatalog(new FakeClock()).score(rows);
  return { config: configOf(toml(parts)), scores, catalog: undefined };
}

describe('a model', () => {
  test('has a row for each level with a cost', () => {
    const rows = [row('flash-1', 'low', 30, 1), row('flash-1', 'max', 60, 2), row('flash-1', 'high', 55)];
    expect(names(rankModels(contextOf(rows)).complex)).toEqual(['flash@max', 'flash@low']);
  });

  test.each([
    ['flash', [row('flash-1', 'default', 30, 1)]],
    ['flash', [row('other-1', 'high', 30, 1)]],
    ['flash', undefined],
    ['flash@default', [row('flash-1', 'default', 30, 1), row('flash-1', 'none', 20)]],
    ['flash@default', [row('flash-1', 'none', 20)]],
  ])('is proposed as %s given %j, which loading accepts', (name, rows) => {
    const context = contextOf(rows);
    const { simple } = rankModels(context);
    const list = simple.map(({ candidate }) => candidate);
    const config = { ...context.config, tiers: { code: { simple: list, complex: list } } };
    expect([names(simple), bareCandidates({ ...context, config })]).toEqual([[name], []]);
  });

  test('that is listed twice at a level counts once, whatever the order', () => {
    const rows = [row('flash-1', 'low', 30, 1), row('Flash.1', 'low', 35, 2), row('flash-1', 'low', 90)];
    for (const listed of [rows, rows.toReversed()])
      expect(rankModels(contextOf(listed)).normal).toMatchObject([{ score: 35, costPerTaskUsd: 2 }]);
  });

  test('is demoted by avoid_gateways', () => {
    const parts = { top: 'avoid_gateways = ["acme"]', tail: '[models.slow]\nharness = "codex"\nid = "slow-1"' };
    expect(names(rankModels(contextOf([row('flash-1', 'low', 30, 1)], parts)).simple)).toEqual(['slow', 'flash@low']);
  });
});

test('keys narrow the models, and order those that no score tells apart', () => {
  const context = contextOf(undefined, { tail: native('zed', 'z') + native('abe', 'a') });
  expect(names(rankModels(context).normal)).toEqual(['abe', 'flash', 'zed']);
  expect(names(rankModels({ ...context, keys: ['zed', 'gone', 'abe', 'zed'] }).normal)).toEqual(['zed', 'abe']);
});

describe('names', () => {
  const matched = (listed, tail) =>
    scoreOf(
      { key: 'm' },
      contextOf(
        listed.map((model) => row(model, 'high', 50, 1)),
        { tail },
      ),
    )?.model;

  test.each([
    ['vendor/Nova-2.5:free', 'nova-2-5'],
    ['nova-2-5', 'org/nova-2.5'],
    ['nova:120b', 'nova-120b'],
    ['nova-120b:free', 'nova-120b'],
    ['nova-2:q4_K_M', 'nova-2'],
    ['opencode-acme-nova', 'nova'],
    ['openai-nova', 'nova'],
    ['nova-2-0731', 'nova-2'],
    ['nova-2-2026-07-31', 'nova-2'],
    ['nova-2', 'nova-2-20260731'],
    ['us.maker.nova-2', 'nova-2'],
  ])('%s is scored as %s', (id, listed) => expect(matched([listed], native('m', id))).toBe(listed));

  test.each([
    ['nova-2-mini', 'nova-2'],
    ['nova-2', 'nova-2-mini'],
    ['nova-mini', 'mini'],
    ['a-b-c-nova-2', 'nova-2'],
    ['nova-r+', 'nova-r'],
    ['nova-r1:7b', 'nova-r1'],
    ['nova-r1:1.5B-distill-q4_K_M', 'nova-r1'],
    ['nova-3:270m', 'nova-3'],
    ['nova-large-2512', 'nova-large'],
    ['tuned-3-nova-2', 'nova-2'],
    ['nova-2-20260101', 'nova-2-20260731'],
  ])('%s is not scored as %s', (id, listed) => expect(matched([listed], native('m', id))).toBeUndefined());

  test('the closest spelling wins, and of snapshots the newest', () => {
    expect(matched(['nova-2', 'nova-2-0731'], native('m', 'nova-2-0731'))).toBe('nova-2-0731');
    expect(matched(['nova-2-20260731', 'nova-2-2026-01-05'], native('m', 'nova-2'))).toBe('nova-2-20260731');
  });

  test("a harness-only model goes by its harness's id", () => {
    expect(matched(['nova-2'], '[models.m]\nharness = "opencode"\nid = "openrouter/nova-2"')).toBe('nova-2');
  });

  test("the display name counts under the gateway's pricing providers only", async () => {
    const fake = new FakeCatalog(new FakeClock());
    fake.list('maker', undefined, { 'flash-1': { name: 'Nova 2.5' } });
    const catalog = await fake.models();
    const scoreAt = (gateway) =>
      scoreOf({ key: 'flash' }, { ...contextOf([row('nova-2-5', 'default', 50, 1)], { gateway }), catalog })?.score;
    expect([scoreAt(`${ACME}\npricing_provider = "maker"`), scoreAt(ACME)]).toEqual([50, undefined]);
  });
});

describe('a saved candidate', () => {
  const rows = [row('flash-1', 'max', 60, 3), row('flash-1', 'low', 30, 1), row('flash-1', 'high', 50, 2, true)];

  test("is scored at its level, or if bare at the model's default", () => {
    const scoreAt = (effort) => scoreOf({ key: 'flash', effort }, contextOf(rows))?.score;
    expect(['low', undefined, 'medium', 'default'].map(scoreAt)).toEqual([30, 50, undefined, undefined]);
  });

  test('is reported if bare, with its levels, its default and the fix', () => {
    expect(bareCandidates(contextOf(rows))).toEqual([
      {
        ...{ role: 'code', tier: 'simple', index: 0, candidate: { key: 'flash' } },
        ...{ levels: ['low', 'high', 'max'], default: 'high' },
        message: expect.stringMatching(/"flash".*low, high, max.*default is high.*Write "flash@high"/),
      },
    ]);
  });

  test('is reported though its model has one level, and defaults to the highest if the source names none', () => {
    const defaultOf = (listed) => bareCandidates(contextOf(listed)).map((bare) => bare.default);
    expect([defaultOf([rows[1]]), defaultOf(rows.slice(0, 2))]).toEqual([['low'], ['max']]);
  });
});
