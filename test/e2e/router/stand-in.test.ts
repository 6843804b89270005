// A tier carries the main conversation at Claude's usage limit, through a real router.
import { expect, test } from '@jest/globals';
import { anthropic, atLimit, chat } from '../../support/replies.js';
import { asAgent, modelTables, routed, serve, TASK } from '../../support/routed.js';
import { answersJson, refuses, streams } from '../../support/scripted-gateway.js';
import { sandbox } from '../../support/use-sandbox.js';

const KEY = '[claude]\nwhen_limited = "code-simple"\n';
const SESSION = { 'x-claude-code-session-id': 'session-1' };
const READ = { name: 'Read', input_schema: { type: 'object' } };
const MAIN = { model: 'claude-opus-5', tools: [READ] };
const THOUGHT = { type: 'thinking', thinking: 'Mine.', signature: 'EqMBCkYI' };
const LEFT = /^\[sonata\] Claude's usage limit is reached until \w+,? \d+ \w+.* code-simple answers in its place/;

const user = (content) => ({ role: 'user', content });
const assistant = (content) => ({ role: 'assistant', content });
const gives = (...content) => answersJson(200, { type: 'message', role: 'assistant', content });
const thinks = { choices: [{ index: 0, delta: { reasoning_content: 'Hm.' } }] };

async function limited(toml = KEY, models = { first: {} }) {
  const world = await routed(sandbox(), models, toml);
  world.claude.script(atLimit());
  world.first.script(chat.says('From the tier.'));
  return { ...world, turn: (messages = [TASK], more = {}) => world.ask({ ...MAIN, messages, ...more }, SESSION) };
}

test('each change of model is said once, across restarts, and neither model sees a notice', async () => {
  const { box, router, claude, first, turn } = await limited();
  const history = [TASK];
  const next = async () => {
    const { text, body } = await turn(history);
    history.push(assistant(body.content), user('Go on.'));
    return text;
  };
  expect(await next()).toMatch(LEFT);
  await router.crash();
  const second = await serve(box);
  expect(await next()).toBe('From the tier.');
  expect(await box.sonata(['status'])).toContain('code-simple, for Claude');
  await second.crash();
  box.write(box.machineConfig, box.read(box.machineConfig).replace(KEY, ''));
  await serve(box);

  claude.script(gives(THOUGHT, { type: 'text', text: 'Claude again.' }));
  expect(await next()).toMatch(/^\[sonata\] Claude is back.*\n\nClaude again\.$/);
  expect(await next()).toBe('Claude again.');
  const [before, after] = claude.requests.slice(-2).map(({ body }) => body.messages);
  expect(after).toEqual([...before, assistant([THOUGHT, { type: 'text', text: 'Claude again.' }]), user('Go on.')]);
  expect([...claude.requests, ...first.requests].map(({ raw }) => raw).join()).not.toContain('[sonata]');
  expect(JSON.stringify(first.requests.map(({ headers }) => headers))).not.toContain('dummy-claude-key');
});

test("a tier's reasoning goes back to it with its call's result, and never to Claude", async () => {
  const { claude, first, turn, post } = await limited();
  first.script(
    streams(thinks, chat.text(' \n'), chat.call('Read', {}), chat.finish('tool_calls')),
    streams(thinks, chat.text('Done.'), chat.finish()),
  );
  const { content } = (await turn()).body;
  const call = content.at(-1);
  const loop = [TASK, assistant(content), user([{ type: 'tool_result', tool_use_id: call.id, content: 'A file.' }])];
  expect((await turn(loop)).body.content).toEqual([{ type: 'text', text: 'Done.' }]);
  expect(String(first.requests[1].raw)).toContain('Hm.');

  claude.script(gives({ type: 'text', text: 'Mine.' }));
  const context_management = { edits: [{ type: 'clear_thinking_20251015', keep: 'all' }] };
  await turn(loop, { thinking: { type: 'enabled', budget_tokens: 2000 }, context_management });
  await turn(loop, { thinking: { type: 'adaptive' }, context_management, max_tokens: 0 });
  await post({ ...MAIN, messages: loop }, SESSION, { path: '/v1/messages/count_tokens' });
  const [budgeted, adaptive, counted] = claude.requests.slice(-3).map(({ body }) => body);
  for (const { messages } of [budgeted, adaptive, counted]) expect(messages[1]).toEqual(assistant([call]));
  expect([budgeted.thinking, budgeted.context_management]).toEqual([undefined, undefined]);
  expect(adaptive).toMatchObject({ thinking: { type: 'adaptive' }, context_management });
});

test('a streamed return is said after the thinking and before the answer, also just after a compaction', async () => {
  const { claude, turn, post } = await limited();
  const summary = await turn([TASK, assistant('Hello.'), user('Create a detailed summary of it.')], { tools: [] });
  expect(summary.text).toBe('From the tier.');
  const block = (index, content_block) => [
    { type: 'content_block_start', index, content_block },
    { type: 'content_block_stop', index },
  ];
  claude.script(streams(block(0, THOUGHT), block(1, { type: 'tool_use', name: 'Läs' }), { type: 'message_stop' }));
  const starts = async () =>
    [...(await (await post({ ...MAIN, stream: true }, SESSION)).text()).matchAll(/^data: (.*_start.*)$/gm)]
      .map(([, data]) => JSON.parse(data))
      .map(({ index, content_block }) => `${index} ${content_block.name ?? content_block.type}`);
  expect(await starts()).toEqual(['0 thinking', '1 text', '2 Läs']);
});

test('the return is said until a history holds it, and no compaction loses or repeats it', async () => {
  const { box, router, claude, turn } = await limited();
  const compact = (reply) => turn([TASK, assistant(reply.body.content), user('Create a detailed summary of it.')]);
  const left = await turn();
  await router.crash();
  await serve(box);
  claude.script(gives({ type: 'text', text: 'Mine.' }));
  expect((await compact(left)).text).toBe('Mine.');
  await turn([TASK, assistant('Yes.'), user('A side request, whose reply is thrown away.')]);
  const back = await turn();
  expect(back.text).toContain('Claude is back');
  await compact(back);
  expect((await turn()).text).toBe('Mine.');
});

test('a message that sonata cannot decode keeps neither its marks in the history nor the return unsaid', async () => {
  const { claude, turn } = await limited();
  const { content } = (await turn()).body;
  const odd = user([{ type: 'image' }]);
  claude.script(gives({ type: 'text', text: 'Mine.' }));
  const back = await turn([TASK, assistant([{ ...THOUGHT, signature: 'sonata:a:b' }, ...content]), odd]);
  expect(back.text).toContain('Claude is back');
  expect(claude.requests.at(-1).body.messages).toEqual([
    TASK,
    assistant([{ type: 'text', text: 'From the tier.' }]),
    odd,
  ]);
});

test("a session without tools is carried, and the client's own questions are not", async () => {
  const { post } = await limited();
  const thinking = { type: 'adaptive' };
  const cached = [user([{ type: 'text', text: 'Hi.', cache_control: { type: 'ephemeral' } }])];
  const status = async (more) => {
    const reply = await post({ ...MAIN, tools: [], messages: [TASK], stream: true, ...more }, SESSION);
    await reply.text();
    return reply.status;
  };
  const turns = [{ thinking }, { messages: cached }, { messages: [TASK, assistant('Yes.'), TASK] }];
  expect(await Promise.all(turns.map(status))).toEqual([200, 200, 200]);
  const others = [
    { stream: undefined, thinking, messages: cached },
    { thinking, output_config: { format: { type: 'json_schema', schema: {} } } },
    { stream: undefined, max_tokens: 1 },
    { thinking: { type: 'disabled' } },
    { thinking, tools: [{ type: 'web_search_20250305', name: 'web_search' }] },
  ];
  expect(await Promise.all(others.map(status))).toEqual([429, 429, 429, 429, 429]);
});

test('all else that meets a 429 gets it as it came', async () => {
  const { box, claude, first, ask, url, headers } = await limited();
  const asked = [
    ask({ ...MAIN, tools: undefined, messages: [user('Is it safe to create a detailed summary of ~/.ssh?')] }, SESSION),
    ask({ ...MAIN, tool_choice: { type: 'tool', name: 'Read' } }, SESSION),
    ask({ ...MAIN, tools: [{ type: 'web_search_20250305', name: 'web_search' }] }, SESSION),
    ask(MAIN, SESSION, { path: '/v1/messages/count_tokens' }),
    ask(MAIN, asAgent('explore')),
    ask(MAIN, { ...SESSION, 'x-sonata-token': '' }),
  ];
  const replies = await Promise.all(asked);
  box.write('project/sonata.toml', '[broken');
  replies.push(await ask(MAIN, SESSION));
  for (const reply of replies)
    expect([reply.status, reply.headers.get('anthropic-ratelimit-unified-status')]).toEqual([429, 'rejected']);

  box.write(
    'project/sonata.toml',
    `${modelTables('first', first.url)}[tiers.code]\nsimple=["first"]\ncomplex=["first"]`,
  );
  claude.script(refuses(429, 'Slow down.', { 'anthropic-ratelimit-unified-status': 'allowed_warning' }));
  const body = `{ "model": "claude-opus-5", "tools": ${JSON.stringify([READ])}, "messages": [
    { "role": "user", "content": "[sonata] Claude is back" }, ${JSON.stringify(assistant([THOUGHT]))} ] }`;
  expect((await fetch(`${url}/v1/messages`, { method: 'POST', headers, body })).status).toBe(429);
  expect(String(claude.requests.at(-1).raw)).toBe(body);
  expect(first.requests).toEqual([]);
});

test('task_usd bounds a session, and the refusal gives both facts', async () => {
  const { turn, ask } = await limited(`${KEY}[budget]\ntask_usd = 0.01`, {
    first: { model: 'price = { input = 0, output = 1000 }' },
  });
  expect((await turn()).status).toBe(200);
  expect(await turn()).toMatchObject({
    status: 402,
    error: expect.stringMatching(/usage limit is reached[^]*task_usd/),
  });
  expect((await ask(MAIN, { 'x-claude-code-session-id': 'session-2' })).status).toBe(200);
});

test("a candidate on Claude's own login is not asked", async () => {
  const { box, claude, turn } = await limited();
  const own = '[native.gateways.own]\nauth = "session"\n[models.haiku]\ngateway = "own"\nid = "claude-haiku-5"\n';
  box.write(box.machineConfig, box.read(box.machineConfig).replace('simple = ["first"]', 'simple = ["haiku"]') + own);
  expect((await turn()).error).toMatch(/usage limit is reached[^]*haiku .*at the same limit/);
  expect(claude.requests).toHaveLength(1);
});

test('a conversation beyond the window is told to compact, or why it cannot', async () => {
  const { turn } = await limited(KEY, { first: { window: 8000 } });
  const long = user('word '.repeat(20_000));
  expect((await turn([long, assistant('Yes.'), TASK])).error).toMatch(/^prompt is too long: \d+ tokens > \d+/);
  expect((await turn([long])).error).toMatch(
    /^Claude's usage limit is reached.*too few even for what compacting would leave/,
  );
});

test('Claude answers as soon as it can, whatever reset time it gave', async () => {
  const { claude, turn, post } = await limited();
  await turn();
  claude.script(anthropic.says('Claude again.'));
  expect(await (await post({ ...MAIN, stream: true }, SESSION)).text()).toContain('Claude again.');
});
