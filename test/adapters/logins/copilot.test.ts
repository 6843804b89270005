import { expect, test } from '@jest/globals';
import { HttpResponse } from 'msw';
import { chat } from '../dialects/frames.js';
import { stream } from './providers.js';
import { OPENCODE, subscriber } from './subscriber.js';

function withOpencode(refresh = 'gho_secret') {
  const user = subscriber({ auth: 'copilot-oauth' }, ['claude-x', 'gpt-x', 'gemini-x']);
  user.box.write(OPENCODE, JSON.stringify({ 'github-copilot': { type: 'oauth', access: '', refresh, expires: 0 } }));
  return user;
}

test.each(['gho_secret', 'ghu_secret'])(
  'with a %s token, each model has its own dialect, by one list',
  async (token) => {
    const { ask, copilot } = withOpencode(token);
    const answers = await Promise.all(['m0', 'm1', 'm2'].map((model) => ask({ model })));
    expect(answers.map(({ text }) => text)).toEqual(['/v1/messages', '/responses', '/chat/completions']);
    expect([copilot.listings, copilot.exchanges]).toEqual([1, token === 'ghu_secret' ? 1 : 0]);
    expect(copilot.calls.map(({ body }) => body.max_tokens ?? body.max_output_tokens)).toEqual([500, 500, 500]);
  },
);

test('a short-lived token is exchanged again when it expires, and when it is refused', async () => {
  const { ask, copilot, clock } = withOpencode('ghu_secret');
  await ask();
  await clock.advance(1_800_000);
  expect([(await ask()).text, copilot.exchanges]).toEqual(['/v1/messages', 2]);
  copilot.exchanges += 1;
  expect((await ask()).text).toBe('/v1/messages');
});

test.each(['gho_revoked', 'ghu_revoked'])('a %s token names the command that renews it', async (token) => {
  const { ask } = withOpencode(token);
  expect((await ask({ model: 'm0' })).refusal.message).toMatch(/run: opencode auth login$/);
  expect((await ask()).text).toBe('Spare.');
});

test('headers say who began a request and that it has images, and opaque reasoning goes back', async () => {
  const { ask, copilot } = withOpencode();
  const thought = [chat.delta({ reasoning_text: 'Hm.' }), chat.delta({ reasoning_opaque: 'SEALED' })];
  copilot.replies.push(stream([...thought, chat.call(0, 'c1', 'Read', '{}'), ...chat.end('tool_calls')]));
  const { events } = await ask({ model: 'm2' });
  const [thinking, { signature }, call] = events;
  const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'UE5H' } };
  const messages = [
    { role: 'user', content: 'Look.' },
    { role: 'assistant', content: [{ type: 'thinking', thinking: thinking.text, signature }, call] },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: call.id, content: [image] }] },
  ];
  await ask({ model: 'm2', messages });
  await ask({ model: 'm2' }, { agent: 'a' });
  expect(copilot.calls.map(({ headers }) => [headers['x-initiator'], headers['copilot-vision-request']])).toEqual([
    ['user', undefined],
    ['agent', 'true'],
    ['agent', undefined],
  ]);
  expect(copilot.calls[1].body.messages[1]).toMatchObject({ reasoning_text: 'Hm.', reasoning_opaque: 'SEALED' });
});

test('a used-up allowance cools the plan until its reset', async () => {
  const { ask, copilot, activity } = withOpencode();
  const headers = { 'x-quota-snapshot-premium_interactions': 'ent=300&rem=0.0&rst=2030-02-01T00%3A00%3A00Z' };
  copilot.replies.push(HttpResponse.json({ error: { code: 'quota_exceeded' } }, { status: 402, headers }));
  expect([(await ask()).text, copilot.calls.length]).toEqual(['Spare.', 1]);
  expect(activity().cooling).toMatchObject([{ name: 'gateway plan', kind: 'quota', until: Date.UTC(2030, 1) }]);
});

test('the device flow slows down when told to, and its login lists the models that are offered', async () => {
  const { logins, waitOut, clock } = subscriber({ auth: 'copilot-oauth' });
  const [shown, began] = [[], clock.now()];
  await waitOut(logins.logIn('copilot-oauth', 'plan', (code) => shown.push(code)));
  expect(shown).toEqual([{ url: 'https://github.com/login/device', code: 'WXYZ-9876' }]);
  expect(clock.now() - began).toBeGreaterThanOrEqual(20_000);
  const { models } = await logins.models(logins.own().right[0]);
  expect(models.map(({ id }) => id)).toEqual(['claude-x', 'gpt-x', 'gemini-x']);
});

test('a login that the user denies stores nothing', async () => {
  const { logins, waitOut, copilot } = subscriber({ auth: 'copilot-oauth' });
  copilot.polls = [{ error: 'access_denied' }];
  const { left } = await waitOut(logins.logIn('copilot-oauth', 'plan', () => {}));
  expect([left.message.includes('access_denied'), logins.own().right]).toEqual([true, []]);
});
