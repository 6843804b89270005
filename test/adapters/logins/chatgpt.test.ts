import { chmodSync, lstatSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { HttpResponse } from 'msw';
import { statusView } from '../../../src/adapters/cli/views/status.js';
import { logIn } from '../../../src/app/auth/log-in.js';
import { listAccess, removeKeys } from '../../../src/app/auth/manage-keys.js';
import { reportStatus } from '../../../src/app/reports/report-status.js';
import { FakeRuns } from '../../fakes/runs.js';
import { FakeTeam } from '../../fakes/team.js';
import { responses } from '../dialects/frames.js';
import { codexFile, says, stream } from './providers.js';
import { CODEX, OPENCODE, subscriber } from './subscriber.js';

const HOUR = 3_600_000;
const EXPIRED = -HOUR;

function withCodex(lifeMs = HOUR, ids = undefined) {
  const user = subscriber({ auth: 'codex-oauth', price: { input: 1, output: 2 } }, ids);
  user.box.write(CODEX, codexFile(user.chatGpt.issue(lifeMs)), 0o640);
  return user;
}
const alone = (user) => user.ask({ model: 'm0' });

test('a request holds nothing that the Codex backend refuses, and its work is covered', async () => {
  const { ask, chatGpt, store, box } = withCodex();
  const before = box.read(CODEX);
  const { text } = await ask({ system: 'Be brief.', temperature: 0.2, top_p: 0.9, metadata: { user_id: 'me' } });
  expect([text, chatGpt.calls.length, chatGpt.refreshes, box.read(CODEX)]).toEqual(['From ChatGPT.', 1, 0, before]);
  expect((await store.recent({ since: 0 }, 9)).right[0].cost).toEqual({
    priced: 0,
    covered: 120_000,
    unpricedTokens: 0,
  });
});

describe('an expired token', () => {
  test("is renewed once for sixteen agents, and codex's file keeps its fields and mode", async () => {
    const { ask, chatGpt, box, stored } = withCodex(EXPIRED);
    const answers = await Promise.all(Array.from({ length: 16 }, (_, at) => ask({}, { agent: `a${at}` })));
    expect([new Set(answers.map(({ text }) => text)), chatGpt.refreshes]).toEqual([new Set(['From ChatGPT.']), 1]);
    const tokens = { access_token: chatGpt.live.access, refresh_token: chatGpt.live.refresh, account_id: 'acct-1' };
    expect(stored(CODEX)).toMatchObject({ auth_mode: 'chatgpt', OPENAI_API_KEY: null, later: [1], tokens });
    expect([statSync(box.path(CODEX)).mode & 0o777, readdirSync(box.path('.codex'))]).toEqual([0o640, ['auth.json']]);
  });

  test("is written back among opencode's entries, with one that was added meanwhile", async () => {
    const { ask, chatGpt, box, stored, clock } = subscriber({ auth: 'codex-oauth' }, undefined, (box) => ({
      XDG_DATA_HOME: box.path('data'),
    }));
    const { access_token: access, refresh_token: refresh } = chatGpt.issue(EXPIRED);
    const [file, openai] = ['data/opencode/auth.json', { type: 'oauth', access, refresh, expires: 1, mine: true }];
    box.write(file, JSON.stringify({ openai }));
    chatGpt.afterRefresh = () => box.write(file, JSON.stringify({ openai, groq: { type: 'api', key: 'k' } }));
    expect((await ask()).text).toBe('From ChatGPT.');
    expect(stored(file)).toEqual({
      openai: { ...openai, ...chatGpt.live, expires: clock.now() + HOUR },
      groq: { type: 'api', key: 'k' },
    });
  });

  test('is written through a link', async () => {
    const { ask, chatGpt, box, stored } = subscriber({ auth: 'codex-oauth' });
    box.write('vault/auth.json', codexFile(chatGpt.issue(EXPIRED)));
    mkdirSync(box.path('.codex'));
    symlinkSync(box.path('vault/auth.json'), box.path(CODEX));
    await ask();
    expect(lstatSync(box.path(CODEX)).isSymbolicLink()).toBe(true);
    expect(stored('vault/auth.json').tokens.refresh_token).toBe('secret-refresh-2');
  });

  test('is saved though the client hangs up', async () => {
    const { ask, chatGpt, stored } = withCodex(EXPIRED);
    const client = new AbortController();
    chatGpt.afterRefresh = () => client.abort();
    expect((await ask({}, { signal: client.signal })).kind).toBe('abandoned');
    expect(stored(CODEX).tokens.refresh_token).toBe('secret-refresh-2');
  });

  test('is not spent when its file cannot be written', async () => {
    const user = withCodex(EXPIRED);
    chmodSync(user.box.path(CODEX), 0o400);
    expect((await alone(user)).refusal.message).toMatch(/auth\.json cannot be written.*Make it writable/);
    expect(user.chatGpt.refreshes).toBe(0);
  });

  test('is kept in memory when saving fails, and saved with the next request', async () => {
    const { ask, chatGpt, box, stored } = withCodex(EXPIRED);
    const whole = box.read(CODEX);
    chatGpt.afterRefresh = () => box.write(CODEX, '{"tok');
    expect((await ask()).text).toBe('From ChatGPT.');
    box.write(CODEX, whole);
    expect([(await ask()).text, chatGpt.refreshes]).toEqual(['From ChatGPT.', 1]);
    expect(stored(CODEX).tokens.refresh_token).toBe('secret-refresh-2');
  });

  test('does not bring back a login that the user ended meanwhile', async () => {
    const { ask, chatGpt, box } = withCodex(EXPIRED);
    chatGpt.afterRefresh = () => rmSync(box.path(CODEX));
    await ask();
    expect(box.exists(CODEX)).toBe(false);
  });

  test('that codex renewed a moment earlier is taken from its file', async () => {
    const { ask, chatGpt, box } = withCodex(EXPIRED);
    chatGpt.beforeRefresh = () => box.write(CODEX, codexFile(chatGpt.issue()));
    expect((await ask()).text).toBe('From ChatGPT.');
  });

  test.each([
    ['a 503', () => new HttpResponse('down', { status: 503 })],
    ['a 429', () => new HttpResponse('{}', { status: 429 })],
    ["a firewall's page", () => new HttpResponse('<html>', { status: 403 })],
    ['a dropped connection', () => HttpResponse.error()],
  ])('is no dead login after %s', async (_, failure) => {
    const user = withCodex(EXPIRED);
    user.chatGpt.beforeRefresh = failure;
    const { refusal } = await alone(user);
    expect([refusal.kind, refusal.message.includes('codex login')]).toEqual(['overloaded', false]);
    user.chatGpt.beforeRefresh = () => undefined;
    expect((await alone(user)).text).toBe('From ChatGPT.');
  });
});

describe('a 401', () => {
  test('is followed by one renewal and one more try', async () => {
    const { ask, chatGpt } = withCodex();
    chatGpt.live.access = 'revoked';
    expect([(await ask()).text, chatGpt.refreshes, chatGpt.calls.length]).toEqual(['From ChatGPT.', 1, 2]);
  });

  test('that goes on does not spend a token for each request, or show one', async () => {
    const user = withCodex();
    const revoke = (user.chatGpt.afterRefresh = () => void (user.chatGpt.live.access = 'revoked'));
    revoke();
    const refusals = [await alone(user), await alone(user), await alone(user)].map(({ refusal }) => refusal.message);
    expect(user.chatGpt.refreshes).toBe(1);
    expect(refusals[0]).toMatch(/Bad token.*run: codex login$/);
    const ledger = await user.store.recent({ since: 0 }, 9);
    expect(JSON.stringify([refusals, ledger, user.activity()])).not.toMatch(/secret|e30\./);
  });
});

test('a dead login names its command, the tier moves on, and a new login is used at once', async () => {
  const user = withCodex(EXPIRED);
  const { ask, chatGpt, box } = user;
  chatGpt.issue();
  expect((await ask()).text).toBe('Spare.');
  const { message } = (await alone(user)).refusal;
  expect(message).toMatch(/codex's ChatGPT login has ended\. To log in again, run: codex login$/);
  expect(chatGpt.refreshes).toBe(1);
  box.write(CODEX, codexFile(chatGpt.issue()));
  expect((await ask({}, { session: 'new' })).text).toBe('From ChatGPT.');
});

test.each([
  [undefined, 'sonata auth login plan'],
  ['codex', 'codex login'],
  ['opencode', 'opencode auth login'],
])('with no login at the source %s, the refusal says to run %s', async (source, command) => {
  const user = subscriber({ auth: 'codex-oauth', ...(source && { credential_source: source }) });
  expect((await alone(user)).refusal.message).toContain(`Run: ${command}`);
});

test("a firewall's page in place of a reply is no dead login", async () => {
  const user = withCodex();
  user.chatGpt.replies.push(new HttpResponse('<html><title>Just a moment...</title>', { status: 403 }));
  const { refusal } = await alone(user);
  expect([refusal.kind, refusal.message.includes('codex login')]).toEqual(['overloaded', false]);
});

test('a plan that does not include Codex is not worth a retry', async () => {
  const user = withCodex();
  user.chatGpt.replies.push(HttpResponse.json({ error: { type: 'usage_not_included' } }, { status: 429 }));
  expect((await alone(user)).refusal.kind).toBe('forbidden');
});

describe('a plan', () => {
  const exhausted = (now) => ({ type: 'usage_limit_reached', message: 'Limit.', resets_at: (now + 3 * HOUR) / 1000 });

  test.each([
    ['a 429', (error) => HttpResponse.json({ error }, { status: 429 })],
    ['a failed response', (error) => stream([responses.end({ error }, 'failed')])],
  ])('that has run out by %s cools with all its models until its reset, across a renewal', async (_, reply) => {
    const { ask, chatGpt, clock, box } = withCodex(HOUR, ['gpt-a', 'gpt-b']);
    chatGpt.replies.push(reply(exhausted(clock.now())));
    expect((await ask()).text).toBe('Spare.');
    await clock.advance(3 * HOUR - 1000);
    box.write(CODEX, codexFile(chatGpt.issue()));
    expect([(await ask({}, { session: 'b' })).text, chatGpt.calls.length]).toEqual(['Spare.', 1]);
    await clock.advance(1000);
    expect((await ask({}, { session: 'c' })).text).toBe('From ChatGPT.');
  });

  test('shows in status what is left, and when it resets', async () => {
    const user = withCodex();
    const now = user.clock.now();
    const headers = { 'used-percent': 42, 'window-minutes': 300, 'reset-at': (now + 2 * HOUR) / 1000 };
    user.chatGpt.replies.push(
      says(
        'Hi.',
        Object.entries(headers).map(([name, value]) => [`x-codex-primary-${name}`, value]),
      ),
    );
    await user.ask();
    const routerProcess = {
      find: async () => ({ pid: 1, port: 4100, startedAt: now }),
      activity: async () => ({
        _tag: 'Right',
        right: user.activity(),
      }),
    };
    const status = (
      await reportStatus({ ...user, routerProcess, runs: new FakeRuns(), team: new FakeTeam() }, { directory: '/work' })
    ).right;
    expect(statusView(status, { paint: (_, text) => text })).toMatch(/plan +5-hour +58% left +resets [\d:]+ \(2 h\)/);
    await user.clock.advance(2 * HOUR);
    expect(user.activity().quotas).toEqual([]);
  });
});

describe('an empty completion', () => {
  const empty = () => stream([...responses.items([responses.reasoning('SEALED', 'Hm.')]), responses.end()]);

  test('is retried and leaves no trace, also in a live stream', async () => {
    const user = withCodex();
    user.chatGpt.replies.push(empty());
    expect((await alone(user)).events).toEqual([{ type: 'text', text: 'From ChatGPT.' }]);
  });

  test('is failed over the second time', async () => {
    const { ask, chatGpt } = withCodex();
    chatGpt.replies.push(empty(), empty());
    expect([(await ask()).text, chatGpt.calls.length]).toEqual(['Spare.', 2]);
  });
});

test("auth login keeps a private login that wins over codex's, and auth remove deletes only that", async () => {
  const user = withCodex();
  const { box, logins } = user;
  box.write(OPENCODE, '{}');
  const [theirs, shown] = [box.read(CODEX), []];
  const done = await user.waitOut(logIn(user, { gateway: 'plan', directory: '/work' }, (text) => shown.push(text)));
  expect(shown[0]).toMatch(/auth\.openai\.com\/codex\/device.*ABCD-1234/);
  expect([done.right.email, statSync(`${box.state}/logins.json`).mode & 0o777]).toEqual(['me@example.com', 0o600]);
  await user.clock.advance(2 * HOUR);
  expect([(await user.ask()).text, user.chatGpt.refreshes]).toEqual(['From ChatGPT.', 1]);
  expect((await logins.models(logins.own().right[0])).models).toEqual([
    { id: 'gpt-a', contextWindow: 272_000, callsTools: true },
  ]);

  const listed = async () => (await listAccess(user, '/work')).right.gateways[0].logins;
  expect(await listed()).toEqual(["sonata's ChatGPT login (me@example.com)"]);
  expect((await removeKeys(user, 'plan')).right.removedLogin).toBe(true);
  expect(await listed()).toEqual(["codex's ChatGPT login (me@example.com)"]);
  expect([(await removeKeys(user, 'plan')).left.kind, box.read(CODEX)]).toEqual(['not-found', theirs]);
});
