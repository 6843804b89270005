import { startPgbouncer, startPostgres, startRelay } from '../../support/postgres.js';
import { closeConnections, hold, joined, row } from '../../support/team-database.js';
import { rightOf } from '../../support/right-of.js';

const DAY_MS = 86_400_000;
const dayOf = (time) => new Date(time).toISOString().slice(0, 10);

let postgres, pooler, database;
beforeAll(async () => {
  // A zone in which it is now another day than in UTC.
  const timezone = new Date().getUTCHours() < 11 ? 'Etc/GMT+12' : 'Etc/GMT-14';
  postgres = await startPostgres({ settings: { timezone } });
  pooler = await startPgbouncer(postgres, { poolSize: 8 });
});
beforeEach(async () => (database = await postgres.newDatabase()));
afterEach(closeConnections);
afterAll(async () => {
  await pooler.stop();
  await postgres.stop();
});

const recorded = () => database.sql('select id, member, outcome, amount::int from sonata.attempts order by id, member');
const taken = ({ holds }) => holds.map(({ isTaken }) => isTaken);

describe.each([
  ['directly', () => database.url],
  ['through a transaction pooler', () => pooler.through(database.url)],
])('%s', (_, url) => {
  test('holds are taken in order while the cap has room, and each is told what it met', async () => {
    const [ann, bob] = [await joined(url(), 'ann'), await joined(url(), 'bob')];
    rightOf(await ann.database.setCap(100));
    await bob.send({ rows: [row('spent', 30)] });
    const reply = await ann.send({ holds: [hold('a', 40), hold('b', 30), hold('c', 1)] });
    expect(taken(reply)).toEqual([true, true, false]);
    expect(reply.holds[1]).toMatchObject({ team: { spent: 30, reserved: 40 }, member: { spent: 0, reserved: 40 } });
    expect(reply.holding.sort()).toEqual(['a', 'b']);
    expect(reply.team).toEqual({ cap: 100, spent: 30, reserved: 70 });
    expect(reply.members).toEqual([
      { name: 'ann', spent: 0, reserved: 70 },
      { name: 'bob', spent: 30, reserved: 0 },
    ]);
    const next = await ann.send({ rows: [row('a', 5)], withdrawn: ['b'], holds: [hold('c', 1)] });
    expect(next.team).toEqual({ cap: 100, spent: 35, reserved: 1 });
  });

  test('of many who race for the last of a cap, one gets it', async () => {
    const members = await Promise.all(Array.from({ length: 12 }, (_, index) => joined(url(), `m${index}`)));
    for (let round = 1; round <= 10; round++) {
      rightOf(await members[0].database.setCap(round));
      const replies = await Promise.all(members.map(({ send }) => send({ holds: [hold(`r${round}`, 1)] })));
      expect(replies.flatMap(taken).filter(Boolean)).toHaveLength(1);
    }
  });

  test('busy members with several processes each stop at the cap, with every call counted once', async () => {
    const processes = await Promise.all(Array.from({ length: 16 }, (_, index) => joined(url(), `m${index % 4}`)));
    rightOf(await processes[0].database.setCap(3000));
    const totals = [];
    await Promise.all(
      processes.map(async ({ send }, index) => {
        for (let turn = 0, rows = []; turn === 0 || rows.length > 0; turn++) {
          const holds = Array.from({ length: 8 }, (_, agent) => hold(`${index}-${turn}-${agent}`, 3));
          const reply = await send({ rows, holds });
          rows = reply.holding.map((id) => row(id, 3));
          totals.push(reply.team.spent + reply.team.reserved);
          // Another process of the member sends the same rows, in another order.
          await Promise.all([processes[(index + 4) % 16].send({ rows: rows.toReversed() }), send({ rows })]);
        }
      }),
    );
    expect(Math.max(...totals)).toBe(3000);
    expect((await processes[0].send()).team).toEqual({ cap: 3000, spent: 3000, reserved: 0 });
    expect(await recorded()).toHaveLength(1000);
  });
});

test("a member's cap binds that member alone, from the next hold, and never a call that is running", async () => {
  const [ann, bob] = [await joined(database.url, 'ann'), await joined(database.url, 'bob')];
  await ann.send({ rows: [row('spent', 10)] });
  rightOf(await bob.database.setCap(10, 'ann'));
  expect(taken(await ann.send({ holds: [hold('a', 1), hold('b', 1, { needsRoom: false })] }))).toEqual([false, true]);
  expect(taken(await bob.send({ holds: [hold('a', 1)] }))).toEqual([true]);
  rightOf(await bob.database.setCap(undefined, 'ann'));
  expect(taken(await ann.send({ holds: [hold('a', 1)] }))).toEqual([true]);
});

test('a cap for a name that has not joined is refused, with the names that have', async () => {
  const [ann] = [await joined(database.url, 'ann'), await joined(database.url, 'bob')];
  expect((await ann.database.setCap(1, 'anne')).left.message).toMatch(/"anne".*"?ann\b/);
});

test('an exchange that is repeated changes nothing, though its own hold has filled the cap', async () => {
  const ann = await joined(database.url, 'ann');
  rightOf(await ann.database.setCap(50));
  const exchange = { rows: [row('a', 7)], holds: [hold('b', 90)] };
  const first = await ann.send(exchange);
  expect(await ann.send(exchange)).toEqual({ ...first, now: expect.any(Number) });
  expect(await recorded()).toHaveLength(1);
});

test('a surer figure replaces an estimate, and never the reverse', async () => {
  const ann = await joined(database.url, 'ann');
  const figures = [hold('a', 0, { estimate: 50 }), row('a', 30, { isEstimated: true }), row('a', 20)];
  const spent = [];
  for (const figure of [...figures, ...figures, row('a', 1)])
    spent.push((await ann.send({ rows: [figure] })).team.spent);
  expect(spent).toEqual([50, 30, 20, 20, 20, 20, 20]);
});

test('a hold or a withdrawal that comes after its row changes nothing', async () => {
  const ann = await joined(database.url, 'ann');
  await ann.send({ rows: [row('a', 7)] });
  const reply = await ann.send({ withdrawn: ['a'], holds: [hold('a', 90, { needsRoom: false })] });
  expect(reply).toMatchObject({ holding: [], team: { spent: 7, reserved: 0 } });
});

test('a call counts on the UTC day on which the database held it, and none in the future', async () => {
  const ann = await joined(database.url, 'ann');
  const [today, behind, ahead] = [
    Date.now(),
    { startedAt: Date.now() - 3 * DAY_MS },
    { startedAt: Date.now() + DAY_MS },
  ];
  await ann.send({ holds: [hold('behind', 9, behind), hold('overnight', 9)] });
  await database.sql(`update sonata.holds set started_at = started_at - ${DAY_MS} where id = 'overnight'`);
  const rows = [row('ahead', 1, ahead), row('behind', 2, behind), row('late', 4, behind), row('overnight', 8)];
  expect((await ann.send({ rows })).team.spent).toBe(3);
  const days = await database.sql('select day from sonata.attempts order by id');
  expect(days.map(({ day }) => day)).toEqual([0, 0, 3, 1].map((ago) => dayOf(today - ago * DAY_MS)));
});

test('amounts past 32 bits come back exact', async () => {
  const ann = await joined(database.url, 'ann');
  rightOf(await ann.database.setCap(Number.MAX_SAFE_INTEGER));
  const { team } = await ann.send({ rows: [row('a', 2 ** 52 + 1), row('b', 2)], holds: [hold('c', 2 ** 40 + 1)] });
  expect(team).toEqual({ cap: Number.MAX_SAFE_INTEGER, spent: 2 ** 52 + 3, reserved: 2 ** 40 + 1 });
});

test('a row that can never be taken is told from an outage, and nothing of its exchange is kept', async () => {
  const ann = await joined(database.url, 'ann');
  expect((await ann.attempt({ rows: [row('a', 1), row('b', 1, { model: undefined })] })).left.kind).toBe('bad-input');
  expect(await recorded()).toEqual([]);
});

test('a database that could not hold every name is refused', async () => {
  await postgres.sql("create database latin encoding 'LATIN1' template template0");
  await expect(joined(postgres.url('latin'), 'ann')).rejects.toThrow(/ENCODING 'UTF8'/);
});

test('an exchange is one round trip', async () => {
  const relay = await startRelay(postgres.port);
  try {
    const ann = await joined(relay.through(database.url), 'ann');
    relay.roundTrips = 0;
    await ann.send({ rows: [row('a', 1)], withdrawn: ['b'], holds: [hold('c', 1)] });
    expect(relay.roundTrips).toBe(1);
  } finally {
    await closeConnections();
    await relay.stop();
  }
});

test('an idle exchange writes nothing', async () => {
  const ann = await joined(database.url, 'ann');
  const request = JSON.stringify({ version: 99, member: 'ann', lease: 'idle', rows: [], withdrawn: [], holds: [] });
  await ann.send({ rows: [row('a', 1)] });
  const [{ id }] = await database.sql(`select sonata.exchange('${request}'); select txid_current_if_assigned() as id`);
  expect(id).toBeNull();
});

describe('leases', () => {
  const age = () => database.sql('update sonata.leases set renewed_at = renewed_at - 60000');
  const watching = (ms = 9000) => ({ watched: { from: Date.now() - ms, to: Date.now() } });

  test("a dead router's holds become their estimates, and a live one's stay", async () => {
    const [dead, live] = [await joined(database.url, 'ann'), await joined(database.url, 'bob')];
    await dead.send({ holds: [hold('a', 90, { estimate: 4 })] });
    await live.send({ holds: [hold('b', 50)] });
    await age();
    expect((await live.send(watching())).team).toEqual({ spent: 4, reserved: 50 });
    expect(await recorded()).toEqual([{ id: 'a', member: 'ann', outcome: 'orphaned', amount: 4 }]);
    expect(await database.sql('select member from sonata.leases')).toEqual([{ member: 'bob' }]);
  });

  test('a lease lapses only if it was missed while the caller got through', async () => {
    const [ann, bob] = [await joined(database.url, 'ann'), await joined(database.url, 'bob')];
    await ann.send({ holds: [hold('a', 90, { estimate: 4 })] });
    await age();
    const beforeOutage = { watched: { from: Date.now() - 99_000, to: Date.now() - 59_000 } };
    for (const parts of [{}, watching(7000), beforeOutage])
      expect((await bob.send(parts)).team).toEqual({ spent: 0, reserved: 90 });
  });

  test('a router that only slept can hold again, settle or withdraw what lapsed', async () => {
    const [ann, bob] = [await joined(database.url, 'ann'), await joined(database.url, 'bob')];
    await ann.send({ holds: ['a', 'b', 'c'].map((id) => hold(id, 90, { estimate: 4 })) });
    await age();
    expect((await bob.send(watching())).team.spent).toBe(12);
    expect((await ann.send()).holding).toEqual([]);
    const reply = await ann.send({
      holds: [hold('a', 90, { needsRoom: false })],
      rows: [row('b', 7)],
      withdrawn: ['c'],
    });
    expect(reply).toMatchObject({ holding: ['a'], team: { spent: 7, reserved: 90 } });
    expect(await recorded()).toEqual([{ id: 'b', member: 'ann', outcome: 'answered', amount: 7 }]);
  });

  test("one member's faulty estimate stops nobody", async () => {
    const [ann, bob] = [await joined(database.url, 'ann'), await joined(database.url, 'bob')];
    await ann.send({ holds: [hold('a', 90, { model: undefined }), hold('b', 90, { estimate: 4 })] });
    await age();
    expect((await bob.send(watching())).team).toEqual({ spent: 4, reserved: 0 });
  });

  test('after a crash of the database, a router has the time of a lease to come back', async () => {
    await (await joined(database.url, 'ann')).send({ holds: [hold('a', 90, { estimate: 4 })] });
    await age();
    await postgres.restart();
    const bob = await joined(database.url, 'bob');
    expect((await bob.send()).team).toEqual({ spent: 0, reserved: 90 });
    await age();
    expect((await bob.send()).team).toEqual({ spent: 0, reserved: 90 });
    expect((await bob.send(watching())).team).toEqual({ spent: 4, reserved: 0 });
  });
});
