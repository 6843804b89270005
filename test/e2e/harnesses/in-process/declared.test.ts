import { mkdirSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { createHarnesses } from '../../../../src/adapters/harnesses/harnesses.js';
import { progressOn } from '../../../../src/adapters/harnesses/terminal/progress.js';
import { Screen } from '../../../../src/adapters/harnesses/terminal/screen.js';
import { createPty } from '../../../../src/adapters/system/pty.js';
import { eventually } from '../../../support/eventually.js';
import { isAlive } from '../../../support/scripted-harness.js';
import { sandbox } from '../../../support/use-sandbox.js';

async function declared(protocol, command, pty = createPty()) {
  const [box, events, stop] = [sandbox(), [], new AbortController()];
  const harness = await createHarnesses({}, { pty }).get('mine', { protocol, command });
  const scratch = box.path('scratch');
  mkdirSync(scratch);
  const defaults = { directory: box.project, scratch, env: box.env, modelId: 'm1', access: 'full', prompt: 'Go.' };
  const run = (task = {}) =>
    harness.run({ ...defaults, ...task }, { emit: (event) => events.push(event), signal: stop.signal });
  box.defer(() => stop.abort());
  return { box, harness, events, stop, run };
}

const failure = (words) => ({ kind: 'failed', message: expect.stringContaining(words) });

describe.each(['acp', 'terminal'])('a declared %s harness', (protocol) => {
  test.each(['read-only', 'ask', 'edit'])('refuses %s, which it cannot enforce', async (access) => {
    const { box, harness, run } = await declared(protocol, ['touch', 'started']);

    expect(await run({ access })).toEqual({ kind: 'failed', message: harness.refusalOf(access) });
    expect(box.exists('project/started')).toBe(false);
  });

  test("is not installed when its program is missing, or would be the repository's", async () => {
    const { harness, run } = await declared(protocol, ['./agent']);

    expect(await harness.isInstalled()).toBe(false);
    expect(await harness.check()).toMatchObject([{ status: 'fail', fix: expect.stringContaining('absolute path') }]);
    expect(await run()).toEqual(failure('./agent is not installed'));
  });

  test('refuses a placeholder inside a script, and a model that reads as an option', async () => {
    expect(await (await declared(protocol, ['sh', '-c', 'echo {model}'])).run()).toEqual(failure('of its own'));
    expect(await (await declared(protocol, ['echo', '{model}'])).run({ modelId: '--yes' })).toEqual(failure('option'));
  });

  test('fails with its last words when it exits badly', async () => {
    const { run } = await declared(protocol, ['sh', '-c', 'echo out of credit >&2; exit 3']);

    expect(await run()).toEqual(failure('exited with code 3: out of credit'));
  });

  test('ends on a cancel that it ignores', async () => {
    const script = 'trap "" INT TERM; sleep 600 & echo $$ $! > tmp; mv tmp pids; wait';
    const { box, stop, run } = await declared(protocol, ['sh', '-c', script]);
    const ran = run();
    await eventually(() => box.exists('project/pids'));

    stop.abort();

    expect(await ran).toEqual({ kind: 'cancelled' });
    await eventually(() => !box.read('project/pids').trim().split(' ').some(isAlive));
  });
});

describe('an ACP agent', () => {
  const AGENT = `
    const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
    const sessionId = 's', answers = [];
    const update = (update) => send({ method: 'session/update', params: { sessionId, update } });
    const say = (text) => update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
    const options = (process.argv[1] ?? 'allow_always,allow_once').split(',').map((kind) => ({ kind, name: kind, optionId: kind }));
    let prompt;
    console.log('A banner that is not JSON');
    require('readline').createInterface(process.stdin).on('line', (line) => {
      const { id, method, params, result, error } = JSON.parse(line);
      if (method === 'initialize') send({ id, result: { protocolVersion: 1 } });
      if (method === 'session/new') send({ id, result: { sessionId } });
      if (method === 'session/prompt') {
        prompt = { id, result: { stopReason: params.prompt[0].text } };
        say('First '), say('words.');
        update({ sessionUpdate: 'tool_call', toolCallId: 't', title: 'bash', rawInput: { command: 'ls' } });
        send({ id: 'a', method: 'session/request_permission', params: { sessionId, toolCall: { toolCallId: 't' }, options } });
      }
      if (id === 'a') answers.push(result.outcome.optionId), send({ id: 'b', method: '_vendor/question' });
      if (id === 'b') say([...answers, error.code].join(' ')), send(prompt);
    });`;
  const command = [process.execPath, '-e', AGENT];

  test('has every request answered, and its last message is the report', async () => {
    const { events, run } = await declared('acp', command);

    expect(await run({ prompt: 'end_turn', level: 'high' })).toEqual({ kind: 'finished', report: 'allow_once -32601' });
    expect(events.filter(({ type }) => type !== 'activity')).toEqual([
      { type: 'running', modelId: 'its own default model' },
      { type: 'message', text: 'First words.' },
      { type: 'step', text: 'bash ls' },
      { type: 'message', text: 'allow_once -32601' },
    ]);
  });

  test('that offers only to allow a call always is allowed it', async () => {
    const { run } = await declared('acp', [...command, 'reject_once,allow_always']);

    expect(await run({ prompt: 'end_turn' })).toEqual({ kind: 'finished', report: 'allow_always -32601' });
  });

  test('that offers no way to allow a call has failed, and the call is named', async () => {
    const { run } = await declared('acp', [...command, 'reject_once']);

    expect(await run({ prompt: 'end_turn' })).toEqual(failure('did not run: bash ls'));
  });

  test('that stops short of the end has failed', async () => {
    expect(await (await declared('acp', command)).run({ prompt: 'max_tokens' })).toEqual(failure('output limit'));
  });
});

describe('a terminal command', () => {
  const recorder = ['sh', '-c', 'test -t 1 && printf "%s\\0" "$@" > arguments', 'sh'];
  const argumentsIn = (box) => box.read('project/arguments').split('\0').slice(0, -1);

  test('gets the task as one argument that is no option, and no effort option without a level', async () => {
    const { box, events, run } = await declared('terminal', [...recorder, '--model={model}', '--effort', '{effort}']);

    await run({ prompt: '--help $(touch x) {model}\n"two"' });

    expect(argumentsIn(box)).toEqual(['--model=m1', ' --help $(touch x) {model}\n"two"']);
    expect(events).toEqual([{ type: 'running', modelId: 'm1' }]);
  });

  test('is sent to a file for a task too long for an argument', async () => {
    const { box, run } = await declared('terminal', [...recorder, '{task}', '{task_file}', '{effort}']);
    const prompt = 'é'.repeat(70_000);

    await run({ prompt, level: 'low' });

    const file = box.path('scratch/task.md');
    expect(argumentsIn(box)).toEqual([expect.stringContaining(file), file, 'low']);
    expect(box.read('scratch/task.md')).toBe(prompt);
  });

  test('reports its screen as drawn, and has its questions to the terminal answered', async () => {
    const script = String.raw`stty -echo; printf '10%%\r\033[1mdone\033[0m\n\033[6n'; read -r -d R; echo answered`;

    expect(await (await declared('terminal', ['bash', '-c', script])).run()).toEqual({
      kind: 'finished',
      report: 'done\nanswered',
    });
  });

  test('names the fix when node-pty is missing', async () => {
    const { harness, run } = await declared('terminal', ['true'], createPty('/nowhere/sonata.js'));

    expect(await run()).toEqual(failure('node-pty'));
    expect((await harness.check()).at(-1)).toMatchObject({
      status: 'fail',
      detail: expect.stringContaining('compiler'),
    });
  });

  test('shows each line once, and is silent while its screen stays the same', async () => {
    const screen = new Screen();
    const progress = progressOn(screen);
    async function after(output) {
      screen.write(output);
      await screen.drawn();
      return progress().map(({ type, text }) => text ?? type);
    }

    expect(await after('one\r\nGo')).toEqual(['one']);
    expect(await after(' on?')).toEqual(['activity']);
    expect(await after('')).toEqual(['Go on?']);
    expect(await after('\x1b[2J\x1b[Hone\r\nGo on?')).toEqual([]);
  });
});
