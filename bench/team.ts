// Each member is a router with its own ledger and connection, on a real PostgreSQL. Only the model is scripted.
// All members share one process, so the rate of calls is a floor for what one database takes. For round trips, a relay
// adds 200 ms to each, and the same calls without a cap are the baseline.
import { setTimeout as sleep } from 'node:timers/promises';
import { createContainer } from '../src/adapters/container.js';
import { machinePaths } from '../src/adapters/system/paths.js';
import { createRouter, NO_USAGE } from '../src/domain/index.js';
import { toNanos } from '../src/domain/money/amounts.js';
import { FakeGateways, FakePorts, says } from '../src/domain/testing/index.js';
import type { Team } from '../src/ports/index.js';
import { startPostgres, startRelay } from '../test/support/postgres.js';
import type { Sandbox } from '../test/support/sandbox.js';
import { rightOf } from '../test/support/right-of.js';
import { median, type Figure } from './measure.js';

const AGENTS = 8;
const MEMBERS = 50;
const ROUND_TRIP_MS = 200;
const TURNS = 20;
const REPLY_MS = 20;
/** A call costs all that it reserved, which leaves the cap the least room for error. */
const CALL_USD = 0.01;
const CROWD_CAP_USD = 50.005;

const CONFIG = {
  native: { gateways: { acme: { base_url: 'https://acme.example/v1' } } },
  models: { model: { gateway: 'acme', id: 'model', price: { input: 0, output: CALL_USD * 1000 } } },
};
const REQUEST = { model: 'model', max_tokens: 1000, messages: [{ role: 'user' as const, content: 'Go on.' }] };

interface Member {
  readonly team: Team;
  /** Gives the kind of its refusal, if it gets one. */
  readonly call: (agent: number) => Promise<string | undefined>;
  readonly close: () => Promise<void>;
}

async function join(box: Sandbox, name: string, url: string, capUsd?: number): Promise<Member> {
  const container = createContainer(machinePaths(box.path(name), {}));
  const { clock, store, team } = await container.ports('clock', 'store', 'team');
  rightOf(await team.join(url, name));
  if (capUsd !== undefined) rightOf(await team.setCap(toNanos(capUsd)));
  const [fakes, gateways] = [new FakePorts(), new FakeGateways(clock)];
  fakes.configFiles.setMachine(CONFIG);
  gateways.script('model', [REPLY_MS, ...says('ok', { usage: { ...NO_USAGE, input: 1, output: 1000 } })]);
  const router = createRouter(Object.assign(fakes, { clock, store, gateways }));
  return {
    team,
    async call(agent) {
      const reply = await router.route({ ...REQUEST }, { session: name, agent: `agent${agent}` });
      return reply.kind === 'refused' ? reply.refusal.kind : undefined;
    },
    close: () => container.close(),
  };
}

const each = <A>(count: number, work: (index: number) => Promise<A>): Promise<A[]> =>
  Promise.all(Array.from({ length: count }, (_, index) => work(index)));

type Relay = Awaited<ReturnType<typeof startRelay>>;

/** Tools take their time between turns, so calls meet an exchange at any stage. */
async function takeTurns({ call }: Member, agents: number, relay: Relay): Promise<{ ms: number; mostTrips: number }> {
  const times: number[] = [];
  let mostTrips = 0;
  await each(agents, async (agent) => {
    for (let turn = 0; turn < TURNS; turn++) {
      await sleep((turn * 37 + agent * 13) % ROUND_TRIP_MS);
      const [start, tripsBefore] = [performance.now(), relay.roundTrips];
      const refusal = await call(agent);
      if (refusal) throw new Error(`a call was refused: ${refusal}`);
      times.push(performance.now() - start);
      mostTrips = Math.max(mostTrips, relay.roundTrips - tripsBefore);
    }
  });
  return { ms: median(times), mostTrips };
}

type Postgres = Awaited<ReturnType<typeof startPostgres>>;

async function roundTripFigures(box: Sandbox, postgres: Postgres, agents: number): Promise<Figure[]> {
  const measure = async (name: string, capUsd?: number): ReturnType<typeof takeTurns> => {
    const relay = await startRelay(postgres.port);
    box.defer(() => relay.stop());
    const member = await join(box, `${name}${agents}`, relay.through((await postgres.newDatabase()).url), capUsd);
    // The first call also opens the ledger and the connection.
    await member.call(0);
    relay.delayMs = ROUND_TRIP_MS;
    return takeTurns(member, agents, relay).finally(member.close);
  };
  const [capped, uncapped] = [await measure('capped', 1000), await measure('uncapped')];
  const [who, added] = [agents === 1 ? 'one agent' : `${agents} agents`, (capped.ms - uncapped.ms) / ROUND_TRIP_MS];
  return [
    { name: `Time that a team's cap adds to a call, ${who}`, unit: 'trips', value: added, target: 2 },
    { name: `Most round trips in a capped call, ${who}`, unit: '', value: capped.mostTrips, target: 2 },
  ];
}

/** Every agent calls until the cap stops it. */
async function crowdFigures(box: Sandbox, postgres: Postgres): Promise<Figure[]> {
  const database = await postgres.newDatabase();
  const admin = await join(box, 'admin', database.url, CROWD_CAP_USD);
  const members = [admin, ...(await each(MEMBERS - 1, (index) => join(box, `member${index}`, database.url)))];
  let [calls, failures] = [0, 0];
  const start = performance.now();
  const work = async ({ call }: Member, agent: number): Promise<void> => {
    let refusal: string | undefined;
    while (!(refusal = await call(agent))) calls++;
    if (refusal !== 'cap') failures++;
  };
  await Promise.all(members.map((member) => each(AGENTS, (agent) => work(member, agent))));
  const ms = performance.now() - start;

  const counted = rightOf(await admin.team.standing('fresh'))?.team.spent;
  await Promise.all(members.map((member) => member.close()));
  if (counted !== calls * toNanos(CALL_USD) || calls * CALL_USD < CROWD_CAP_USD)
    throw new Error(`${calls} calls were answered, and the database counts ${counted} nanodollars`);
  const deadlocks = postgres.log().split('deadlock detected').length - 1;
  const crowd = `${MEMBERS} members with ${AGENTS} agents each`;
  return [
    { name: `${crowd} pass the cap by`, unit: 'calls', value: calls - CROWD_CAP_USD / CALL_USD, target: 1 },
    {
      name: 'Their deadlocks, and refusals for anything but the cap',
      unit: '',
      value: deadlocks + failures,
      target: 0,
    },
    {
      name: `Between their calls, at ${Math.round((calls / ms) * 1000)} a second`,
      unit: 'ms',
      value: ms / calls,
      target: 10,
    },
  ];
}

export async function teamFigures(box: Sandbox): Promise<Figure[]> {
  const postgres = await startPostgres({ settings: { fsync: 'on' } });
  box.defer(() => postgres.stop());
  return [
    ...(await roundTripFigures(box, postgres, 1)),
    ...(await roundTripFigures(box, postgres, AGENTS)),
    ...(await crowdFigures(box, postgres)),
  ];
}
