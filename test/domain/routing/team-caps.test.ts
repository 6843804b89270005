import { describe, expect, test } from '@jest/globals';
import { isWorthRetrying, NO_USAGE, statusOf } from '@sonata/domain';
import { says } from '@sonata/domain/testing';
import { left } from 'fp-ts/lib/Either.js';
import { confirmBudget } from '../../../src/app/budget/confirm.js';
import { MEMBER_ACCOUNT, TEAM_ACCOUNT } from '../../../src/domain/money/team-accounts.js';
import { sleep } from '../../../src/ports/clock.js';
import { configOf, fakeRouter } from './fake-router.js';

const USD = 1e9;
// A request reserves one dollar.
const DOLLAR = { price: { input: 0, output: 1000 } };
const FREE = { price: { input: 0, output: 0 } };
const PLAN = { ...DOLLAR, gatewayKeys: { billing: 'subscription' } };
const INCLUDED = { ...DOLLAR, gatewayKeys: { included_usd: 10 } };
const reply = (output = 1000) => says('ok', { usage: { ...NO_USAGE, input: 1, output } });

function team(caps, models = { first: DOLLAR }) {
  const world = fakeRouter(models);
  world.store.team = { member: 'ana', ...caps };
  for (const name of Object.keys(models)) world.gateways.script(name, reply());
  const spent = async () => {
    const accounts = [TEAM_ACCOUNT, MEMBER_ACCOUNT];
    return accounts.map((await world.store.balances(accounts)).right).map((balance) => balance.spent / USD);
  };
  return { ...world, spent };
}

test('the meters run without a cap, so that one set later counts the morning', async () => {
  const { ask, store, spent } = team({});
  await ask();
  expect(await spent()).toEqual([1, 1]);
  store.team = { member: 'ana', teamCap: USD };
  expect((await ask()).refusal.kind).toBe('cap');
});

test("a new process's first call learns of a cap that was set since the last one", async () => {
  const { ask, store } = team({});
  await ask();
  store.followTeam = () => Promise.resolve().then(() => void (store.team = { member: 'ana', teamCap: USD }));
  expect((await ask()).refusal.kind).toBe('cap');
});

test.each([
  [{ teamCap: USD }, /team's daily cap of \$1\.00 is reached, with \$1\.00 spent today\..*`sonata team cap`/],
  [{ teamCap: 9 * USD, memberCap: USD }, /cap of \$1\.00 for ana is reached.*`sonata team cap --member ana`/],
])("a refusal names the cap and who can change it, and counts no hours by the machine's clock", async (caps, words) => {
  const { ask } = team(caps);
  await ask();
  const { message } = (await ask()).refusal;
  expect(message).toMatch(words);
  expect(message).not.toMatch(/\d h \d/);
});

test.each([
  ['cannot lower', FREE, 1],
  ['cannot cover', PLAN, 1],
  ['can raise', { price: { input: 0, output: 3000 } }, 3],
])("an untrusted project's terms %s what the team is charged", async (_, first, usd) => {
  const { ask, configFiles, spent } = team({});
  configFiles.setProject('/work', configOf({ first }));
  await ask({}, { directory: '/work' });
  expect(await spent()).toEqual([usd, usd]);
});

test("a price that falls while an agent works does not get round the team's cap", async () => {
  const { ask, configFiles, gateways, ports } = team({ teamCap: 2 * USD });
  gateways.script('first', [{ type: 'tool_use', id: 'c', name: 'Bash', input: {} }, ...reply()]);
  const turn = async () => (await ask({}, { agent: 'a', directory: '/work' })).kind;
  await turn();
  configFiles.setMachine(configOf({ first: FREE }));
  expect([await turn(), await turn()]).toEqual(['answered', 'refused']);
  await confirmBudget(ports, '/work', {});
  expect(await turn()).toBe('answered');
});

test('calls keep their order, and do not spin, when a hopeful draft comes a round trip before the answer', async () => {
  const { ask, gateways, clock, store } = team({ teamCap: 0.9 * USD });
  const reserve = store.reserve.bind(store);
  let trips = 0;
  store.reserve = async (start, accounts, decide) => {
    const draft = decide(() => ({ spent: 0, reserved: 0 }));
    if (draft._tag === 'Right') {
      trips++;
      await sleep(clock, 20);
    }
    return reserve(start, accounts, draft._tag === 'Right' ? decide : () => draft);
  };
  gateways.script('first', [400, ...reply(1)]);
  void ask({}, { agent: 'busy' }).then(() => ask({}, { agent: 'busy' }));
  for (const agent of ['b', 'c', 'd']) {
    await clock.advance(5);
    void ask({}, { agent });
  }
  await clock.advance(3000);
  expect(store.attempts.map(({ agent }) => agent)).toEqual(['busy', 'b', 'c', 'd', 'busy']);
  expect(trips).toBeLessThanOrEqual(12);
});

describe('with a cap and no database', () => {
  const DOWN = "The team's database refused the connection.";
  function down(models = undefined) {
    const world = team({ teamCap: 9 * USD }, models);
    world.store.teamOutage = DOWN;
    return world;
  }

  test.each([{}, { stream: true }, { model: 'first' }, { model: 'first', stream: true }])(
    'a metered request %j is told why, is retried, and cools nobody',
    async (fields) => {
      const { ask, store, called } = down({ first: DOLLAR, second: DOLLAR });
      const { refusal } = await ask(fields);
      expect([statusOf(refusal), isWorthRetrying(refusal), called()]).toEqual([529, true, []]);
      expect(refusal.message).toContain(`until the team's cap can be checked. ${DOWN}`);
      store.teamOutage = undefined;
      await ask(fields);
      expect(called()).toEqual(['first']);
    },
  );

  test.each([
    ['covered', PLAN],
    ['free', FREE],
    ['included', INCLUDED],
  ])('a %s candidate serves, and only the first metered one waits for the database', async (_, third) => {
    const { ask, store, called } = down({ first: DOLLAR, second: DOLLAR, third });
    const reserve = store.reserve.bind(store);
    const answers = [];
    store.reserve = async (...args) => (answers.push(await reserve(...args)), answers.at(-1));
    await ask();
    expect(called()).toEqual(['third']);
    expect(answers.filter(({ _tag }) => _tag === 'Left')).toEqual([left({ kind: 'busy', message: DOWN })]);
  });

  test('work goes on once there is no cap', async () => {
    const { ask, store } = down();
    store.team = { member: 'ana' };
    expect((await ask()).kind).toBe('answered');
  });
});
