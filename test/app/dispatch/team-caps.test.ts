import { expect, test } from '@jest/globals';
import { call, CONFIG, studio, untilStopped } from './studio.js';

const USD = 1e9;
const DOLLAR = call(1_000_000);
const DOWN = "The team's database refused the connection.";
const DONE = { kind: 'finished', report: 'Done.' };

function team(config = {}) {
  const setup = studio({ run: {}, ...config });
  setup.store.team = { member: 'ana', teamCap: 2 * USD };
  return setup;
}

test("a run stops when others reach the team's cap, and no other starts", async () => {
  const { script, start, dispatch, wait } = team();
  script('a', (host) => [DOLLAR, DOLLAR].forEach(host.emit));
  script('b', untilStopped);
  await start({ model: 'b' });
  await dispatch({ model: 'a' });
  expect((await wait('run1')).report).toMatch(/^\[stopped: the team's daily cap of \$2\.00 is reached/);
  expect((await start({ model: 'a' })).message).toMatch(/Nothing was started.*`sonata team cap`/);
});

test("a harness whose usage is unobserved does not start under a team's cap, however new", async () => {
  const { harness, start, store } = team();
  store.team = { member: 'ana' };
  store.followTeam = async () => void (store.team = { member: 'ana', teamCap: USD });
  harness.usage = 'unobserved';
  expect((await start({ model: 'a' })).message).toMatch(/the cap in the team's database could not hold/);
});

test('without the database no metered run starts, and one within an allowance does', async () => {
  const native = { gateways: { ...CONFIG.native.gateways, q: { base_url: 'https://q.example/v1', included_usd: 10 } } };
  const models = { ...CONFIG.models, included: { ...CONFIG.models.a, id: 'q/m' } };
  const { store, harness, start, dispatch } = team({ native, models });
  harness.scripts.set('q/m', (host) => (host.emit(DOLLAR), DONE));
  store.teamOutage = DOWN;
  expect((await start({ model: 'a' })).message).toContain(`the team's cap can be checked. ${DOWN}`);
  expect((await dispatch({ model: 'included' })).state).toBe('DONE');
});

test('a run outlasts brief outages, and its calls meanwhile are recorded', async () => {
  const { store, script, sleep, dispatch } = team();
  let isStopped;
  script('a', async (host) => {
    for (const outage of [DOWN, undefined, DOWN]) {
      store.teamOutage = outage;
      host.emit(call(1000));
      await sleep(20_000);
    }
    isStopped = host.signal.aborted;
    return DONE;
  });
  expect([(await dispatch({ model: 'a' })).state, isStopped, store.attempts.length]).toEqual(['DONE', false, 3]);
});

test("a run's next model waits out a brief outage", async () => {
  const { store, script, clock, dispatch } = team();
  script('a', () => {
    store.teamOutage = DOWN;
    clock.after(5000, () => (store.teamOutage = undefined));
    return { kind: 'failed', message: 'no route' };
  });
  script('b', () => DONE);
  expect((await dispatch()).state).toBe('DONE');
});

test('a run is stopped by an outage that lasts', async () => {
  const { store, script, dispatch } = team();
  script('a', (host) => ((store.teamOutage = DOWN), untilStopped(host)));
  expect((await dispatch({ model: 'a' })).report).toContain(`the team's cap can be checked. ${DOWN}`);
});
