import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { EFFORTS, formatCandidate } from '../../../src/domain/config/effort.js';
import { TIERS } from '../../../src/domain/config/tiers.js';
import { rankEntries } from '../../../src/domain/ranking/rank-entries.js';
import { runs } from '../../support/runs.js';

function entry(name, score, costPerTaskUsd, gateway) {
  const [key, effort] = name.split('@');
  return { candidate: { key, ...(effort && { effort }) }, score, costPerTaskUsd, gateway };
}
const names = (list) => list.map(({ candidate }) => formatCandidate(candidate));
const reasons = (list) => list.map(({ candidate, why }) => `${formatCandidate(candidate)}: ${why}`);

// The frontier gains 30, 10 and 1 points for each tenfold cost.
const FIELD = [
  entry('tiny', 20, 0.01, 'a'),
  entry('mid', 50, 0.1, 'b'),
  entry('big', 60, 1, 'a'),
  entry('huge', 61, 10, 'a'),
  entry('beaten', 40, 0.5, 'a'),
];

describe('the frontier', () => {
  test('holds what nothing beats on both axes, with a knee and a wasteful tail', () => {
    const { frontier, knee } = rankEntries([...FIELD, entry('free', 99, 0), entry('twin', 50, 0.1)]);
    expect(names(frontier)).toEqual(['tiny', 'mid', 'big', 'huge']);
    expect(knee.candidate.key).toBe('mid');
    expect(names(frontier.filter(({ isWasteful }) => isWasteful))).toEqual(['huge']);
  });

  test('has no knee and no tail with two points', () => {
    const { frontier, knee } = rankEntries([entry('cheap', 50, 0.01), entry('dear', 50.1, 100)]);
    expect([knee, frontier.map(({ isWasteful }) => isWasteful)]).toEqual([undefined, [false, false]]);
  });

  test('keeps a poor step that a good one follows', () => {
    const steps = [10, 40, 41, 70].map((score, place) => entry(`m${place}`, score, 10 ** place));
    expect(rankEntries(steps).frontier.filter(({ isWasteful }) => isWasteful)).toEqual([]);
  });
});

describe('the tiers', () => {
  test('simple is by value, up to twelve times the cost of the best', () => {
    expect(reasons(rankEntries(FIELD).simple)).toEqual([
      'tiny: best value: 2,000 points per $',
      'mid: by value: 500 points per $',
    ]);
    const edge = [entry('best', 50, 0.3), entry('over', 60, 3.61), entry('at', 40, 3.6)];
    expect(names(rankEntries(edge).simple)).toEqual(['best', 'at']);
  });

  test('normal is the knee, then by value, then the wasteful', () => {
    const { normal } = rankEntries(FIELD);
    expect(names(normal)).toEqual(['mid', 'tiny', 'beaten', 'big', 'huge']);
    expect([normal[0].why, normal[4].why]).toEqual([
      'best balance of score and cost',
      'costs far more for little gain',
    ]);
  });

  test('complex is by score, and by cost among scores within a band', () => {
    expect(reasons(rankEntries([...FIELD, entry('near', 59, 0.9)]).complex)).toEqual([
      'near: cheapest of the top scores',
      'big: like the one above, but dearer',
      'huge: costs far more for little gain',
      'mid: next highest score',
      'beaten: next highest score',
      'tiny: next highest score',
    ]);
  });

  test('complex puts the knee before a cheaper model of its band', () => {
    const field = [entry('low', 10, 0.01), entry('under', 49.6, 0.099), entry('knee', 52, 0.1), entry('top', 85, 10)];
    expect(names(rankEntries(field).complex)).toEqual(['top', 'knee', 'under', 'low']);
  });

  test('at one cost and nearly one score, the higher effort is the better value', () => {
    expect(names(rankEntries([entry('m@low', 50.4, 1), entry('m@high', 49.6, 1)]).simple)).toEqual(['m@high', 'm@low']);
  });

  test('such a tie stays together, though a third value lies between the two', () => {
    const field = [entry('m@low', 50.4, 1), entry('m@high', 49.6, 1), entry('other', 100, 2)];
    expect(names(rankEntries(field).simple)).toEqual(['m@high', 'm@low', 'other']);
  });

  test('unscored models follow the scored ones in every tier, marked', () => {
    const ranking = rankEntries([entry('new'), entry('costless', 90), ...FIELD]);
    for (const tier of TIERS)
      expect(ranking[tier].slice(-2)).toEqual([
        { candidate: { key: 'costless' }, why: 'unscored: no cost per task is known' },
        { candidate: { key: 'new' }, why: 'unscored' },
      ]);
  });
});

describe('gateways', () => {
  test('an avoided one comes last, even after the unscored, and its knee does not lead', () => {
    const { normal } = rankEntries([...FIELD, entry('new')], { avoidGateways: ['b'] });
    expect(names(normal)).toEqual(['tiny', 'beaten', 'big', 'huge', 'new', 'mid']);
    expect(normal.at(-1).why).toContain('avoid_gateways');
  });

  test("an avoided one does not set simple's cost limit", () => {
    const field = [entry('cheap', 20, 0.01, 'b'), entry('fair', 50, 1, 'a')];
    expect(names(rankEntries(field, { avoidGateways: ['b'] }).simple)).toEqual(['fair', 'cheap']);
  });

  test('the same model elsewhere takes the knee from an avoided one, and shares a wasteful mark', () => {
    const twins = [entry('mid2', 50, 0.1, 'c'), entry('huge2', 61, 10, 'c')];
    const { normal, complex } = rankEntries([...FIELD, ...twins], { avoidGateways: ['b'] });
    expect([names(normal)[0], ...names(normal).slice(-3)]).toEqual(['mid2', 'huge', 'huge2', 'mid']);
    expect(names(complex).slice(0, 3)).toEqual(['big', 'huge', 'huge2']);
  });

  test('their order breaks ties only, and one left out is neither first nor last for it', () => {
    const field = [entry('x', 50, 1, 'a'), entry('y', 50, 1, 'c'), entry('z', 50, 1, 'b'), entry('best', 60, 1, 'a')];
    expect(names(rankEntries(field, { gatewayOrder: ['b', 'a'] }).normal)).toEqual(['best', 'z', 'y', 'x']);
    expect(names(rankEntries(field, { gatewayOrder: ['b'] }).normal)).toEqual(['best', 'x', 'y', 'z']);
  });
});

describe('for any list', () => {
  // Few distinct values, so that ties are common.
  const anyEntry = fc.record({
    candidate: fc.record({ key: fc.constantFrom(...'abcdef'), effort: fc.constantFrom(...EFFORTS) }),
    score: fc.option(fc.constantFrom(0, 20, 48.4, 49.4, 49.6, 50, 50.4, 51.6, 53, 70, 71), { nil: undefined }),
    costPerTaskUsd: fc.option(fc.constantFrom(0, 0.01, 0.4, 1, 1.001, 2, 30), { nil: undefined }),
    gateway: fc.constantFrom('p', 'q', 'r', undefined),
  });
  const entries = (size) => fc.uniqueArray(anyEntry, { ...size, selector: (one) => formatCandidate(one.candidate) });
  const preferences = fc.record({
    avoidGateways: fc.subarray(['p', 'q', 'r']),
    gatewayOrder: fc.shuffledSubarray(['p', 'q', 'r']),
  });

  test('the order of the input does not matter', () => {
    const shuffled = entries({}).chain((list) =>
      fc.tuple(fc.constant(list), fc.shuffledSubarray(list, { minLength: list.length })),
    );
    fc.assert(
      fc.property(shuffled, preferences, ([list, other], given) => {
        expect(rankEntries(other, given)).toEqual(rankEntries(list, given));
      }),
      { numRuns: runs(500) },
    );
  });

  test('the order is transitive: no three entries beat each other in a circle', () => {
    fc.assert(
      fc.property(entries({ minLength: 3, maxLength: 3 }), preferences, ([a, b, c], given) => {
        // Tied entries share the value of their best, which a ranking of two out of the three cannot show.
        const isTie = (one, other) =>
          one.costPerTaskUsd === other.costPerTaskUsd &&
          one.score !== other.score &&
          Math.round(one.score) === Math.round(other.score);
        fc.pre(!isTie(a, b) && !isTie(b, c) && !isTie(c, a));
        for (const tier of TIERS) {
          const beats = (one, other) => rankEntries([one, other], given)[tier][0].candidate === one.candidate;
          expect(new Set([beats(a, b), beats(b, c), beats(c, a)]).size).toBe(2);
        }
      }),
      { numRuns: runs(1000) },
    );
  });

  test('no tier is empty, only simple leaves any out, and each place has a short reason', () => {
    fc.assert(
      fc.property(entries({ minLength: 1 }), preferences, (list, given) => {
        const { simple, normal, complex } = rankEntries(list, given);
        expect(simple.length).toBeGreaterThan(0);
        for (const tier of [normal, complex]) expect(names(tier).sort()).toEqual(names(list).sort());
        for (const { why } of [...simple, ...normal, ...complex]) expect(why).toMatch(/^.{8,36}$/);
      }),
    );
  });
});
