import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { delay, http, HttpResponse } from 'msw';
import { setupServer } from 'msw/node';
import { createClassifier } from '../../../src/adapters/classifier/jev.js';
import { NodeHttp } from '../../../src/adapters/http/node-http.js';
import { systemClock } from '../../../src/adapters/system/clock.js';
import { sandbox } from '../../support/use-sandbox.js';

const TYPESAFE = { baseUrl: 'https://api.typesafe.ai', key: 'key' };
const QUESTION = { model: 'jev-latest', role: 'code', task: 'Rename a.', tiers: ['simple', 'complex'] };

const server = setupServer(
  http.post('https://api.typesafe.ai/v1/systemone', async ({ request }) => {
    const { model, state, questions } = await request.json();
    if (request.headers.get('authorization') !== 'Bearer key') return new HttpResponse(null, { status: 401 });
    if (!model || !state.task || questions.tier.type !== 'choice') return new HttpResponse(null, { status: 422 });
    const tier = { type: 'choice', choice: Object.keys(questions.tier.criteria).join(), confidence: 0.8 };
    return HttpResponse.json({ model, answers: { tier }, usage: { input_tokens: 50, output_tokens: 1, cost: 0.001 } });
  }),
  http.get('https://api.typesafe.ai/v1/models', () => HttpResponse.json({ models: [{ name: 'jev-1.13.0' }] })),
  http.get('https://openrouter.ai/api/v1/models', ({ request }) => {
    const row = (id, modality, prompt) => ({
      id,
      architecture: { output_modalities: [modality] },
      pricing: { prompt },
    });
    const decisions = request.url.endsWith('?output_modalities=decisions')
      ? [row('a', 'decisions', '0.001'), row('b', 'decisions', '-1')]
      : [];
    return HttpResponse.json({ data: [row('chat', 'text', '0'), ...decisions] });
  }),
  http.get('https://jev.example/v1/models', () => new HttpResponse(null, { status: 404 })),
  http.post('https://jev.example/v1/systemone', () => delay('infinite')),
);
beforeAll(() => server.listen({ onUnhandledRequest: 'error' }));
afterAll(() => server.close());

const classifier = (box = sandbox()) => createClassifier(box, { http: new NodeHttp('0'), clock: systemClock });

test('a question offers only the given tiers, and its answer has the usage and cost', async () => {
  const answer = await classifier().ask({ ...TYPESAFE, baseUrl: `${TYPESAFE.baseUrl}/v1` }, QUESTION, 30_000);
  expect(answer.right).toEqual({
    choice: 'simple,complex',
    confidence: 0.8,
    inputTokens: 50,
    outputTokens: 1,
    reportedUsd: 0.001,
  });
});

test('a refusal and a silence are told apart', async () => {
  expect((await classifier().ask(TYPESAFE, { ...QUESTION, model: undefined }, 30_000)).left).toEqual({
    kind: 'refused',
    status: 422,
  });
  expect((await classifier().ask({ baseUrl: 'https://jev.example' }, QUESTION, 50)).left).toEqual({ kind: 'timeout' });
});

test.each([
  ['https://api.typesafe.ai', [{ id: 'jev-1.13.0' }]],
  ['https://openrouter.ai/api', [{ id: 'a', price: 0.001 }, { id: 'b' }]],
  ['https://jev.example', []],
])('%s lists its decision models', async (baseUrl, models) => {
  expect((await classifier().models({ baseUrl }, 30_000)).right).toEqual(models);
});

test('JevBench is cached as the mean of its two axes, and a bad reply keeps the old cache', async () => {
  const box = sandbox();
  const serves = (body) =>
    server.use(http.get('https://benchmarkheaven.com/api/jevbench/latest', () => HttpResponse.json(body)));
  serves({
    revision: 'v1',
    systems: [
      { key: 'invented', source_url: 'https://code.example/a/b', axes: { intelligence: 60, calibration: 90 } },
      { key: 'too-slow', capability: { eligible: false }, axes: { intelligence: 99, calibration: 99 } },
      { key: 'odd' },
    ],
  });
  await classifier(box).updateScores();
  serves({ revision: 'v2', systems: [] });
  expect((await classifier(box).updateScores()).left.message).toContain('not JevBench');
  expect(await classifier(box).scores()).toMatchObject({
    revision: 'v1',
    systems: [{ key: 'invented', repo: 'https://code.example/a/b', capability: 75 }],
  });
});
