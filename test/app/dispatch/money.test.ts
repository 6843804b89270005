import { expect, test } from '@jest/globals';
import { confirmBudget } from '../../../src/app/budget/confirm.js';
import { call, CONFIG, finished, PROJECT, studio, untilStopped } from './studio.js';

const MILLION = 1_000_000;
const USD = 1e9;
const LISTED = { price: { input: 3, output: 3, longContext: [] } };

/** Calls that cost a dollar each on `a`, until it is stopped. */
const spending =
  ({ sleep }) =>
  async (host) => {
    host.emit({ type: 'message', text: 'Halfway.' });
    while (!host.signal.aborted) await sleep(100, host.emit(call(MILLION)));
    return { kind: 'cancelled' };
  };

test('each call is a row under its run', async () => {
  const { dispatch, script, store } = studio();
  script('a', (host) => [call(MILLION), call(2 * MILLION)].forEach(host.emit));
  expect((await dispatch()).report).toMatch(/via pi · \$3\.00$/);
  const row = {
    route: 'dispatch',
    agent: 'run1',
    task: 'run1',
    project: PROJECT,
    role: 'code',
    tier: 'simple',
    model: 'a',
  };
  expect(store.attempts).toMatchObject([USD, 2 * USD].map((priced) => ({ ...row, cost: { priced } })));
});

test.each([
  ['its own price first', 'a', 9, { priced: USD }],
  ["then the harness's cost", 'b', 9, { priced: 9 * USD }],
  ["then, where the harness says 0, the catalog's", 'b', 0, { priced: 3 * USD }],
])('a call is priced by %s', async (_, model, reported, cost) => {
  const { dispatch, script, store, catalog } = studio();
  catalog.list('p', undefined, { a: LISTED, b: LISTED });
  script(model, (host) => host.emit(call(MILLION, reported)));
  await dispatch({ model });
  expect(store.attempts).toMatchObject([{ cost }]);
});

test.each(['github-copilot/m', 'openai-codex/m', 'zai-coding-plan/m'])('%s is covered', async (id) => {
  const { dispatch, harness, store, catalog } = studio({ models: { m: { harness: 'pi', id } }, tiers: {} });
  for (const vendor of ['openai', 'zai']) catalog.list(vendor, undefined, { m: LISTED });
  catalog.list('zai-coding-plan', 'https://api.z.ai/api/coding/paas/v4', {});
  harness.scripts.set(id, (host) => host.emit(call(MILLION)));
  await dispatch({ model: 'm' });
  expect(store.attempts).toMatchObject([{ cost: { priced: 0, covered: 3 * USD } }]);
});

test.each(['daily_usd', 'task_usd'])('a run stops at %s, with its work so far and no next model', async (cap) => {
  const setup = studio({ budget: { [cap]: 2.5 } });
  setup.script('a', spending(setup));
  const { state, report } = await setup.dispatch();
  expect([state, setup.store.attempts.length, setup.harness.tasks.length]).toEqual(['FAILED', 3, 1]);
  expect(report).toMatch(new RegExp(String.raw`^\[stopped: \[budget] ${cap} = \$2.50[^]*Halfway\.`));
});

test('a run stops when others reach the cap, and then only a free model starts', async () => {
  const free = { harness: 'pi', id: 'p/free', price: { input: 0, output: 0 } };
  const setup = studio({ budget: { daily_usd: 1 }, models: { ...CONFIG.models, free }, run: {} });
  setup.script('a', spending(setup));
  setup.script('b', untilStopped);
  await setup.start({ model: 'b' });
  await setup.dispatch({ model: 'a' });
  expect((await setup.wait('run1')).report).toMatch(/^\[stopped: \[budget]/);
  for (const model of ['b', 'native']) expect((await setup.dispatch({ model })).message).toContain('is reached');
  expect((await setup.dispatch({ model: 'free' })).state).toBe('DONE');
});

test('a report that is paid for is delivered, though its call reached the cap', async () => {
  const { dispatch, script } = studio({ budget: { daily_usd: 1 } });
  script('a', (host) => (host.emit(call(2 * MILLION)), finished('All done.')));
  expect((await dispatch()).state).toBe('DONE');
});

test('a model cannot lift its cap by editing the config', async () => {
  const setup = studio({ budget: { daily_usd: 2 } });
  setup.script('a', (host) => (setup.configFiles.setMachine(CONFIG), spending(setup)(host)));
  await setup.dispatch();
  expect(setup.store.attempts).toHaveLength(2);
});

test("a run's edit binds the next run too, until the user confirms it", async () => {
  const setup = studio({ budget: { daily_usd: 1 } });
  setup.script('a', (host) => {
    host.emit(call(MILLION));
    setup.configFiles.setMachine(CONFIG);
    return finished('Raised it.');
  });
  await setup.dispatch();
  expect((await setup.dispatch()).message).toContain('sonata budget confirm');
  await confirmBudget(setup.ports, PROJECT, {});
  expect((await setup.dispatch()).state).toBe('DONE');
});

test('a person raises the cap that has stopped a run, and notices nothing', async () => {
  const setup = studio({ budget: { daily_usd: 1 } });
  setup.script('a', spending(setup));
  await setup.dispatch();
  setup.configFiles.setMachine({ ...CONFIG, budget: { daily_usd: 3 } });
  await setup.dispatch();
  expect(setup.store.attempts).toHaveLength(3);
});

test('a cap that falls binds a run that is under way', async () => {
  const setup = studio({ budget: { daily_usd: 50 } });
  const lowered = { ...CONFIG, budget: { daily_usd: 2 } };
  setup.script('a', (host) => (setup.configFiles.setMachine(lowered), spending(setup)(host)));
  await setup.dispatch();
  expect(setup.store.attempts).toHaveLength(2);
});

test("a run that a run starts under another config stays under the first one's cap", async () => {
  const setup = studio();
  setup.configFiles.setProject(PROJECT, { ...CONFIG, budget: { daily_usd: 2 } });
  setup.configFiles.setProject(`${PROJECT}/sub`, CONFIG);
  setup.script('a', spending(setup));
  setup.script('b', untilStopped);
  const { id } = await setup.start({ model: 'b' });
  await setup.clock.advance(500);
  await setup.dispatch({ tier: 'review-simple', directory: `${PROJECT}/sub`, env: { SONATA_RUN: id } });
  expect(setup.store.attempts).toHaveLength(2);
});

test("a project's price counts against the machine's cap, which has none for the model", async () => {
  const setup = studio({ budget: { daily_usd: 2 } });
  setup.configFiles.setProject(PROJECT, { models: { x: { ...CONFIG.models.a, id: 'p/b' } } });
  setup.script('b', spending(setup));
  await setup.dispatch({ model: 'x' });
  expect(setup.store.attempts).toHaveLength(2);
});

test("an untrusted project cannot call a harness's provider a plan to get past the machine's cap", async () => {
  const setup = studio({ budget: { daily_usd: 2 } });
  const plan = { gateways: { p: { base_url: 'https://api.z.ai/api/coding/paas/v4' } } };
  setup.configFiles.setProject(PROJECT, { native: plan, models: { x: { harness: 'pi', id: 'p/a' } } });
  setup.script('a', spending(setup));
  expect((await setup.dispatch({ model: 'x' })).state).toBe('FAILED');
  expect(setup.store.attempts).toHaveLength(2);
});

test('a ledger that cannot be written stops a run, and lets none start', async () => {
  const setup = studio();
  setup.script('a', (host) => ((setup.store.fault = 'disk full'), spending(setup)(host)));
  expect((await setup.dispatch()).report).toMatch(/^\[stopped: its spend cannot be recorded\. disk full/);
  expect((await setup.dispatch()).message).toContain('disk full');
});

test('unobserved usage is said in the report, and refused under a cap', async () => {
  const [open, capped] = [studio(), studio({ budget: { task_usd: 5 } })];
  open.harness.usage = capped.harness.usage = 'unobserved';
  expect((await open.dispatch()).report).toContain('[usage unobserved');
  expect((await capped.dispatch()).message).toContain('unobserved');
});

test('a claude run reports the level that the router sent and its cost, by its own rows alone', async () => {
  const { dispatch, claude, store, clock } = studio();
  const answered = (agent, sentLevel) => {
    const end = { outcome: 'answered', sentLevel, ...call(1), cost: { priced: USD, covered: 0, unpricedTokens: 0 } };
    const start = { id: crypto.randomUUID(), startedAt: clock.now(), agent, model: 'native' };
    return store.settle(start, [], () => ({ end, charges: {} }));
  };
  const reports = [];
  for (const sent of ['high', undefined, 'max']) {
    claude.scripts.set('native', async (_, { env }) => {
      await answered(env.SONATA_RUN, sent);
      await answered('another', 'low');
    });
    reports.push((await dispatch({ model: 'native@max', role: 'review' })).report);
  }
  expect(reports.map((report) => report.split('\n')[0])).toEqual([
    '[effort max not honoured: claude ran at high]',
    '[effort max not honoured: claude has no such control for this model]',
    'From native.',
  ]);
  expect(reports[2]).toMatch(/via claude · \$1\.00$/);
});

test.each([
  [undefined, ['covered', 'priced']],
  [true, ['covered', 'covered']],
  [false, ['priced', 'priced']],
])("when codex says %s of a subscription, that beats the model's gateway", async (answer, kinds) => {
  const native = { gateways: { chatgpt: { auth: 'codex-oauth' } } };
  const models = { plan: { harness: 'codex', gateway: 'chatgpt', id: 'm' }, key: { harness: 'codex', id: 'm' } };
  const { dispatch, harness, store, catalog } = studio({ native, models, tiers: {} });
  catalog.list('openai', undefined, { m: LISTED });
  harness.isOnSubscription = async () => answer;
  harness.scripts.set('m', (host) => host.emit(call(MILLION)));
  for (const model of ['plan', 'key']) await dispatch({ model });
  expect(store.attempts).toMatchObject(kinds.map((kind) => ({ cost: { priced: 0, covered: 0, [kind]: 3 * USD } })));
});

const CALLING = { type: 'calling', calls: 1 };

test('a call that a stop cuts off is estimated from the one before, and from what it wrote', async () => {
  const { dispatch, script, store } = studio({ run: { run_timeout_seconds: 1 } });
  script('a', (host) => {
    [CALLING, call(1000), CALLING, { type: 'message', text: 'x'.repeat(35) }].forEach(host.emit);
    return untilStopped(host);
  });
  expect((await dispatch({ model: 'a' })).report).toContain('timed out');
  expect(store.attempts).toMatchObject([
    { outcome: 'answered', isEstimated: false },
    { outcome: 'abandoned', isEstimated: true, usage: { input: 1000, output: 10 }, cost: { priced: 1_020_000 } },
  ]);
});

test('a call that is announced only after the stop is not estimated', async () => {
  const { dispatch, script, store } = studio({ run: { run_timeout_seconds: 1 } });
  script('a', (host) => {
    [CALLING, call(1000)].forEach(host.emit);
    return untilStopped(host).finally(() => host.emit(CALLING));
  });
  expect((await dispatch({ model: 'a' })).report).toContain('timed out');
  expect(store.attempts).toMatchObject([{ isEstimated: false }]);
});
