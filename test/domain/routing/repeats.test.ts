import { expect, test } from '@jest/globals';
import { fakeRouter } from './fake-router.js';

const TASK = { role: 'user', content: 'Fix the failing test.' };
const read = (file, result = `text of ${file}`) => ['Read', { file_path: file }, result];
const bash = (command, result, extra = {}) => ['Bash', { command, ...extra }, result];

/** The messages of a turn that makes `calls`, each a name, an input and a result. */
const turn = (n, calls) => [
  { role: 'assistant', content: calls.map(([name, input], k) => ({ type: 'tool_use', id: `${n}.${k}`, name, input })) },
  {
    role: 'user',
    content: calls.map(([, , content], k) => ({ type: 'tool_result', tool_use_id: `${n}.${k}`, content })).reverse(),
  },
  { role: 'system', content: `${1000 - n} tokens left` },
];
const history = (length, callsAt) => [TASK, ...Array.from({ length }, (_, n) => turn(n, callsAt(n))).flat()];
const isNudged = ({ request }) => JSON.stringify(request.messages.at(-1)).includes('You have repeated');

test('an agent that repeats itself is nudged, then moved, then stopped, and no other agent is affected', async () => {
  const { ask, called, gateways } = fakeRouter({ a: {}, b: {}, c: {} });
  const after = (turns, agent = 'stuck') => ask({ messages: history(turns, () => [read('x')]) }, { agent });
  for (let turns = 1; turns <= 12; turns++) await after(turns);
  expect(called().join('')).toBe('aaaaaabbbccc');
  expect(gateways.calls.map(isNudged)).toEqual([false, false, false, ...Array(9).fill(true)]);
  expect((await after(13)).refusal).toEqual({
    kind: 'forbidden',
    message: expect.stringContaining('repeated the same calls (Read) with the same results for 12 turns'),
  });
  expect((await after(1, 'other')).text).toBe('a');
});

/** Sends each turn from `first` to `last`, and gives what came of the last. */
async function play({ ask }, callsAt, last, first = 1) {
  for (let turns = first; turns < last; turns++) await ask({ messages: history(turns, callsAt) });
  return ask({ messages: history(last, callsAt) });
}

const stuck = () => [read('x')];

test('one that is first met deep in its repeats is told before it is moved or stopped', async () => {
  const router = fakeRouter({ a: {}, b: {}, c: {} });
  expect((await play(router, stuck, 49, 40)).refusal.kind).toBe('forbidden');
  expect(router.called().join('')).toBe('aaabbbccc');
  expect(router.gateways.calls.every(isNudged)).toBe(true);
});

test('a request that is sent again is no further repeat', async () => {
  const router = fakeRouter();
  for (let tries = 0; tries < 15; tries++) expect((await play(router, stuck, 40, 40)).text).toBe('first');
});

test('a lone candidate keeps it', async () => {
  expect((await play(fakeRouter({ only: {} }), stuck, 8)).text).toBe('only');
});

const reminder = (n) => `<system-reminder>\nIt is turn ${n}.\n</system-reminder>`;

test.each([
  ['parallel calls in any order', (n) => (n % 2 ? [read('a'), read('b')] : [read('b'), read('a')])],
  ['a cycle of two', (n) => [read(`f${n % 2}`)]],
  ['a cycle of five', (n) => [read(`f${n % 5}`)]],
  ['keys in another order', (n) => [['Grep', n % 2 ? { a: 1, b: { c: 1, d: 2 } } : { b: { d: 2, c: 1 }, a: 1 }, '']]],
  ['a command with a new label', (n) => [bash('ls', 'a.ts', { description: `Look again, ${n}` })]],
  ['reminders in the result', (n) => [read('a', `same\n\n${reminder(n)}`)]],
  [
    'reminders beside it',
    (n) => [
      read(
        'a',
        ['same', reminder(n)].map((text) => ({ type: 'text', text })),
      ),
    ],
  ],
  ['a long output', (n) => [bash('cat big', `Output too large. Full output saved to: /tmp/${n}.txt\nPreview: a`)]],
  ['waiting for a run that has ended', () => [bash('sonata wait ab12', 'DONE model=m id=ab12')]],
])('it is stopped for %s', async (_, callsAt) => {
  expect((await play(fakeRouter(), callsAt, 20)).refusal.kind).toBe('forbidden');
});

const picture = (data) => [{ type: 'image', source: { type: 'base64', media_type: 'image/png', data } }];

test.each([
  ['a result that changes', (n) => [read('build.log', `step ${n}`)]],
  ['a picture that changes', (n) => [read('shot.png', picture(`A${n}`))]],
  ['background tasks that end', (n) => [read('a', `same${reminder(`<task-notification>${n}`)}`)]],
  ['news in one of its calls', (n) => [read('a'), read(`f${n}`)]],
  ['the same test after each new edit', (n) => [n % 2 ? bash('npm test', 'failed') : ['Edit', { text: n }, 'ok']]],
  ['waiting for a run', () => [bash('sonata wait ab12', 'Exit code 4\nRUNNING model=m id=ab12')]],
  ['sleeping between its looks', (n) => [n % 2 ? bash('sleep 30', '') : bash('gh run view', 'in progress')]],
])('it is left alone for %s', async (_, callsAt) => {
  const { ask, gateways } = fakeRouter();
  expect((await ask({ messages: history(30, callsAt) })).text).toBe('first');
  expect(isNudged(gateways.calls[0])).toBe(false);
});

test('sleeping does not go on for ever either', async () => {
  expect((await play(fakeRouter(), () => [bash('sleep 5; ls done', 'no such file')], 121)).kind).toBe('refused');
});

test('a new message gives a stopped agent a new start', async () => {
  const router = fakeRouter();
  expect((await play(router, stuck, 13)).kind).toBe('refused');
  const messages = [...history(13, stuck), { role: 'user', content: 'Try the other file.' }];
  expect((await router.ask({ messages })).kind).toBe('answered');
});

test.each([
  ['goes on through compactions', () => 'same', 13],
  ['ends with news after one', (n) => (n < 6 ? 'same' : `news ${n}`), undefined],
])('the count %s', async (_, resultAt, stoppedAfter) => {
  const { ask } = fakeRouter();
  const send = (messages) => ask({ messages }, { agent: 'a' });
  const summarise = { role: 'user', content: 'Your task is to create a detailed summary of the conversation.' };
  let [messages, stopped] = [[TASK], undefined];
  for (let n = 1; n <= 30 && !stopped; n++) {
    if (n % 5 === 0) {
      expect((await send([...messages, summarise])).kind).toBe('answered');
      messages = [{ role: 'user', content: `Summary ${n}` }];
    }
    messages = [...messages, ...turn(n, [read('x', resultAt(n))])];
    if ((await send(messages)).kind === 'refused') stopped = n;
  }
  expect(stopped).toBe(stoppedAfter);
});
