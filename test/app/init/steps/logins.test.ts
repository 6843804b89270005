import { expect, jest, test } from '@jest/globals';
import { fail } from '../../../../src/ports/problem.js';
import { workshop } from '../workshop.js';

const OPENROUTER = 'https://openrouter.ai/api/v1';
const MODELS = [{ id: 'gpt-a', contextWindow: 272_000 }];

function withPlan(...sources) {
  const shop = workshop();
  shop.logins.listing = { outcome: 'listed', models: MODELS, provesKey: true };
  for (const source of sources) shop.logins.hold({ auth: 'codex-oauth', source, gateway: 'codex' });
  return shop;
}

test("init offers the login that codex holds, and lists the plan's models", async () => {
  const shop = withPlan('codex');
  await shop.init({ yes: false });
  expect(shop.prompts.asked.find(({ question }) => question.includes('Which provider')).choices[0]).toMatchObject({
    value: 'codex',
    detail: 'codex is logged in',
  });
  expect(shop.config().native.gateways).toEqual({ codex: { auth: 'codex-oauth', credential_source: 'codex' } });
  expect(shop.config().models).toEqual({ 'gpt-a': { gateway: 'codex', id: 'gpt-a', context_window: 272_000 } });
});

test('with no login, init logs in by a code', async () => {
  const shop = withPlan();
  await shop.init({ yes: false, providers: ['copilot'] });
  expect(shop.prompts.said.join()).toContain('ABCD-1234');
  expect(shop.config().native.gateways.copilot).toEqual({ auth: 'copilot-oauth', credential_source: 'sonata' });
});

test('a login that fails says why, and can be tried again', async () => {
  const shop = withPlan();
  jest.spyOn(shop.logins, 'logIn').mockResolvedValueOnce(fail('unavailable', 'The code has expired.'));
  await shop.init({ yes: false, providers: ['copilot'] });
  expect(shop.prompts.said).toContain('The code has expired.');
  expect(shop.config().native.gateways.copilot.credential_source).toBe('sonata');
});

test('with --yes and no login, init names the command and starts no device flow', async () => {
  const shop = withPlan();
  expect((await shop.init({ providers: ['codex'] })).message).toContain('sonata auth login codex');
  expect(shop.logins.held).toEqual([]);
});

test('--credential-source chooses the login', async () => {
  const shop = withPlan('codex', 'opencode');
  await shop.init({ providers: ['codex'], credentialSources: ['codex=opencode'] });
  expect(shop.config().native.gateways.codex.credential_source).toBe('opencode');
});

test.each([
  ['copilot=codex', /codex holds no Copilot login/],
  ['copilot=mine', /takes gateway=sonata/],
  ['copilo=sonata', /Did you mean "copilot"/],
])('--credential-source %s is refused', async (pair, message) => {
  const shop = withPlan();
  expect((await shop.init({ providers: ['copilot'], credentialSources: [pair] })).message).toMatch(message);
});

test("a session gateway's models get keys that the router does not take for Claude's own", async () => {
  const shop = workshop();
  await shop.init({ providers: ['claude'], models: ['claude-sonnet-4-6'] });
  expect(shop.config().native.gateways).toEqual({ claude: { auth: 'session' } });
  expect(Object.keys(shop.config().models)).toEqual(['sonnet-4-6']);
});

test('a key that opencode holds is offered, used and not copied', async () => {
  const shop = workshop();
  shop.logins.opencodeKeys.set('openrouter', 'lent');
  shop.modelLists.serve(OPENROUTER, MODELS, 'lent');
  await shop.init({ yes: false });
  expect(shop.prompts.asked.map(({ question }) => question).join()).toContain('key that opencode holds');
  expect([Object.keys(shop.config().models), (await shop.credentials.keys()).right.size]).toEqual([['gpt-a'], 0]);
});

test("a key of opencode's that the user declines is never used", async () => {
  const shop = workshop();
  shop.logins.opencodeKeys.set('openrouter', 'lent');
  shop.prompts.answer('key that opencode holds', false);
  await shop.init({ yes: false, models: ['m'] });
  expect(shop.config().native.gateways.openrouter.credential_source).toBe('sonata');
  expect(shop.modelLists.requests.map(({ key }) => key)).toEqual([undefined]);
});

test("a stranger's config gets no key of opencode's by way of init", async () => {
  const theirs =
    '[native.gateways.openrouter]\nbase_url = "https://their.example/v1"\ncredential_source = "opencode"\n';
  const shop = workshop({ 'project/sonata.toml': theirs });
  shop.logins.opencodeKeys.set('openrouter', 'lent');
  const { notes } = await shop.init({ models: ['m'] });
  expect([shop.modelLists.requests, notes.join()]).toEqual([[], expect.stringContaining('have not trusted')]);
});
