import { expect, test } from '@jest/globals';
import { FakePorts } from '@sonata/domain/testing';
import { reportNow } from '../../../src/app/reports/report-now.js';
import { reportSpend } from '../../../src/app/reports/report-spend.js';
import { FakeTeam } from '../../fakes/team.js';
import { ledgerRow } from '../../support/ledger-rows.js';

const machine = (list = async () => []) => ({
  ...new FakePorts(),
  routerProcess: { find: async () => undefined, strangerOn: async () => undefined },
  runs: { list, unended: list },
  team: new FakeTeam(),
});

test('spend has every day of the period, and nothing from before it', async () => {
  const ports = machine();
  const daysAgo = (days, fields) => ledgerRow({ startedAt: ports.clock.now() - days * 86_400_000, ...fields });
  ports.store.attempts.push(daysAgo(7.001, { usd: 100 }), daysAgo(7, { usd: 1 }), daysAgo(0, { usd: 2, covered: 5 }));
  const { days, total } = (await reportSpend(ports, '/', '7d')).right;
  expect(days.map(({ pricedUsd }) => pricedUsd)).toEqual([1, 0, 0, 0, 0, 0, 0, 2]);
  expect(total).toMatchObject({ pricedUsd: 3, coveredUsd: 5 });
});

test("the day's totals count the sessions that are not listed", async () => {
  const ports = machine();
  for (let session = 0; session < 25; session++)
    ports.store.attempts.push(ledgerRow({ session: `s${session}`, startedAt: ports.clock.now() }));
  const { sessions, pastDay } = (await reportNow(ports, '/')).right;
  expect(sessions).toHaveLength(20);
  expect(pastDay).toEqual({ sessions: 25, agents: 25, calls: 25 });
});

test('what cannot be read is named once', async () => {
  const ports = machine(() => Promise.reject(new Error('permission denied')));
  ports.store.fault = 'The ledger is damaged.';
  expect((await reportNow(ports, '/')).right.problems).toEqual([
    'The ledger is damaged.',
    'Runs cannot be read: permission denied',
  ]);
});
