import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { beforeEach, describe, expect, test } from '@jest/globals';
import Database from 'better-sqlite3';
import { left, right } from 'fp-ts/lib/Either.js';
import { startOf as sharedStartOf } from '../../../src/adapters/team/figures.js';
import { DAY_MS } from '../../../src/domain/money/amounts.js';
import { checkCaps, teamMetersOf } from '../../../src/domain/money/caps.js';
import { MEMBER_ACCOUNT, TEAM_ACCOUNT } from '../../../src/domain/money/team-accounts.js';
import { storeContract } from '../../adapters/store/contract.js';
import { costing, open, ORPHANED, startOf } from '../../adapters/store/ledger.js';
import { eventually } from '../../support/eventually.js';
import { PASSWORD, postgresProgram, startRelay } from '../../support/postgres.js';
import { sandbox } from '../../support/use-sandbox.js';
import { rightOf } from '../../support/right-of.js';
import { holdsIn, processOn, rowsIn, usePostgres } from './machines.js';

const postgres = usePostgres();
const ACCOUNTS = [TEAM_ACCOUNT, MEMBER_ACCOUNT];
const onBoth = (amount) => ({ [TEAM_ACCOUNT]: amount, [MEMBER_ACCOUNT]: amount });
const spending = (amount, fields = {}) => ({ ...costing(amount, fields), charges: onBoth(amount) });
const now = () => startOf({ startedAt: Date.now() });
const spend = async (store, amount, start = now()) => rightOf(await store.settle(start, [], () => spending(amount)));

/** Reserves under the caps that the store knows. */
function reserve(store, amount, start = now()) {
  const meters = teamMetersOf(store.teamCaps()).filter(({ limit }) => limit !== undefined);
  const limits = Object.fromEntries(meters.map(({ account, limit }) => [account, limit]));
  return store.reserve(start, Object.keys(limits), (balances) => {
    const refusal = checkCaps(meters, balances, 0);
    return refusal ? left(refusal.kind) : right({ held: onBoth(amount), ifOrphaned: spending(1, ORPHANED), limits });
  });
}

let database;
beforeEach(async () => void (database = await postgres.newDatabase()));

async function joined(name = 'ana', { cap = undefined, url = database.url } = {}) {
  const machine = processOn(sandbox());
  rightOf(await machine.team.join(url, name));
  if (cap) rightOf(await machine.team.setCap(cap));
  return machine;
}

async function behindRelay(cap = undefined) {
  const relay = await startRelay(postgres.port);
  const machine = await joined('ana', { cap, url: relay.through(database.url) });
  machine.box.defer(relay.stop);
  return { ...machine, relay };
}

const outage = (team) => eventually(async () => rightOf(await team.standing('fresh')).problem);
const amountsIn = async (where = database) => (await rowsIn(where)).map(({ amount }) => amount);

describe("a team's store", () => {
  let machine;
  beforeEach(async () => {
    machine = await joined();
    // The contract's calls begin in 1970.
    await machine.store.currentTeam.file.write((membership) => ({ ...membership, joinedAt: 0 }));
  });
  storeContract(() => machine.store);
});

describe.each([
  ['with', 100],
  ['without', undefined],
])("the team's accounts %s a cap", (_, cap) => {
  test('count a reservation on every machine until it is settled, and then only its cost', async () => {
    const [ana, bo, start] = [await joined('ana', { cap }), await joined('bo'), now()];
    const standing = async () => {
      const [own, other] = [rightOf(await ana.store.balances(ACCOUNTS)), rightOf(await bo.store.balances(ACCOUNTS))];
      return [own(MEMBER_ACCOUNT), other(TEAM_ACCOUNT), other(MEMBER_ACCOUNT)].map((it) => [it.spent, it.reserved]);
    };
    rightOf(await reserve(ana.store, 10, start));
    expect(await standing()).toEqual([
      [0, 10],
      [0, 10],
      [0, 0],
    ]);
    await spend(ana.store, 3, start);
    expect(await standing()).toEqual([
      [3, 0],
      [3, 0],
      [0, 0],
    ]);
    expect(rightOf(await open(ana.box).balances(ACCOUNTS))(TEAM_ACCOUNT).spent).toBe(0);
  });

  test('take each surer figure of a call, once', async () => {
    const [{ store }, start] = [await joined('ana', { cap }), now()];
    const spent = [];
    for (const settlement of [spending(9, ORPHANED), spending(5, { isEstimated: true }), spending(3), spending(4)]) {
      await store.settle(start, [], () => settlement);
      spent.push(rightOf(await store.balances(ACCOUNTS))(TEAM_ACCOUNT).spent);
    }
    expect(spent).toEqual([9, 5, 3, 3]);
  });
});

describe('under a cap', () => {
  test('calls get room in their order, and a next call does not wait on the hold of the last', async () => {
    const [{ store }, first] = [await joined('ana', { cap: 10 }), now()];
    const calls = await Promise.all([reserve(store, 10, first), reserve(store, 10), reserve(store, 10)]);
    expect(calls.map(rightOf)).toEqual([undefined, 'cap-reserved', 'cap-reserved']);
    await spend(store, 1, first);
    expect(rightOf(await reserve(store, 10))).toBeUndefined();
  });

  test('a hold that the second decision does not need is given back', async () => {
    const { store } = await joined('ana', { cap: 10 });
    const wanted = right({ held: onBoth(5), ifOrphaned: spending(1, ORPHANED), limits: { [TEAM_ACCOUNT]: 10 } });
    const decisions = [wanted, left('behind')];
    expect(rightOf(await store.reserve(now(), ACCOUNTS, () => decisions.shift()))).toBe('behind');
    expect(rightOf(await store.balances(ACCOUNTS))(TEAM_ACCOUNT)).toEqual({ spent: 0, reserved: 0 });
  });

  test('a cap that was lowered a moment ago binds', async () => {
    const { store } = await joined('ana', { cap: 100 });
    await spend(store, 10);
    await database.sql('update sonata.caps set amount = 5');
    expect(rightOf(await reserve(store, 1))).toMatch(/^cap/);
  });

  test('a dropped connection goes unseen', async () => {
    const { store, relay } = await behindRelay(10);
    relay.cut();
    expect(rightOf(await reserve(store, 1))).toBeUndefined();
  });

  test('a hold whose reply was lost is given back, and a restart still knows the cap', async () => {
    const { box, store, team, relay } = await behindRelay(10);
    await team.standing('fresh');
    relay.blackhole('replies');
    expect((await reserve(store, 10)).left).toMatchObject({
      kind: 'busy',
      message: expect.stringMatching(/team's database/),
    });
    expect(processOn(box).store.teamCaps().teamCap).toBe(10);
    relay.restore();
    await eventually(async () => !rightOf(await team.standing('known')).problem);
    expect(rightOf(await reserve(store, 10))).toBeUndefined();
    expect([await holdsIn(database), await amountsIn()]).toEqual([1, []]);
  });

  test('a wrong password is a retried failure, and joining again mends it and loses no row', async () => {
    const { box, store, team, relay } = await behindRelay(10);
    await store.currentTeam.file.write((old) => ({ ...old, url: old.url.replace(PASSWORD, 'old') }));
    await spend(store, 2);
    expect((await reserve(store, 1)).left).toMatchObject({ kind: 'busy', message: expect.stringMatching(/password/) });
    rightOf(await processOn(box).team.join(relay.through(database.url), 'ana'));
    await eventually(async () => !rightOf(await team.standing('known')).problem);
    expect(await amountsIn()).toEqual([2]);
  });

  test('an outage for everybody lets no hold lapse, whoever is back first', async () => {
    const relays = [await startRelay(postgres.port), await startRelay(postgres.port)];
    const ana = await joined('ana', { cap: 10, url: relays[0].through(database.url) });
    const bo = await joined('bo', { url: relays[1].through(database.url) });
    for (const relay of relays) bo.box.defer(relay.stop);
    rightOf(await reserve(ana.store, 10));
    for (const relay of relays) relay.blackhole();
    await outage(bo.team);
    await database.sql('update sonata.leases set renewed_at = renewed_at - 60000');
    relays[1].restore();
    await eventually(async () => !rightOf(await bo.team.standing('fresh')).problem);
    expect([rightOf(await reserve(bo.store, 10)), await amountsIn()]).toEqual(['cap-reserved', []]);
  });

  test('figures that are noted late undo neither a leave nor a join', async () => {
    const { box, store } = await joined('ana', { cap: 10 });
    const [{ address, seen }, { team }] = [rightOf(store.currentTeam.membership()), processOn(box)];
    const notes = () => Promise.all(Array.from({ length: 5 }, () => store.currentTeam.file.note(address, () => seen)));
    await Promise.all([team.leave().then(notes), notes()]);
    expect(rightOf(store.currentTeam.membership())).toBeUndefined();
    await Promise.all([team.join((await postgres.newDatabase()).url, 'bo').then(notes), notes()]);
    expect(store.teamCaps()).toEqual({ member: 'bo' });
  });

  test('a backlog counts before it is sent', async () => {
    const { box, store } = await joined('ana', { cap: 10 });
    const { address, seen } = rightOf(store.currentTeam.membership());
    await store.close();
    const { local } = processOn(box).store.currentTeam;
    await spend(local, 10);
    for (let n = 0; n < 1000; n++) await spend(local, 0);
    expect([rightOf(await local.outbox.unsent(address)).entries, seen.team.spent]).toEqual([1001, 0]);
    const next = processOn(box);
    expect(rightOf(await reserve(next.store, 1))).toMatch(/^cap/);
    await Promise.all([next, processOn(box)].map(({ team }) => team.standing('fresh')));
    await eventually(async () => rightOf(await next.team.standing('fresh')).unsent === 0);
    expect([(await amountsIn()).length, rightOf(await next.team.standing('fresh')).team.spent]).toEqual([1001, 10]);
  });

  test('a damaged team.json stops what needs room, and nothing else', async () => {
    const { box } = await joined('ana', { cap: 10 });
    expect(statSync(`${box.state}/team.json`).mode & 0o777).toBe(0o600);
    box.write(`${box.state}/team.json`, '{');
    const { store } = processOn(box);
    expect((await reserve(store, 1)).left.message).toMatch(/team\.json is damaged/);
    expect(rightOf(await store.reserve(now(), [], () => right({ held: {}, ifOrphaned: costing(0) })))).toBeUndefined();
  });
});

describe('the outbox', () => {
  test('keeps work going while the database is silent, and sends each row once', async () => {
    const { box, store, relay } = await behindRelay();
    relay.blackhole('replies');
    for (const amount of [1, 2]) {
      const start = now();
      rightOf(await reserve(store, 5, start));
      await spend(store, amount, start);
    }
    await store.close();
    relay.restore();
    expect(rightOf(await processOn(box).team.standing('fresh'))).toMatchObject({ unsent: 0, team: { spent: 3 } });
    expect((await amountsIn()).sort()).toEqual([1, 2]);
  });

  test('is sent before a process ends', async () => {
    const { store } = processOn((await joined()).box);
    await spend(store, 4);
    await store.close();
    expect(await amountsIn()).toEqual([4]);
  });

  test('sends the rest around a row that the database rejects', async () => {
    const { store, team } = await joined();
    await database.sql('alter table sonata.attempts add check (amount <> 13)');
    for (const amount of [1, 2, 13, 3, 4]) await spend(store.currentTeam.local, amount);
    expect(rightOf(await team.standing('fresh'))).toMatchObject({ unsent: 1, team: { spent: 10 }, problem: undefined });
  });

  test('gives a team only the calls that were made in it', async () => {
    const { box, store, team } = processOn(sandbox());
    const [other, relay, early] = [await postgres.newDatabase(), await startRelay(postgres.port), now()];
    box.defer(relay.stop);
    await spend(store, 1);
    rightOf(await team.join(relay.through(database.url), 'ana'));
    await spend(store, 2, early);
    relay.blackhole();
    await outage(team);
    await spend(store, 3);
    expect(rightOf(await team.leave())).toEqual({ unsent: 1 });
    relay.restore();
    await spend(store, 4);
    rightOf(await team.join(other.url, 'ana'));
    await spend(store, 5);
    rightOf(await team.join(database.url, 'bo'));
    expect([await amountsIn(), await amountsIn(other)]).toEqual([[], [5]]);
    rightOf(await team.join(relay.through(database.url), 'ana'));
    expect(await rowsIn(database)).toMatchObject([{ member: 'ana', amount: 3 }]);
  });

  test('names the address of the latest join when the database is silent', async () => {
    const [{ box, team }, relay] = [await joined(), await startRelay(postgres.port)];
    box.defer(relay.stop);
    rightOf(await team.join(relay.through(database.url), 'ana'));
    relay.blackhole();
    expect(await outage(team)).toContain(`:${relay.port}/`);
  });

  test("counts nothing from before the join, and keeps a member's spend through leaving and joining", async () => {
    const { store, team } = processOn(sandbox());
    await spend(store, 50);
    rightOf(await team.join(database.url, 'ana'));
    rightOf(await team.setCap(10, 'ana'));
    expect(rightOf(await store.balances(ACCOUNTS))(MEMBER_ACCOUNT).spent).toBe(0);
    await spend(store, 10);
    rightOf(await team.leave());
    expect(rightOf(await team.join(database.url, 'ana')).team.spent).toBe(10);
    expect(rightOf(await reserve(store, 1))).toBe('cap');
  });

  test('sends a row again if it could not note that it was sent, and it counts once', async () => {
    const { box, store } = await joined();
    const ledger = new Database(`${box.state}/ledger.db`);
    box.defer(() => ledger.close());
    ledger.exec(`create trigger crash before delete on outbox begin select raise(abort, 'crash'); end`);
    await spend(store, 7);
    await eventually(async () => (await amountsIn()).length);
    await store.close();
    ledger.exec('drop trigger crash');
    expect(ledger.prepare('select count(*) from outbox').pluck().get()).toBe(1);
    expect(rightOf(await processOn(box).team.standing('fresh'))).toMatchObject({ unsent: 0, team: { spent: 7 } });
  });

  test('sends the cost of a call whatever its ids and numbers', async () => {
    const { store, team } = await joined();
    const text = `a\0\ud800${'é'.repeat(50_000)}`;
    const usage = { input: -5, cacheRead: 0.5, cacheWrite: 1e30, output: 1, reasoning: 0 };
    const odd = [{ durationMs: 40 * DAY_MS }, { durationMs: -DAY_MS }, { usage }, { mends: 2 ** 40 }];
    for (const fields of odd) rightOf(await store.settle(now(), [], () => spending(1, fields)));
    await spend(store, 1, { ...now(), id: text, session: text, task: text, model: text, project: `/${text}` });
    rightOf(await reserve(store, 1e30));
    expect(rightOf(await team.standing('fresh'))).toMatchObject({ unsent: 0, team: { spent: 5 }, problem: undefined });
  });

  test('keeps its rows for a database that was dropped and made anew', async () => {
    const { box, store, team } = await joined('ana', { cap: 10 });
    await postgres.sql(`drop database ${database.name} with (force)`);
    await postgres.sql(`create database ${database.name}`);
    await spend(store, 3);
    await eventually(async () => rightOf(await team.standing('fresh')).problem?.includes('sonata team join'));
    expect((await reserve(store, 1)).left.kind).toBe('busy');
    rightOf(await processOn(box).team.join(database.url, 'ana'));
    await eventually(async () => (await reserve(store, 1))._tag === 'Right');
    expect(await amountsIn()).toEqual([3]);
  });

  test('goes on with a database that was restored from a backup, and frees the holds in it', async () => {
    const [{ store, team }, start] = [await joined('ana', { cap: 10 }), now()];
    const run = (program, args, input = '') =>
      execFileSync(postgresProgram(program), ['-h', postgres.folder, '-p', postgres.port, '-U', 'postgres', ...args], {
        input,
      });
    await spend(store, 2);
    rightOf(await reserve(store, 10, start));
    const backup = run('pg_dump', ['--create', database.name]);
    await spend(store, 0, start);
    await team.standing('fresh');
    await postgres.sql(`drop database ${database.name} with (force)`);
    run('psql', ['-X', '-v', 'ON_ERROR_STOP=1'], backup);
    await spend(store, 3);
    await eventually(async () => rightOf(await team.standing('fresh')).team.reserved === 0);
    expect(rightOf(await team.standing('fresh'))).toMatchObject({ unsent: 0, team: { cap: 10, spent: 5 } });
  });

  test('has no entry without its row', async () => {
    const { box, store } = await joined();
    const ledger = new Database(`${box.state}/ledger.db`);
    box.defer(() => ledger.close());
    ledger.exec(`create trigger no_room before insert on outbox begin select raise(abort, 'no room'); end`);
    expect((await store.settle(now(), [], () => spending(1)))._tag).toBe('Left');
    expect(ledger.prepare('select count(*) from attempts').pluck().get()).toBe(0);
    ledger.exec('drop trigger no_room');
    expect(await eventually(async () => (await amountsIn())[0])).toBe(1);
  });

  test.each([
    ['stays wrong', 2, 2, 2],
    ['is put right while it waits', 2, 2, 0],
    ['is put forward while it waits', -2, -2, 0],
    ['went wrong before it was written', 0, 2, 2],
  ])("dates a row by the database's clock, when the machine's %s", (_, whenRead, whenWritten, whenSent) => {
    const at = (hour, daysAhead = 0) => 100 * DAY_MS + hour * 3_600_000 + daysAhead * DAY_MS;
    const reading = { database: at(1), machine: at(1, whenRead) };
    const entry = { attempt: { startedAt: at(2, whenWritten) }, writtenAt: at(3, whenWritten), reading };
    expect(sharedStartOf(entry, { database: at(9), machine: at(9, whenSent) })).toBe(at(2));
  });

  test('dates a row as of its sending, when the clock was wrong only between two readings', () => {
    const [reading, latest] = [5 * DAY_MS, 5 * DAY_MS + 9000].map((time) => ({ database: time, machine: time }));
    const entry = { attempt: { startedAt: DAY_MS }, writtenAt: DAY_MS + 500, reading };
    expect(sharedStartOf(entry, latest)).toBe(latest.database - 500);
  });
});
