import { describe, expect, test } from '@jest/globals';
import { fails, says } from '@sonata/domain/testing';
import { left, right } from 'fp-ts/lib/Either.js';
import { confirmBudget } from '../../../src/app/budget/confirm.js';
import { configOf, fakeRouter } from './fake-router.js';

const FOLDER = '/work';
const COMMAND = { api_key_command: ['print-key'] };
const keysSent = ({ gateways }) => gateways.calls.map(({ target }) => target.apiKey);
const lastTarget = ({ gateways }) => gateways.calls.at(-1).target;

test('a credentials port that runs no commands fails only the gateway that has one', async () => {
  const world = fakeRouter({ first: { gatewayKeys: COMMAND }, second: {} });
  world.credentials.keyFromCommand = undefined;
  expect((await world.ask()).kind).toBe('answered');
  expect(world.gateways.calls.map(({ target }) => target.modelId)).toEqual(['second']);
});

test("a model's body, output limit and image support win over its gateway's and the catalog's", async () => {
  const gatewayKeys = { body: { provider: { zdr: true, sort: 'price' }, stop: ['a'] } };
  const body = { provider: { sort: 'latency' }, stop: ['b'] };
  const world = fakeRouter({ first: { gatewayKeys, body, max_output_tokens: 500, images: true } });
  world.catalog.list('vendor', 'https://first.example/v1', { first: { outputLimit: 100, seesImages: false } });
  await world.ask();
  const [{ target, request }] = world.gateways.calls;
  expect(target.extras.body).toEqual({ provider: { zdr: true, sort: 'latency' }, stop: ['b'] });
  expect([request.max_tokens, target.facts.seesImages]).toEqual([500, true]);
});

describe("a command's key", () => {
  test('is asked for again when it is refused, and the turn goes on', async () => {
    const world = fakeRouter({ first: { gatewayKeys: COMMAND } });
    world.credentials.stored = new Map([['first', ['stored']]]);
    world.credentials.printed.push(right('old'), right('new'));
    world.gateways.script('first', says('a'), fails('bad-key', { status: 401 }), says('b'));
    for (let turn = 0; turn < 3; turn++) expect((await world.ask()).kind).toBe('answered');
    expect(keysSent(world)).toEqual(['old', 'old', 'new', 'new']);
  });

  test('is tried twice at most', async () => {
    const world = fakeRouter({ first: { gatewayKeys: COMMAND } });
    world.credentials.printed.push(right('a'), right('b'), right('c'));
    world.gateways.script('first', fails('bad-key', { status: 401 }));
    expect((await world.ask()).refusal.message).toContain('api_key_command');
    expect(keysSent(world)).toEqual(['a', 'b']);
  });

  test('that cannot be had moves the turn to the next model', async () => {
    const world = fakeRouter({ first: { gatewayKeys: COMMAND }, second: {} });
    world.credentials.printed.push(left({ kind: 'bad-config', message: 'api_key_command exited with status 1' }));
    expect((await world.ask()).kind).toBe('answered');
    expect(world.called()).toEqual(['second']);
  });
});

describe("the machine gateway's secrets", () => {
  async function fromProject(gatewayKeys) {
    const base_url = 'https://first.example/v1?code=secret';
    const world = fakeRouter({ first: { gatewayKeys: { ...COMMAND, base_url, headers: { 'X-Pass': 'secret' } } } });
    world.credentials.printed.push(right('secret'));
    world.credentials.grants = { origins: new Map([['first', ['https://other.example']]]), projects: [] };
    world.configFiles.setProject(FOLDER, configOf({ first: { gatewayKeys } }));
    await world.ask({}, { directory: FOLDER });
    return lastTarget(world);
  }

  test("go with a project's gateway of that name and origin, which cannot replace them", async () => {
    const gateway = { base_url: 'https://first.example/v1?code=mine&a=1', headers: { 'x-pass': 'mine', b: '2' } };
    expect(await fromProject(gateway)).toMatchObject({
      apiKey: 'secret',
      extras: { query: 'code=secret&a=1', headers: { 'x-pass': 'secret', b: '2' } },
    });
  });

  test.each(['https://other.example/v1', 'http://localhost:9/v1'])('never go to %s', async (base_url) => {
    expect(JSON.stringify(await fromProject({ base_url }))).not.toContain('secret');
  });
});

test('a costly field that is added while an agent works is sent only once the user confirms', async () => {
  const budget = { daily_usd: 50 };
  const model = (body) => ({ first: { price: { input: 1, output: 1 }, gatewayKeys: { body } } });
  const world = fakeRouter(model({ service_tier: 'flex' }), { budget });
  world.gateways.script('first', [{ type: 'tool_use', id: 'c', name: 'Bash', input: {} }, ...says('ok')]);
  const bodySent = async () =>
    (await world.ask({}, { agent: 'a', directory: FOLDER })) && lastTarget(world).extras.body;
  await bodySent();
  world.configFiles.setMachine(configOf(model({ service_tier: 'priority', n: 8, top_k: 5 }), { budget }));
  world.restart();
  expect(await bodySent()).toEqual({ service_tier: 'flex', top_k: 5 });
  expect((await confirmBudget(world.ports, FOLDER, {})).right.confirmed).toEqual([expect.stringContaining('body')]);
  expect(await bodySent()).toEqual({ service_tier: 'priority', n: 8, top_k: 5 });
});

test("a refusal of one project's headers rests nobody else's calls", async () => {
  const world = fakeRouter({ first: {} });
  world.configFiles.setProject(FOLDER, configOf({ first: { gatewayKeys: { headers: { 'X-Team': 'gone' } } } }));
  world.gateways.script('first', fails('bad-key', { status: 401, waitMs: 60_000 }), says('ok'));
  await world.ask({}, { directory: FOLDER });
  expect((await world.ask()).kind).toBe('answered');
});
