// What the rules may count on in any store. They are tested on the fake, so it has to behave as SQLite does.
import { describe, expect, test } from '@jest/globals';
import { left } from 'fp-ts/lib/Either.js';
import { DAY_MS } from '../../../src/domain/money/amounts.js';
import { balanceOf, costing, holding, ORPHANED, startOf } from './ledger.js';

export function storeContract(make) {
  /** A store with a call for each of `rows`, which costs 1. */
  async function storeOf(...rows) {
    const store = make();
    for (const row of rows) await store.settle(startOf(row), [], () => costing(1));
    return store;
  }

  test('counts a reservation until it is settled, and then only its cost', async () => {
    const [store, start] = [make(), startOf()];
    const standing = async () => [await balanceOf(store), (await store.inFlight()).right];
    await store.reserve(start, [], () => holding(10));
    expect(await standing()).toEqual([{ spent: 0, reserved: 10 }, [start]]);
    await store.settle(start, [], () => costing(3));
    expect(await standing()).toEqual([{ spent: 3, reserved: 0 }, []]);
  });

  test('gives back a refusal, and reserves nothing for it', async () => {
    const store = make();
    expect((await store.reserve(startOf(), ['day'], () => left('full'))).right).toBe('full');
    expect((await store.inFlight()).right).toEqual([]);
  });

  test.each([
    [['day'], 1],
    [['other'], 0],
    [[], 0],
  ])('shows the spend only of the accounts that are asked for: %j', async (accounts, spent) => {
    const store = await storeOf({});
    const seen = [(await store.balances(accounts)).right('day').spent];
    await store.reserve(startOf(), accounts, (balances) => left(seen.push(balances('day').spent)));
    await store.settle(startOf(), accounts, (balances) => (seen.push(balances('day').spent), costing(1)));
    expect([...new Set(seen)]).toEqual([spent]);
  });

  test('orders calls by their start, whenever they ended', async () => {
    const store = await storeOf({ startedAt: 2, session: 'b' }, { startedAt: 3 }, { startedAt: 1, session: 'a' });
    for (const startedAt of [5, 4]) await store.reserve(startOf({ startedAt }), [], () => holding(1));
    const times = ({ right }) => right.map(({ startedAt }) => startedAt);
    expect(times(await store.recent({}, 2))).toEqual([3, 2]);
    expect(times(await store.inFlight())).toEqual([4, 5]);
    expect((await store.latestSession({})).right).toBe('b');
  });

  test.each([
    [{ since: 2 }, 2],
    [{ project: '/a' }, 2],
    [{ project: '/a', session: 's' }, 1],
  ])('filters by %j', async (filter, calls) => {
    const store = await storeOf({ startedAt: 1, project: '/a', session: 's' }, { startedAt: 2, project: '/a' }, {});
    expect((await store.recent(filter, 9)).right).toHaveLength(calls);
    expect((await store.groups(filter, ['model'])).right).toMatchObject([{ sums: { priced: calls } }]);
  });

  test('sums all calls into one group when asked for no dimension, and no calls into none', async () => {
    const store = await storeOf({}, { startedAt: DAY_MS });
    expect((await store.groups({}, [])).right).toMatchObject([{ sums: { priced: 2 } }]);
    expect((await store.groups({ since: 2 * DAY_MS }, [])).right).toEqual([]);
  });

  test('keeps folded calls in the totals alone', async () => {
    const store = await storeOf({}, {}, { startedAt: DAY_MS });
    const totals = (await store.groups({}, ['day'])).right;
    expect((await store.fold(DAY_MS)).right.calls).toBe(2);
    expect((await store.recent({}, 9)).right).toHaveLength(1);
    expect((await store.groups({}, ['day'])).right).toEqual(totals);
  });

  test('knows the task of an agent and of its parent', async () => {
    const store = await storeOf({ agent: 'child', parentAgent: 'parent', task: 't' });
    const tasks = await Promise.all(['child', 'parent', 'other'].map((agent) => store.taskOf(agent)));
    expect(tasks.map(({ right }) => right)).toEqual(['t', 't', undefined]);
  });

  test("keeps a conversation's first decision, and lists the oldest first", async () => {
    const store = make();
    const first = { conversation: 'a', at: 2, role: 'code', tier: 'simple', inputTokens: 1, outputTokens: 1 };
    const older = { ...first, conversation: 'b', at: 1 };
    for (const decision of [first, older]) await store.recordDecision(decision);
    expect((await store.recordDecision({ ...first, tier: 'complex' })).right).toEqual(first);
    expect((await store.decisionOf('a')).right).toEqual(first);
    expect((await store.decisions({})).right).toEqual([older, first]);
  });

  describe('an attempt that is settled more than once', () => {
    const [guess, estimate, counted] = [costing(9, ORPHANED), costing(5, { isEstimated: true }), costing(3)];

    test.each([
      ['keeps its first count', [counted, costing(4)], 3],
      ['keeps a count against an estimate', [counted, estimate, guess], 3],
      ['keeps its first estimate', [estimate, costing(6, { isEstimated: true }), guess], 5],
      ['takes each surer figure', [guess, estimate, counted], 3],
    ])('%s', async (_, settlements, spent) => {
      const [store, start] = [make(), startOf()];
      for (const settlement of settlements) await store.settle(start, [], () => settlement);
      expect((await store.recent({}, 9)).right.map(({ cost }) => cost.priced)).toEqual([spent]);
      expect((await balanceOf(store)).spent).toBe(spent);
    });

    test('gets back the allowance that its estimate used', async () => {
      const [store, start] = [make(), startOf()];
      await store.settle(start, [], () => ({ ...guess, charges: { plan: 4, day: 5 } }));
      await store.settle(start, ['plan'], (balances) => ({
        ...counted,
        charges: { plan: 3 + balances('plan').spent },
      }));
      const balances = (await store.balances(['plan', 'day'])).right;
      expect([balances('plan').spent, balances('day').spent]).toEqual([3, 0]);
    });
  });

  test("keeps Claude's calls apart from all else, and their sums through a fold", async () => {
    const store = make();
    const { usage, cost } = costing(2).end;
    const call = (startedAt, fields = {}) => ({
      ...{ startedAt, kind: 'main', model: 'm', billing: 'priced', usage, cost, isEstimated: false, ...fields },
    });
    await store.recordClaudeCalls([call(10), call(20), call(DAY_MS + 10)]);
    await store.recordClaudeCalls([call(DAY_MS + 20), call(30, { project: '/p', session: 's', kind: 'safety' })]);
    const sums = async (filter) =>
      (await store.claudeGroups(filter)).right.map(({ kind, session, sums }) => [kind, session, sums.priced]).sort();
    const safety = ['safety', 's', 2];
    expect(await sums({ since: 15 })).toEqual([['main', undefined, 6], safety]);
    expect([await sums({ project: '/p' }), await sums({ session: 's', since: 15 })]).toEqual([[safety], [safety]]);
    expect((await store.fold(DAY_MS)).right.calls).toBe(3);
    expect(await sums({})).toEqual([['main', undefined, 8], safety]);
    const others = [store.groups({}, ['day']), store.recent({}, 9), store.latestSession({})];
    expect((await Promise.all(others)).map(({ right }) => right)).toEqual([[], [], undefined]);
  });

  test("leaves the judge's calls out of an agent's whole task", async () => {
    const store = await storeOf({ agent: 'a' }, { agent: 'a', route: 'judge', modelId: 'judge' });
    expect((await store.wholeTasks({})).right).toMatchObject([{ modelId: 'id', priced: 1 }]);
  });
}
