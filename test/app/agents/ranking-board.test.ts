import { expect, test } from '@jest/globals';
import { boardFor } from '../../../src/app/agents/ranking-board.js';

const models = new Map(['flash', 'big', 'local'].map((key) => [key, { key, native: { gateway: 'acme', id: key } }]));
const config = { models, gateways: new Map(), avoidGateways: [], gatewayOrder: [] };
const scores = {
  credit: 'Scores: invented',
  rows: [
    { model: 'flash', effort: 'default', score: 40, costPerTaskUsd: 0.1 },
    { model: 'big', effort: 'low', score: 50, costPerTaskUsd: 1 },
    { model: 'big', effort: 'high', score: 70, costPerTaskUsd: 5, isDefault: true },
  ],
};
const board = (request) => boardFor({ config, scores, role: 'code', tier: 'simple', ...request });
const rowOf = ({ rows }, name) => rows.find(({ candidate }) => candidate === name);

test('a new list starts from the proposal, and what the proposal leaves out is still on offer', () => {
  const shown = board({});
  expect([shown.order, shown.credit]).toEqual([['flash', 'big@low', 'local'], 'Scores: invented']);
  expect(rowOf(shown, 'big@high')).toMatchObject({ score: 70, costPerTaskUsd: 5, why: expect.stringMatching(/costs/) });
});

test('a saved list keeps its order, and each of its candidates has a row', () => {
  const shown = board({ saved: [{ key: 'big', effort: 'max' }, { key: 'flash' }] });
  expect([shown.order, shown.proposal[0]]).toEqual([['big@max', 'flash'], 'flash']);
  expect(rowOf(shown, 'big@max')).toMatchObject({ score: undefined });
});

test('one slot is not offered under two spellings', () => {
  const shown = board({ saved: [{ key: 'local', effort: 'default' }] });
  expect([rowOf(shown, 'local'), shown.proposal.at(-1)]).toEqual([undefined, 'local@default']);
});

test('a bare candidate that the scores refuse says what to put in its place', () => {
  expect(rowOf(board({ saved: [{ key: 'big' }] }), 'big').why).toMatch(/needs an effort level.*big@high/);
});

test('with no scores there is no credit', () => {
  expect(board({ scores: undefined })).toMatchObject({ credit: undefined, order: ['big', 'flash', 'local'] });
});
