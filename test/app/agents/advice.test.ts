import { expect, test } from '@jest/globals';
import { FakePorts } from '@sonata/domain/testing';
import fc from 'fast-check';
import { listAgents } from '../../../src/app/agents/list-agents.js';
import { FakeOutcomes, outcomeOf } from '../../fakes/outcomes.js';
import { ledgerRow } from '../../support/ledger-rows.js';

const GATEWAYS = {
  acme: { base_url: 'http://127.0.0.1:9/v1' },
  shunned: { base_url: 'http://127.0.0.1:8/v1' },
  openrouter: { base_url: 'https://openrouter.ai/api/v1' },
  stranger: { base_url: 'https://models.example/v1' },
};
const UNSERVED = {
  keyless: { gateway: 'openrouter' },
  untrusted: { gateway: 'stranger' },
  small: { gateway: 'acme', context_window: 8000 },
  avoided: { gateway: 'shunned' },
  cli: { harness: 'codex' },
};
const SERVED = ['weak', 'fair', 'good'];
const MODELS = { ...Object.fromEntries(SERVED.map((key) => [key, { gateway: 'acme' }])), ...UNSERVED };
const SCORES = Object.keys(MODELS).map((model, place) => ({
  ...{ model, effort: 'default' },
  ...{ score: 30 + 8 * place, costPerTaskUsd: 1 + place / 10 },
}));

async function complexOf(complex, { scores = [], passed = {}, rows = [] }) {
  const ports = Object.assign(new FakePorts(), { outcomes: new FakeOutcomes() });
  ports.configFiles.setProject('/project', {
    avoid_gateways: ['shunned'],
    native: { gateways: GATEWAYS },
    models: Object.fromEntries(Object.entries(MODELS).map(([id, model]) => [id, { id, ...model }])),
    tiers: { code: { simple: ['weak'], complex } },
  });
  if (scores.length > 0) ports.catalog.score(scores);
  const at = ports.clock.now();
  for (const [modelId, passes] of Object.entries(passed))
    for (let task = 0; task < 20; task++) {
      const gateway = MODELS[modelId].gateway ?? 'codex';
      await ports.outcomes.record(outcomeOf({ at, gateway, modelId, tier: 'complex', hasPassed: task < passes }));
    }
  ports.store.attempts.push(...rows.map((row) => ledgerRow({ startedAt: at, ...row })));
  return (await listAgents(ports, '/project')).right[1];
}

test.each(Object.keys(UNSERVED))('advice never names a model that is %s, however good', async (key) => {
  for (const evidence of [{ scores: SCORES }, { passed: { weak: 1, good: 12, [key]: 20 } }]) {
    const { advice, contradictions } = await complexOf(['weak', key, 'good'], evidence);
    expect(advice).toMatchObject({ order: ['good', 'weak'], command: expect.stringMatching(/--order good,weak$/) });
    expect(JSON.stringify(contradictions ?? [])).not.toContain(key);
  }
});

test('advice looks past first place', async () =>
  expect((await complexOf(['good', 'weak', 'fair'], { scores: SCORES })).advice).toMatchObject({
    basis: 'benchmark',
    order: ['good', 'fair', 'weak'],
  }));

const calls = (model, failed) =>
  Array.from({ length: 30 }, (_, call) => ({ model, outcome: call < failed ? 'cut' : 'answered' }));

test('following any advice ends it, also where the benchmark and the ledger disagree', () =>
  fc.assert(
    fc.asyncProperty(
      fc.shuffledSubarray(SERVED, { minLength: 3 }),
      fc.dictionary(fc.constantFrom(...SERVED), fc.nat(20)),
      fc.array(fc.constantFrom(0, 15, 29), { minLength: 3, maxLength: 3 }),
      async (saved, passed, failed) => {
        const evidence = { scores: SCORES, passed, rows: SERVED.flatMap((key, place) => calls(key, failed[place])) };
        const after = await complexOf((await complexOf(saved, evidence)).advice?.order ?? saved, evidence);
        expect([after.advice, after.contradictions]).toEqual([undefined, undefined]);
      },
    ),
    { numRuns: 60 },
  ));
