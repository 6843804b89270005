import { beforeEach, expect, test } from '@jest/globals';
import { eventually } from '../../support/eventually.js';
import { PASSWORD, startRelay } from '../../support/postgres.js';
import { FULL, scripted } from '../../support/scripted-harness.js';
import { harnessBox } from '../harnesses/harness-box.js';
import { pi } from '../harnesses/recipes/pi.js';
import { holdsIn, rowsIn, usePostgres } from './machines.js';

const postgres = usePostgres();
/** Each of the gateway's replies costs a dollar. */
const CONFIG = `[models.m]
harness = "pi"
id = "${pi.modelId}"
price = { input = 10000, cached_input = 5000, output = 20000 }
`;

let database;
beforeEach(async () => void (database = await postgres.newDatabase()));

const join = (box, name, url = database.url) => box.sonata(['team', 'join', '--as', name], { input: url });
const cap = (box, usd) => box.sonata(['team', 'cap', '--daily-usd', String(usd)]);
const spenders = async () => (await rowsIn(database)).map(({ member, amount }) => [member, amount / 1e9]);

async function dispatch(box) {
  const { status, stdout, stderr } = await box.run(['dispatch', '--model', 'm', ...FULL, 'x']);
  return { status, text: stdout + stderr };
}

async function machine(name, url = database.url) {
  const { box, gateway } = await harnessBox(pi);
  box.write(box.machineConfig, CONFIG);
  gateway.script(pi.says('Done.'));
  await join(box, name, url);
  return { box, gateway };
}

test("a run is stopped at the team's cap, and then none starts on any machine", async () => {
  const [ana, bo] = [await machine('ana'), await machine('bo')];
  await cap(ana.box, 2);
  expect((await dispatch(ana.box)).status).toBe(0);
  await eventually(async () => (await spenders()).length);

  bo.gateway.script(pi.shell('sleep 30'), pi.says('Done.'));
  expect((await dispatch(bo.box)).text).toMatch(/stopped: the team's daily cap of \$2\.00 is reached/);
  expect((await dispatch(ana.box)).text).toMatch(/Nothing was started[^]*team's daily cap/);

  expect([ana.gateway.requests.length, bo.gateway.requests.length, await holdsIn(database)]).toEqual([1, 1, 0]);
  expect(await spenders()).toEqual([
    ['ana', 1],
    ['bo', 1],
  ]);
});

test('with the database down a run goes on and is sent later, but under a cap none starts', async () => {
  const relay = await startRelay(postgres.port);
  const { box, gateway } = await machine('ana', relay.through(database.url));
  box.defer(relay.stop);
  relay.blackhole();
  expect((await dispatch(box)).status).toBe(0);
  expect(await spenders()).toEqual([]);
  relay.restore();
  await cap(box, 10);
  expect(await spenders()).toEqual([['ana', 1]]);

  relay.blackhole();
  const { text } = await dispatch(box);
  expect(text).toMatch(/team's cap can be checked\. The team's database/);
  expect(text).not.toContain(PASSWORD);
  expect(gateway.requests).toHaveLength(1);
});

test('a harness whose usage is unobserved does not start under a cap that another machine has just set', async () => {
  const [box, admin] = [scripted({ m: 'touch began' }), await machine('admin')];
  await join(box, 'ana');
  await cap(admin.box, 10);
  expect((await dispatch(box)).text).toContain("the cap in the team's database could not hold");
  expect(box.exists('project/began')).toBe(false);
});
