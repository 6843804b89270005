import { symlinkSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { right } from 'fp-ts/lib/Either.js';
import { createPi } from '../../../../src/adapters/harnesses/pi/index.js';
import { calls } from '../recipes/chat-replies.js';
import { pi } from '../recipes/pi.js';
import { cancels, driven } from './drive.js';

const { says, shell, write } = pi;

test('the model and level that pi settles on are reported, not those asked for', async () => {
  const { gateway, run } = await driven(createPi, pi);
  gateway.script(says('Done.'));

  const { of } = await run({ modelId: 'mock/m', level: 'xhigh' });

  expect(gateway.requests[0].body).toMatchObject({ model: 'm1', reasoning_effort: 'high' });
  expect(of('running')).toEqual([{ type: 'running', modelId: 'mock/m1', level: 'high' }]);
});

test('`none` switches thinking off, and a cancel during an approval runs nothing', async () => {
  const { box, gateway, run } = await driven(createPi, pi);
  gateway.script(shell('touch made'));

  const { outcome, of } = await run({ level: 'none' }, cancels);

  expect(pi.levelOf(gateway.requests[0].body)).toBeUndefined();
  expect(of('running')).toEqual([{ type: 'running', modelId: 'mock/m1', level: 'none' }]);
  expect([outcome, box.exists('project/made')]).toEqual([{ kind: 'cancelled' }, false]);
});

test('under edit, only a change that plainly lands in the folder goes ahead', async () => {
  const { box, gateway, run } = await driven(createPi, pi);
  symlinkSync(box.home, box.path('project/up'));
  symlinkSync(box.path('outside'), box.path('project/dangling'));
  const outside = ['../outside', 'up/outside', 'dangling', '~/outside', `file://${box.home}/outside`, '.git/hooks/x'];
  const edit = calls('edit', { path: '../other', edits: [{ oldText: 'a\nb', newText: 'c' }] });
  gateway.script(...['new/inside', ...outside].map((path) => write(path, 'x')), edit, shell('ls'), says('Done.'));

  const { approvals } = await run();

  expect(approvals).toEqual([
    ...outside.map((path) => ({ kind: 'edit', text: `write ${path}\nx\n` })),
    { kind: 'edit', text: 'edit ../other\n-a\n-b\n+c' },
    { kind: 'command', text: 'ls' },
  ]);
  expect([box.exists('project/new/inside'), box.exists('outside')]).toEqual([true, false]);
  expect(box.exists('.pi/agent/sessions')).toBe(false);
});

test("a dialog of the user's own extension is dismissed, so the run does not hang", async () => {
  const { box, gateway, run } = await driven(createPi, pi);
  box.write('.pi/agent/extensions/ask.js', `export default (pi) => pi.on('turn_start', (_, { ui }) => ui.input('?'));`);
  gateway.script(says('Done.'));

  expect(await run()).toMatchObject({ outcome: { kind: 'finished', report: 'Done.' }, approvals: [] });
});

test('the models with a key are discovered, and without one the check fails', async () => {
  const { box, harness } = await driven(createPi, pi);
  // No run would get this one.
  box.env.ANTHROPIC_API_KEY = 'dummy';
  expect(await harness.discover()).toEqual(right([{ id: 'mock/m1', provider: 'mock', contextWindow: 64_000 }]));

  delete box.env.MOCK_KEY;
  expect((await harness.check()).map(({ name, status }) => `${name} ${status}`)).toEqual(['version ok', 'login fail']);
});

test('when pi crashes on an old Node, the check names Node', async () => {
  const { box, harness } = await driven(createPi, pi);
  box.write('old/node', '#!/bin/sh\n[ "$1" = --version ] && echo v20.19.0', 0o755);
  box.env.PATH = `${box.path('old')}:${box.env.PATH}`;

  expect((await harness.check()).at(-1)).toMatchObject({ name: 'node', status: 'fail' });
});

test('under edit, a file that Claude Code itself would ask about asks', async () => {
  const { gateway, run } = await driven(createPi, pi);
  const guarded = ['.husky/pre-commit', '.mcp.json', 'app/.NPMRC'];
  gateway.script(...[...guarded, 'plain'].map((path) => pi.write(path, 'x')), pi.says('Done.'));

  expect((await run()).approvals.map(({ text }) => text)).toEqual(guarded.map((path) => `write ${path}\nx\n`));
});
