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
      ...{ requestId: 'b', at: 2, alias: 'sonata-code-simple', times: 2 },
      steps: [
        { candidate: 'flash', outcome: 'rate-limit', status: 429, gateway: 'acme' },
        { candidate: 'mid', outcome: 'no-key' },
        { candidate: 'big@low', outcome: 'answered', gateway: 'acme' },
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

test('reasons tell failovers apart, unless only an id in them differs', () => {
  const reasons = { a: 'no tools (req_1f)', b: 'no tools (req_2c)', c: 'no images' };
  const calls = Object.keys(reasons).map((id, startedAt) =>
    ledgerRow({ id, requestId: id, startedAt, outcome: 'bad-request' }),
  );
  expect(failoversIn(calls, reasons).map(({ steps, times }) => [steps[0].reason, times])).toEqual([
    ['no images', 1],
    ['no tools (req_2c)', 2],
  ]);
});
