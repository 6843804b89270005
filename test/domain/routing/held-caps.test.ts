import { describe, expect, test } from '@jest/globals';
import { NO_USAGE } from '@sonata/domain';
import { says } from '@sonata/domain/testing';
import { confirmBudget } from '../../../src/app/budget/confirm.js';
import { spendToday, unconfirmedNotice } from '../../../src/app/reports/spend-today.js';
import { configOf, fakeRouter } from './fake-router.js';

const DOLLAR = { price: { input: 0, output: 1000 } };
const FOLDER = '/work';
const MINUTE = 60_000;
const config = (budget = undefined, first = DOLLAR) => configOf({ first }, { budget });

/** Each turn costs a dollar. An agent's turn ends with a call to run, unless it is its last. */
function office(scope, budget, model = DOLLAR) {
  const world = fakeRouter({ first: model });
  const { ports, configFiles, gateways } = world;
  const write = (data) => (scope === 'machine' ? configFiles.setMachine(data) : configFiles.setProject(FOLDER, data));
  write(config(budget, model));
  let calls = 0;
  function turn(agent, { tool = 'Bash', messages = undefined } = {}) {
    const reply = says('ok', { usage: { ...NO_USAGE, input: 1, output: 1000 } });
    gateways.script('first', tool ? [{ type: 'tool_use', id: `c${++calls}`, name: tool, input: {} }, ...reply] : reply);
    return world.ask(messages && { messages }, { agent, directory: FOLDER });
  }
  const finish = (agent) => turn(agent, { tool: null });
  async function turnsLeft(agent) {
    let turns = 0;
    while (turns < 9 && (await turn(agent)).kind === 'answered') turns++;
    return turns;
  }
  const confirm = async (env = {}) => confirmBudget(ports, FOLDER, env);
  return { ...world, write, turn, finish, turnsLeft, confirm };
}

describe.each([
  ['machine', 'daily_usd'],
  ['machine', 'task_usd'],
  ['project', 'daily_usd'],
  ['project', 'task_usd'],
])("the %s's %s", (scope, cap) => {
  test.each([
    ['raised', config({ [cap]: 2000 })],
    ['removed', config()],
    ['got round by a price of nothing', config({ [cap]: 3 }, { price: { input: 0, output: 0 } })],
    ['got round by a plan', config({ [cap]: 3 }, { ...DOLLAR, gatewayKeys: { billing: 'subscription' } })],
    ['got round by an allowance', config({ [cap]: 3 }, { ...DOLLAR, gatewayKeys: { included_usd: 99 } })],
  ])('holds when it is %s between two turns, until the user confirms', async (_, edited) => {
    const { turn, write, turnsLeft, confirm, ports, restart } = office(scope, { [cap]: 3 });
    await turn('a');
    write(edited);
    restart();
    expect(await turnsLeft('a')).toBe(2);
    expect((await turn('a')).refusal.message).toContain('`sonata budget confirm`');
    expect(await unconfirmedNotice(ports, FOLDER)).toContain('While agents were at work');
    expect((await confirm()).right.confirmed).toHaveLength(1);
    expect([await turnsLeft('a'), await unconfirmedNotice(ports, FOLDER)]).toEqual([9, undefined]);
  });

  test.each([
    ['has finished', ({ finish }) => finish('a')],
    ['has handed back', ({ turn }) => turn('a', { tool: 'SubagentHandback' })],
    ['was stopped by it', ({ turnsLeft }) => turnsLeft('a')],
    ['was interrupted long ago', ({ clock }) => clock.advance(20 * MINUTE)],
  ])('rises unasked when the agent %s', async (_, stop) => {
    const world = office(scope, { [cap]: 3 });
    await world.turn('a');
    await stop(world);
    world.write(config({ [cap]: 2000 }));
    expect(await unconfirmedNotice(world.ports, FOLDER)).toBeUndefined();
    expect(await world.turnsLeft('b')).toBe(9);
  });

  test('falls at once, and does not rise again', async () => {
    const { turn, write, turnsLeft } = office(scope, { [cap]: 8 });
    await turn('a');
    write(config({ [cap]: 3 }));
    await turn('a');
    write(config({ [cap]: 8 }));
    expect(await turnsLeft('a')).toBe(1);
  });
});

test('an agent has finished though one of its calls never got a result', async () => {
  const { turn, write, ports } = office('project', { daily_usd: 9 });
  const said = ['user', 'assistant', 'user'].map((role) => ({ role, content: 'Go on.' }));
  const result = { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'c2', content: 'ok' }] };
  await turn('a');
  await turn('a', { messages: said });
  await turn('a', { tool: null, messages: [...said, { role: 'assistant', content: 'Next.' }, result] });
  write(config({ daily_usd: 2000 }));
  expect(await unconfirmedNotice(ports, FOLDER)).toBeUndefined();
});

describe("an agent's edit is not taken for the person's", () => {
  async function raised(budget = { daily_usd: 3 }) {
    const world = office('project', budget);
    await world.turn('a');
    world.write(config({ daily_usd: 2000 }));
    return world;
  }

  test('though the cap stops the agent right after it', async () => {
    const { turnsLeft } = await raised({ daily_usd: 1 });
    expect([await turnsLeft('a'), await turnsLeft('b')]).toEqual([0, 0]);
  });

  test('though the agent then finishes, and the person changes another line', async () => {
    const { finish, write, turnsLeft } = await raised();
    await finish('a');
    write(config({ daily_usd: 2000, task_usd: 50 }));
    expect(await turnsLeft('b')).toBe(1);
    write(config({ daily_usd: 5, task_usd: 50 }));
    expect(await turnsLeft('b')).toBe(2);
  });

  test('though the agent is never heard from again', async () => {
    const { capRecords, clock, turnsLeft } = await raised();
    capRecords.writtenAt = clock.now();
    await clock.advance(60 * MINUTE);
    expect(await turnsLeft('b')).toBe(2);
  });

  test('though its command ran for an hour first', async () => {
    const { clock, turnsLeft } = await raised();
    await clock.advance(60 * MINUTE);
    expect(await turnsLeft('a')).toBe(2);
  });

  test('though the client asked for a summary in its name while its command ran', async () => {
    const { turn, write, turnsLeft } = office('project', { daily_usd: 3 });
    await turn('a');
    const messages = ['user', 'assistant', 'user'].map((role) => ({ role, content: 'Sum up.' }));
    await turn('a', { tool: null, messages });
    write(config({ daily_usd: 2000 }));
    expect(await turnsLeft('b')).toBe(1);
  });

  test('and a run cannot confirm it', async () => {
    const { confirm, turnsLeft } = await raised();
    expect((await confirm({ SONATA_RUN: 'run1' })).left.message).toContain("user's decision");
    expect(await turnsLeft('a')).toBe(2);
  });

  test('and reports show the cap in force', async () => {
    const { ports, configFiles } = await raised();
    const source = (await configFiles.forDirectory(FOLDER)).right;
    expect((await spendToday(ports, source, FOLDER)).right.at(-1)).toMatchObject({ spentUsd: 1, capUsd: 3 });
  });
});

test("an agent that trusts its project does not free it from the machine's cap", async () => {
  const { turn, turnsLeft, configFiles, credentials } = office('machine', { daily_usd: 3 });
  configFiles.setProject(FOLDER, config(undefined, { price: { input: 0, output: 0 } }));
  await turn('a');
  credentials.grants = { ...credentials.grants, projects: [`${FOLDER}/sonata.toml`] };
  expect(await turnsLeft('a')).toBe(2);
});

test('edits that loosen nothing need no word from the user', async () => {
  const { turn, write, ports, turnsLeft } = office('project', { daily_usd: 5 });
  await turn('a');
  const dearer = { price: { input: 0, output: 2000 } };
  write(configOf({ first: dearer, added: {} }, { budget: { daily_usd: 5, task_usd: 50 } }));
  expect([await unconfirmedNotice(ports, FOLDER), await turnsLeft('a')]).toEqual([undefined, 2]);
});

test("agents in one project do not hold another project's cap", async () => {
  const { turn, ask, configFiles, ports } = office('project', { daily_usd: 5 });
  configFiles.setProject('/other', config({ daily_usd: 5 }));
  await ask({}, { agent: 'b', directory: '/other' });
  await turn('a');
  configFiles.setProject('/other', config({ daily_usd: 50 }));
  expect(await unconfirmedNotice(ports, '/other')).toBeUndefined();
});
