import { expect, test } from '@jest/globals';
import { failoversIn } from '../../../src/app/reports/failovers.js';
import { ledgerRow } from '../../support/ledger-rows.js';

test('requests that went the same way are one failover, with each cause', () => {
  const request = (requestId, startedAt) => [
    ledgerRow({ requestId, startedAt, outcome: 'rate-limit', status: 429 }),
    ledgerRow({
      requestId,
      startedAt,
      model: 'big',
      effort: 'low',
      status: 200,
      passedOver: [{ candidate: 'mid', kind: 'no-key' }],
    }),
  ];
  expect(failoversIn([...request('a', 1), ...request('b', 2)])).toEqual([
    {
      ...{ at: 2, alias: 'sonata-code-simple', times: 2 },
      steps: [
        { candidate: 'flash', outcome: 'rate-limit', status: 429 },
        { candidate: 'mid', outcome: 'no-key' },
        { candidate: 'big@low', outcome: 'answered' },
      ],
    },
  ]);
});

test.each([
  ['an answer', {}],
  ['a call in flight', { outcome: undefined }],
  ['a client that hung up', { outcome: 'abandoned' }],
  ['passing a cooling candidate', { passedOver: [{ candidate: 'x', kind: 'cut', isCooling: true }] }],
  ['passing a harness', { passedOver: [{ candidate: 'x', kind: 'harness-only' }] }],
])('%s is no failover', (_, row) => expect(failoversIn([ledgerRow(row)])).toEqual([]));
