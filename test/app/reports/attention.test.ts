import { expect, test } from '@jest/globals';
import { alertView } from '../../../src/adapters/cli/views/alerts.js';
import { reportStatusLine } from '../../../src/app/reports/report-status-line.js';
import { statusLineText } from '../../../src/app/reports/status-line-text.js';
import { agentWorker } from '../../../src/domain/money/cap-guard.js';
import { FakeTeam, standingOf } from '../../fakes/team.js';
import { ledgerRow } from '../../support/ledger-rows.js';
import { PROJECT, studio, untilStopped } from '../dispatch/studio.js';

const [HOUR, USD] = [3_600_000, 1e9];

function machine(config = {}) {
  const setup = studio(config);
  const team = new FakeTeam();
  const line = async (session = undefined) =>
    statusLineText((await reportStatusLine({ ...setup.ports, team }, { directory: PROJECT, session })).right);
  return { ...setup, team, line };
}

function givenTool({ clock, capRecords, store }, agent, hoursAgo) {
  const at = clock.now() - hoursAgo * HOUR;
  store.attempts.push(ledgerRow({ session: 's', agent, model: agent, startedAt: at }));
  capRecords.setWorker({ id: agentWorker('s', agent), at, folders: [] });
}

test('an agent stays in its own status line for as long as its tool runs, and a killed one does not', async () => {
  const setup = machine();
  givenTool(setup, 'slow', 5);
  givenTool(setup, 'killed', 0.1);
  setup.sessions.hasStopped = async (_, agent) => agent === 'killed';
  expect(await setup.line('s')).toMatch(/^sonata slow ·/);
  expect(await setup.line('other')).toMatch(/^sonata idle/);
});

test('an agent that no hook watches is given an hour', async () => {
  const setup = machine();
  givenTool(setup, 'old', 1.1);
  givenTool(setup, 'recent', 0.9);
  expect(await setup.line('s')).toMatch(/^sonata recent ·/);
});

test('a run is active, then stalled, and nothing once its supervisor is gone', async () => {
  const { line, script, start, clock, supervisors } = machine();
  script('a', untilStopped);
  await start({ model: 'a', role: 'code' });
  expect(await line()).toMatch(/^sonata a ·/);
  await clock.advance(3500);
  expect(await line()).toMatch(/^sonata: 1 run stalled/);
  supervisors.alive.clear();
  expect(await line()).toMatch(/^sonata idle/);
});

test.each([
  [7.99, 'sonata idle'],
  [8, 'sonata: team cap at 80%, your team cap at 80% '],
  [9.999, 'sonata: team cap at 99%, your team cap at 99% '],
  [10, 'sonata: team cap reached, your team cap reached '],
])('with $%d of $10 spent, the line begins %j', async (usd, beginning) => {
  const { line, team } = machine();
  const meter = { spent: usd * USD, reserved: 0, cap: 10 * USD };
  team.standing = async () => ({
    _tag: 'Right',
    right: standingOf('me', { team: meter, members: [{ name: 'me', ...meter }] }),
  });
  expect((await line()).slice(0, beginning.length)).toBe(beginning);
});

test('`status` prints no command that answers a request which it does not show whole', () => {
  const run = { id: 'run1', model: 'a', project: '/p', approval: { number: 1, kind: 'edit', text: 'x\n'.repeat(50) } };
  const text = alertView({ kind: 'approval', run }, { paint: (_, words) => words });
  expect(text).toContain('sonata tail run1');
  expect(text).not.toContain('sonata approve');
});
