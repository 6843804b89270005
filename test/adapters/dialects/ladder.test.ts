// The router with the real dialects, before gateways that refuse in words of their own.
import { describe, expect, test } from '@jest/globals';
import { createGateways } from '../../../src/adapters/dialects/gateways.js';
import { LADDER_PAUSE_MS } from '../../../src/domain/routing/climb.js';
import { MOST_RUNGS } from '../../../src/domain/routing/ladder.js';
import { ADJUSTMENTS_MS } from '../../../src/domain/routing/model-adjustments.js';
import { conversationOf, fakeRouter } from '../../domain/routing/fake-router.js';
import { REPLIES } from './frames.js';
import { assistant, DIALECTS, PDF, TASK, text, tool, toolResult, toolUse, user, wireText } from './harness.js';

const MODELS = {
  chat: { id: 'claude-behind-chat' },
  anthropic: { gatewayKeys: { provider: 'anthropic' } },
  responses: { api: 'responses', id: 'gpt-6' },
  gemini: { api: 'google' },
};
const image = (data) => ({ type: 'image', source: { type: 'base64', media_type: 'image/png', data } });
const read = (id, content, ...said) => [assistant([toolUse(id)]), user([toolResult(id, content), ...said])];
const RICH = {
  max_tokens: 32_000,
  system: [{ ...text('Be brief.'), cache_control: { type: 'ephemeral' } }],
  tools: [tool('Read', { path: { type: 'string', pattern: 'PATTERN' } })],
  tool_choice: { type: 'any' },
  output_config: { format: { type: 'json_schema', schema: { type: 'object' } } },
  messages: [TASK, ...read('a', [image('OLDIMAGE'), PDF]), ...read('b', [image('NEWIMAGE')], text('A reminder.'))],
};
const KEPT = ['PATTERN', 'UERG', 'OLDIMAGE', 'NEWIMAGE', '32000'];

/** `judge` gives the status and words with which a body is refused, or nothing. */
function behind(judge, dialect = 'chat', others = {}) {
  const router = fakeRouter({ first: MODELS[dialect], ...others });
  const bodies = [];
  const stream = async ({ url, body: pieces }) => {
    const body = Buffer.concat(pieces).toString();
    bodies.push(body);
    const [status = 200, message = 'Nein.', frames] = judge(body, url) || [];
    const reply =
      status === 200 ? wireText(frames ?? REPLIES[dialect](['Done.'], [])) : JSON.stringify({ error: { message } });
    return { status, headers: {}, read: async (take) => void take(reply) };
  };
  router.ports.gateways = createGateways({ clock: router.clock, http: { stream } });
  router.restart();
  async function turn(fields = RICH, options = {}) {
    bodies.length = 0;
    const reply = await router.ask(fields, options);
    return { ...reply, calls: bodies.length, last: bodies.at(-1) };
  }
  return { ...router, turn, steps: () => router.adjustmentStore.all().flatMap(({ adjustments }) => adjustments.steps) };
}
const refusing =
  (pattern, ...refusal) =>
  (body) =>
    pattern.test(body) && (refusal.length > 0 ? refusal : [400]);

describe.each(DIALECTS)('over %s', (dialect) => {
  test.each([
    ['schema-keywords', /PATTERN/, ['PATTERN']],
    ['pdfs', /UERG/, ['UERG']],
    ['images:1', /OLDIMAGE.*NEWIMAGE/, ['OLDIMAGE']],
    ['images:0', /IMAGE/, ['OLDIMAGE', 'NEWIMAGE']],
    ['cap:8192', /32000/, ['32000']],
    ['forced-choice', /tool_choice|toolConfig/, []],
    ['reply-schema', /json_schema|responseJsonSchema/, []],
    ['role-order', /^(?!.*Noted)/, []],
  ])('%s alone is found, and paid for once', async (step, pattern, lost) => {
    const { turn, steps, restart } = behind(refusing(pattern), dialect);
    const { text, last } = await turn();
    expect([text, steps()]).toEqual(['Done.', [step]]);
    expect(KEPT.filter((part) => !last.includes(part))).toEqual(lost);
    for (const words of ['Fix the test.', 'Be brief.', 'A reminder.']) expect(last).toContain(words);
    expect(last.includes('was left out')).toBe(/pdfs|images/.test(step));
    restart();
    expect(await turn()).toMatchObject({ calls: 1, last });
  });
});

test.each([
  ['cache-markers', 'chat', /cache_control/, {}],
  ['cache-markers', 'anthropic', /cache_control/, {}],
  ['null-content', 'chat', /"content":null/, {}],
  ['developer-role', 'responses', /developer/, {}],
  ['optional-fields', 'chat', /stream_options/, {}],
  ['rare-levels', 'chat', /xhigh/, { model: 'first@xhigh' }],
  ['effort', 'chat', /reasoning_effort/, { model: 'first@high' }],
  ['effort', 'anthropic', /"thinking"/, { thinking: { type: 'adaptive' } }],
])('%s is found over %s', async (step, dialect, pattern, fields) => {
  const { turn, steps } = behind(refusing(pattern, 422), dialect);
  expect([(await turn({ ...RICH, ...fields })).text, steps()]).toEqual(['Done.', [step]]);
});

test('words choose where to start, and wrong ones only cost a call', async () => {
  expect((await behind(refusing(/UERG/, 400, 'No PDF here')).turn()).calls).toBe(2);
  const misled = behind(refusing(/PATTERN/, 400, 'No PDF here'));
  await misled.turn();
  expect(misled.steps()).toEqual(['schema-keywords']);
});

test('two faults that are refused in two ways are both found at once', async () => {
  const { turn, steps } = behind((body) => refusing(/UERG/, 400, 'Eins.')(body) || refusing(/PATTERN/)(body));
  await turn();
  expect([steps(), (await turn()).calls]).toEqual([['pdfs', 'schema-keywords'], 1]);
});

test('steps that passed only together are thinned out to the needed ones', async () => {
  const { turn, steps } = behind(refusing(/UERG|PATTERN/));
  for (let turns = 0; turns < 10; turns++) expect((await turn()).text).toBe('Done.');
  expect([steps(), (await turn()).calls]).toEqual([['schema-keywords', 'pdfs'], 1]);
});

test('a step that brings a refusal of its own is taken back', async () => {
  const { turn, steps } = behind((body) => refusing(/"content":""/, 400, 'Leer.')(body) || refusing(/PATTERN/)(body));
  await turn({ tools: RICH.tools, messages: [TASK, ...read('a', 'text')] });
  expect(steps()).toEqual(['schema-keywords']);
});

test("past a limit on tools, the client's own and the used ones stay, and the model is told", async () => {
  const tools = [...Array.from({ length: 60 }, (_, n) => tool(`mcp__a__t${n}`)), tool('Read')];
  const messages = [TASK, assistant([toolUse('a', 'mcp__a__t59')]), user([toolResult('a')])];
  const { turn } = behind((body) => JSON.parse(body).tools.length > 40 && [400, '61 sind mehr als 40.']);
  const { last, calls } = await turn({ tools, messages });
  const names = JSON.parse(last).tools.map((each) => each.function.name);
  expect([calls, names.length, names.slice(-2)]).toEqual([2, 40, ['mcp__a__t59', 'Read']]);
  expect(last).toContain('21 tools were left out');
});

describe('a refusal with no hint', () => {
  const PLAIN = { max_tokens: 32_000, tools: RICH.tools };
  const tools = Array.from({ length: 50 }, (_, n) => tool(`mcp__a__t${n}`));

  test.each([
    [402, 'schema-keywords', ({ tools }) => JSON.stringify(tools).includes('PATTERN'), PLAIN],
    [403, 'cap:8192', (body) => body.max_tokens > 8192, PLAIN],
    [500, 'optional-fields', (body) => body.stream_options, PLAIN],
    [400, 'cap:2048', (body) => (body.max_tokens ?? body.max_completion_tokens) > 2048, PLAIN],
    [400, 'cap-field', (body) => body.max_tokens, PLAIN],
    [422, 'tools:32', (body) => body.tools.length > 40, { tools }],
  ])('as a %d ends with %s alone', async (status, step, refuses, fields) => {
    const { turn, steps } = behind((body) => refuses(JSON.parse(body)) && [status]);
    for (let turns = 0; turns < 10; turns++) await turn(fields);
    expect([steps(), await turn(fields)]).toMatchObject([[step], { calls: 1, text: 'Done.' }]);
  });

  test("as a 402 leaves the gateway's other models in use", async () => {
    const { turn, activity } = behind(refusing(/claude-behind-chat/, 402), 'chat', { second: { gateway: 'first' } });
    expect([(await turn()).text, activity().cooling.map(({ name }) => name)]).toEqual(['Done.', ['first']]);
  });
});

test.each(['Field names are case-sensitive', 'That field is prohibited here'])(
  '"%s" is no content filter',
  async (said) => {
    expect((await behind(refusing(/PATTERN/, 400, said)).turn()).text).toBe('Done.');
  },
);

test.each([
  [400, 'context deadline exceeded'],
  [500, 'context canceled after 30000'],
  [400, 'Timeout: prompt processing exceeded 60000'],
  [400, 'Rejected, ref 49152'],
  [400, 'input[3].call_id: string too long'],
])('%d "%s" is no overflow', async (...refusal) => {
  const { turn, adjustmentStore } = behind(() => refusal);
  const reply = await turn({ max_tokens: 32_000, messages: conversationOf(50_000) });
  expect(reply.refusal.message).not.toMatch(/prompt is too long/);
  expect(adjustmentStore.all()).toEqual([]);
});

describe('memory', () => {
  test('it expires', async () => {
    const { turn, clock } = behind(refusing(/UERG/, 400, 'No PDF here'));
    await turn();
    await clock.advance(ADJUSTMENTS_MS);
    expect((await turn()).calls).toBe(2);
  });

  test.each([
    [/OLDIMAGE/, 413, 'Zu viel.'],
    [/32000/, 402, 'Guthaben reicht für 9000 statt 32000.'],
    [/IMAGE/, 400, 'Could not decode the image'],
  ])('what held for one request is not kept: %s, %d', async (...refusal) => {
    const { turn, adjustmentStore } = behind(refusing(...refusal));
    expect([(await turn()).text, adjustmentStore.all()]).toEqual(['Done.', []]);
    expect((await turn()).calls).toBe(2);
  });

  test('one bad image does not blind a model that has seen others', async () => {
    const { turn, adjustmentStore } = behind(refusing(/BROKEN/));
    await turn();
    expect([(await turn({ messages: [user([image('BROKEN')])] })).text, adjustmentStore.all()]).toEqual(['Done.', []]);
  });
});

describe('images', () => {
  const second = { second: {} };

  test.each([400, 403, 500])(
    'after a %d, a candidate that sees them is preferred, and nothing cools',
    async (status) => {
      const { turn, activity } = behind(
        (body, url) => url.includes('first') && refusing(/IMAGE/, status, 'No vision')(body),
        'chat',
        second,
      );
      expect((await turn()).last).toContain('OLDIMAGE');
      expect(activity().cooling).toEqual([]);
    },
  );

  test('they are left out after all if that candidate cannot answer', async () => {
    const { turn } = behind((body, url) => (url.includes('second') ? [401] : refusing(/IMAGE/)(body)), 'chat', second);
    expect((await turn()).text).toBe('Done.');
  });
});

describe('calls that cannot help', () => {
  const fourTries = async ({ turn }) =>
    [await turn(), await turn(), await turn(), await turn()].map(({ calls }) => calls);

  test.each([
    [401, 'Nein.', [1, 1, 1, 1]],
    [403, 'Invalid API key', [1, 1, 1, 1]],
    [402, 'Insufficient balance', [1, 1, 1, 1]],
    [400, 'Flagged by moderation', [1, 1, 1, 1]],
    [503, 'Nein.', [1, 1, 1, 1]],
    [402, 'Nein.', [2, 1, 1, 1]],
    [403, 'Nein.', [2, 1, 1, 1]],
    [500, 'Nein.', [1, 2, 1, 1]],
  ])('%d %s', async (status, message, calls) => {
    expect(await fourTries(behind(() => [status, message]))).toEqual(calls);
  });

  test('a 500 that passes by itself costs the request nothing', async () => {
    let calls = 0;
    const { turn, adjustmentStore } = behind(() => calls++ === 0 && [500]);
    await turn();
    expect([(await turn()).last.includes('OLDIMAGE'), adjustmentStore.all()]).toEqual([true, []]);
  });

  test('a 500 that the request causes is got past on the second try', async () => {
    const { turn } = behind(refusing(/UERG/, 500));
    expect([(await turn()).kind, (await turn()).kind]).toEqual(['refused', 'answered']);
  });

  test('a request that no form gets through climbs once in a while, and gets its first refusal', async () => {
    let calls = 0;
    const { turn, clock, adjustmentStore } = behind(() => [400, `Nein, Anfrage ${++calls}.`]);
    const first = await turn();
    expect([first.refusal.message, adjustmentStore.all()]).toEqual(['Nein, Anfrage 1.', []]);
    expect(first.calls).toBeLessThanOrEqual(MOST_RUNGS + 1);
    expect(await fourTries({ turn })).toEqual([1, 1, 1, 1]);
    await clock.advance(LADDER_PAUSE_MS);
    expect((await turn()).calls).toBe(first.calls);
  });

  test('a reply that has begun is not asked for again', async () => {
    const frames = [
      { choices: [{ delta: { content: 'Let me' } }] },
      { error: { code: 400, message: 'Unsupported: stream_options' } },
    ];
    expect((await behind(() => [200, '', frames]).turn()).calls).toBe(1);
  });
});
