import { expect, test } from '@jest/globals';
import { createStore } from '../../../src/adapters/store/sql-store.js';
import { interactiveClaude } from '../../support/interactive-claude.js';
import { atLimit, chat } from '../../support/replies.js';
import { configure } from '../../support/routed.js';
import { hang, refuses, streams } from '../../support/scripted-gateway.js';
import { faultsIn, strictAnthropic as anthropic } from '../../support/strict-anthropic.js';
import { KEYS } from '../../support/terminal.js';
import { sandbox } from '../../support/use-sandbox.js';

const LAUNCHED = 'Async agent launched';
const HANDED_BACK = 'Report delivered';
const DONE_BY_FIRST = '[sonata] Work done by first (first/';
const JUDGED = '[claude]\njudge = "judge"';
const PRICED = { model: 'price = { input = 1, output = 1 }' };

const task = (subagent_type, prompt) => ({ subagent_type, description: 'Do the task', prompt });
const handsBack = (message) => chat.calls('SubagentHandback', { message });
const hasSeen = (gateway, text) => gateway.requests.some(({ raw }) => raw.includes(text));

/** Gives the reply of the last cue that the conversation holds. Agents in the background ask in no fixed order. */
const onCue = (replies) => (response, request) => {
  const conversation = JSON.stringify(request.body.messages);
  const [, reply] = Object.entries(replies).findLast(([cue]) => conversation.includes(cue)) ?? [];
  return (reply ?? refuses(400, 'the conversation holds no cue'))(response, request);
};

/** A command that no rule allows, so that auto mode needs a verdict on it. */
const makes = (file) =>
  chat.calls('Bash', { command: `node -e "fs.writeFileSync('${file}', ''); console.log('made', '${file}')"` });

/** A judge's answer on the one call in question. */
const flagsOnly = (text) => (response, request) => {
  const [call] = request.body.messages.at(-1).content.match(/^{"judge":.*/m);
  return chat.says(call.includes(text) ? '1: flag: Nobody asked for that file.' : '1: pass')(response);
};

const DELEGATES = onCue({
  'Delegate it.': anthropic.calls('Agent', task('code-simple', 'The task.')),
  [LAUNCHED]: anthropic.says('It is under way.'),
  'My report.': anthropic.says('It has reported.'),
});

/** A routed machine. `code-simple` is served by `first`, and `code-complex` by `second`. */
async function machine(toml = '', env = {}) {
  const box = sandbox();
  const world = await configure(
    box,
    { first: PRICED, judge: PRICED, second: PRICED },
    `[budget]\ndaily_usd = 5\n${toml}`,
  );
  world.judge.script(flagsOnly('flagged.txt'));
  box.write('.claude/settings.json', JSON.stringify({ env }));
  await box.sonata(['sync']);
  await box.sonata(['route', 'on', '--global']);
  const open = (args = []) => interactiveClaude(box, { anthropicUrl: world.claude.url, args });
  return { box, open, ...world };
}

test('the judge passes one command and flags another, and a report in plain text reaches Claude', async () => {
  const { box, open, claude, first, judge } = await machine(JUDGED);
  claude.script(DELEGATES);
  first.script(
    onCue({
      'The task.': makes('passed.txt'),
      'made passed.txt': makes('flagged.txt'),
      'Nobody asked for that file.': chat.says('My report.'),
      [HANDED_BACK]: chat.says('Finished.'),
    }),
  );
  const session = await open();
  await session.say('Delegate it.');
  await session.shows('It has reported.');
  expect([box.exists('project/passed.txt'), box.exists('project/flagged.txt')]).toEqual([true, false]);
  expect([hasSeen(judge, 'Delegate it.'), hasSeen(judge, 'made passed.txt')]).toEqual([true, false]);
  expect([hasSeen(claude, DONE_BY_FIRST), hasSeen(judge, DONE_BY_FIRST)]).toEqual([true, false]);
  // The main thread has Anthropic's own verdicts, and the client's classifier is never asked.
  const turns = claude.requests.filter(({ body }) => body.tools?.length > 0);
  expect(turns.every(({ body }) => body.safeguards)).toBe(true);
  expect(hasSeen(claude, 'passed.txt')).toBe(false);
});

test('outside auto mode too, the parent of an agent in the background is told its model', async () => {
  const { open, claude, first } = await machine();
  claude.script(DELEGATES);
  first.script(chat.says('My report.'));
  const session = await open(['--permission-mode', 'acceptEdits']);
  await session.say('Delegate it.');
  await session.shows('It has reported.');
  expect([hasSeen(claude, LAUNCHED), hasSeen(claude, DONE_BY_FIRST)]).toEqual([true, true]);
});

test('a nested agent works in the background, within the delegation rule, and its parent waits for it', async () => {
  const { open, claude, first, second } = await machine(JUDGED);
  let letChildEnd;
  const isParentWaiting = new Promise((resolve) => (letChildEnd = resolve));
  claude.script(
    onCue({
      'Delegate it.': anthropic.calls('Agent', task('code-complex', 'The whole task.')),
      [LAUNCHED]: anthropic.says('It is under way.'),
      'The whole is done.': anthropic.says('Both have reported.'),
    }),
  );
  second.script(
    onCue({
      'The whole task.': chat.calls('Agent', task('code-simple', 'One part.')),
      [LAUNCHED]: (response) => chat.says('I am waiting.')(response).then(letChildEnd),
      'The part is done.': chat.says('The whole is done.'),
      [HANDED_BACK]: chat.says('Finished.'),
    }),
  );
  first.script(
    onCue({
      'One part.': chat.calls('Agent', task('code-complex', 'Do it for me.')),
      'code-simple may not start code-complex': (response) =>
        isParentWaiting.then(() => handsBack('The part is done.')(response)),
      [HANDED_BACK]: chat.says('Finished.'),
    }),
  );
  const session = await open();
  await session.say('Delegate it.');
  await session.shows('Both have reported.');
  expect(hasSeen(second, 'Do it for me.')).toBe(false);
  expect(hasSeen(claude, 'I am waiting.')).toBe(false);
});

test('Esc in mid-call closes the call, books it and frees its reservation, and the session goes on', async () => {
  const { box, open, first } = await machine();
  const store = createStore({ state: box.state });
  box.defer(() => store.close());
  const turns = onCue({
    'Think for long.': streams(chat.text('Let me see. '), hang),
    'Just say it.': chat.says('Here it is.'),
  });
  // The client also asks its main model for a title, with no tools.
  first.script((response, request) => (request.body.tools ? turns : chat.says('A title'))(response, request));
  const session = await open(['--model', 'sonata-code-simple']);
  await session.say('Think for long.');
  const call = await session.until(() => first.requests.find(({ body }) => body.tools));
  expect((await store.inFlight()).right).not.toEqual([]);

  session.press(KEYS.escape);
  await call.closed;
  await session.until(async () => (await store.inFlight()).right.length === 0);
  const abandoned = (await store.recent({}, 10)).right.filter(({ outcome }) => outcome === 'abandoned');
  expect(abandoned).toMatchObject([{ model: 'first', isEstimated: true }]);
  expect(abandoned[0].cost.priced).toBeGreaterThan(0);

  await session.say('Just say it.');
  await session.shows('Here it is.');
});

test("a tier carries the conversation at Claude's limit, and Claude takes it back", async () => {
  const { box, open, claude, second } = await machine(`${JUDGED}\nwhen_limited = "code-complex"`);
  box.write('project/notes.txt', 'The word is heron.');
  const reasons = { choices: [{ index: 0, delta: { reasoning_content: 'The notes may have it.' } }] };
  const reads = chat.call('Read', { file_path: box.path('project/notes.txt') });
  claude.script(
    onCue({
      'Say hello.': anthropic.says('Hello from Claude.'),
      'Find the word.': atLimit(),
      'Use it now.': anthropic.says('A heron waded by.'),
      'Once more.': anthropic.says('It flew off.'),
    }),
  );
  second.script(
    onCue({
      'Find the word.': streams(reasons, reads, chat.finish('tool_calls')),
      'The word is heron.': makes('heron.txt'),
      'made heron.txt': chat.says('I found it.'),
    }),
  );
  const session = await open();
  for (const [prompt, answer] of [
    ['Say hello.', 'Hello from Claude.'],
    ['Find the word.', 'I found it.'],
    ['Use it now.', 'A heron waded by.'],
    ['Once more.', 'It flew off.'],
  ]) {
    await session.say(prompt);
    await session.shows(answer);
  }
  expect(session.screen().match(/\[sonata].*/g)).toEqual([
    expect.stringMatching(/usage limit is reached.*code-complex/),
    expect.stringContaining('Claude is back'),
  ]);
  expect(hasSeen(second, 'Hello from Claude.')).toBe(true);
  expect(hasSeen(claude, 'I found it.')).toBe(true);
  // The client would hide a refusal, by asking again with less.
  expect(claude.requests.flatMap(({ body }) => faultsIn(body))).toEqual([]);
});

test("with no judge, once the client's classifier has ended, the user is asked about a foreign command", async () => {
  const { box, open, claude, first } = await machine('', { CLAUDE_CODE_AUTO_MODE_SERVER: '1' });
  claude.script(DELEGATES);
  first.script(makes('asked.txt'));
  const session = await open();
  await session.say('Delegate it.');
  await session.shows(/asked\.txt[^]*needs your approval[^]*❯ No/);
  expect(box.exists('project/asked.txt')).toBe(false);
});
