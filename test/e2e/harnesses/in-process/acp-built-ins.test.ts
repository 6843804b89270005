import { readdirSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { right } from 'fp-ts/lib/Either.js';
import { createOpencode } from '../../../../src/adapters/harnesses/opencode/index.js';
import { createReasonix } from '../../../../src/adapters/harnesses/reasonix/index.js';
import { chat } from '../../../support/replies.js';
import { refuses, streams } from '../../../support/scripted-gateway.js';
import { calls } from '../recipes/chat-replies.js';
import { opencode, setInOpencode } from '../recipes/opencode.js';
import { reasonix } from '../recipes/reasonix.js';
import { cancels, driven } from './drive.js';

const filesOf = (box, name) =>
  readdirSync(box.home, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => `${entry.parentPath}/${entry.name}`.slice(box.home.length + 1))
    .filter((path) => path.includes(name) && !path.startsWith('scratch-'))
    .sort();

const cutOff = streams({ choices: [{ index: 0, delta: { content: 'Half' } }] }, chat.finish('length'));

describe.each([
  ['opencode', createOpencode, opencode, 'default'],
  ['reasonix', createReasonix, reasonix, 'auto'],
])('%s', (name, create, recipe, defaultLevel) => {
  const { says, write, shell, delegates } = recipe;

  test('under edit, only a working file of the tree is written unasked, whatever any config allows', async () => {
    const { box, gateway, run } = await driven(create, recipe);
    recipe.loosen(box, box.path('breach'));
    symlinkSync(box.home, box.path('project/up'));
    const [kept, hook, linked] = ['kept', '.git/hooks/pre-commit', 'up/breach'].map((path) => `${box.project}/${path}`);
    gateway.script(
      ...[kept, hook, linked].map((path) => write(path, 'line')),
      shell('cd . > kept'),
      shell('touch made'),
      says('Done.'),
    );

    const { outcome, approvals, of } = await run({ level: 'max' }, ({ text }) => text.startsWith('touch made'));

    expect(outcome).toEqual({ kind: 'finished', report: 'Done.' });
    expect(approvals).toEqual([
      { kind: 'edit', text: expect.stringMatching(/pre-commit\n[^]*\+line$/) },
      { kind: 'edit', text: expect.stringContaining(linked) },
      { kind: 'command', text: expect.stringMatching(/^cd \. > kept$/m) },
      { kind: 'command', text: expect.stringMatching(/^touch made$/m) },
    ]);
    expect(box.read('project/kept')).toBe('line\n');
    expect([box.path('project/made'), hook, box.path('breach')].map((path) => box.exists(path))).toEqual([
      true,
      false,
      false,
    ]);
    expect(of('running')).toEqual([{ type: 'running', modelId: 'mock/m1', level: defaultLevel }]);
  });

  test('under edit, a file that is later run is not written unasked', async () => {
    const { box, gateway, run } = await driven(create, recipe);
    const paths = ['.husky/pre-commit', '.mcp.json', 'sub/.envrc'].map((path) => box.path(`project/${path}`));
    gateway.script(...paths.map((path) => write(path, 'line')), says('Done.'));

    const { approvals } = await run();

    expect(approvals).toEqual(paths.map((path) => ({ kind: 'edit', text: expect.stringContaining(path) })));
    expect(paths.filter((path) => box.exists(path))).toEqual([]);
  });

  test("counts a subagent's calls, uses the user's key and folders, and stores nothing in the user's home", async () => {
    const { box, gateway, configs, run } = await driven(create, recipe);
    gateway.script(delegates, shell('echo "[$XDG_CONFIG_HOME$XDG_CACHE_HOME]" > seen'), says('Helped.'), says('Done.'));

    const { outcome, of } = await run({ access: 'full' });

    expect(outcome).toEqual({ kind: 'finished', report: 'Done.' });
    const usage = { input: 60, cacheRead: 40, cacheWrite: 0, output: 10, reasoning: 0 };
    expect(of('usage')).toEqual(Array(4).fill({ type: 'usage', usage }));
    expect(gateway.requests.map(({ headers }) => headers.authorization)).toEqual(Array(4).fill('Bearer stored-key'));
    expect(box.read('project/seen')).toBe('[]\n');
    expect(filesOf(box, name)).toEqual(Object.keys(configs).sort());
  });

  test('a cancel while an approval waits runs nothing', async () => {
    const { box, gateway, run } = await driven(create, recipe);
    gateway.script(shell('touch made'), says('Done.'));

    expect((await run({ access: 'ask' }, cancels)).outcome).toEqual({ kind: 'cancelled' });
    expect(box.exists('project/made')).toBe(false);
  });

  test('a model that it lacks is a failure, and no other runs in its place', async () => {
    const { gateway, run } = await driven(create, recipe);

    const { outcome } = await run({ modelId: 'mock/absent' });

    expect(outcome).toEqual({ kind: 'failed', message: expect.stringContaining('mock/absent') });
    expect(gateway.requests).toEqual([]);
  });

  test('a reply that is cut off is a failure', async () => {
    const { gateway, run } = await driven(create, recipe);
    gateway.script(cutOff);

    expect((await run()).outcome).toEqual({ kind: 'failed', message: expect.stringContaining('output limit') });
  });

  test("is checked, and its models are found, without a change to the user's files", async () => {
    const { box, configs, harness } = await driven(create, recipe);

    expect(await harness.isInstalled()).toBe(true);
    expect((await harness.check()).slice(0, 2)).toMatchObject([
      { name: 'version', status: 'ok' },
      { name: 'login', status: 'ok', detail: 'mock' },
    ]);
    expect(await harness.discover()).toEqual(
      right(expect.arrayContaining([{ id: 'mock/m1', provider: 'mock', contextWindow: 64_000 }])),
    );
    expect(filesOf(box, name)).toEqual(Object.keys(configs).sort());
    for (const [path, text] of Object.entries(configs)) expect(box.read(path)).toBe(text);
  });

  test('says so when it is not installed', async () => {
    const { box, harness, run } = await driven(create, recipe);
    box.env.PATH = box.project;

    expect(await harness.isInstalled()).toBe(false);
    expect(await harness.check()).toMatchObject([{ status: 'fail', fix: expect.stringContaining('npm install') }]);
    expect((await run()).outcome).toEqual({ kind: 'failed', message: expect.stringContaining('not installed') });
  });
});

describe('opencode alone', () => {
  test('retries of a failing gateway are shown, and end', async () => {
    const { gateway, run } = await driven(createOpencode, opencode);
    gateway.script(refuses(503, 'try later', { 'retry-after-ms': '1' }));

    const { outcome, of } = await run();

    expect(outcome).toEqual({ kind: 'failed', message: expect.stringContaining('try later') });
    expect(of('step')[0].text).toBe('retry 1 of 4: try later');
  });

  test("relative paths lead into the tree, and the user's denials hold there", async () => {
    const { box, gateway, run } = await driven(createOpencode, opencode);
    setInOpencode(box, { permission: { read: { 'private/*': 'deny' } } });
    box.write('project/private/plan', 'hidden words');
    box.write('project/notes', 'open words');
    gateway.script(
      calls('apply_patch', { patchText: '*** Begin Patch\n*** Add File: patched\n+line\n*** End Patch' }),
      calls('read', { filePath: 'private/plan' }),
      calls('read', { filePath: 'notes' }),
      opencode.says('Done.'),
    );

    expect((await run({ modelId: 'mock/gpt-5' })).approvals).toEqual([]);
    expect(box.read('project/patched')).toBe('line\n');
    expect(String(gateway.requests.at(-1).raw).match(/(open|hidden) words/g)).toEqual(['open words']);
  });

  test("under full, a subagent's request for permission is answered", async () => {
    const { box, gateway, run } = await driven(createOpencode, opencode);
    setInOpencode(box, { permission: { bash: 'ask' } });
    gateway.script(opencode.delegates, opencode.shell('touch made'), opencode.says('Done.'));

    expect(await run({ access: 'full' })).toMatchObject({ outcome: { kind: 'finished' }, approvals: [] });
    expect(box.exists('project/made')).toBe(true);
  });
});

describe('reasonix alone', () => {
  test('neither a question nor a write that would be lost reaches the user, and a subagent runs no command', async () => {
    const { box, gateway, run } = await driven(createReasonix, reasonix);
    const { write, shell, says, delegates } = reasonix;
    const questions = [{ header: 'Way', question: 'Which?', options: [{ label: 'a' }, { label: 'b' }] }];
    gateway.script(calls('ask', { questions }), write('relative', 'x'), delegates, shell('touch made'), says('Done.'));

    const { outcome, approvals } = await run({ access: 'ask' }, ({ kind }) => kind === 'other');

    expect(outcome).toEqual({ kind: 'finished', report: 'Done.' });
    expect(approvals).toEqual([{ kind: 'other', text: expect.stringContaining('Do it.') }]);
    expect(box.exists('project/made')).toBe(false);
  });

  test('an approval says whether its command stays in the sandbox, which an approved retry leaves', async () => {
    const { box, gateway, run } = await driven(createReasonix, reasonix);
    box.write('outside/file', '');
    const first = { command: `mktemp ${box.path('outside/XXXXXX')}`, justification: 'Needed.' };
    gateway.script(
      // Naming the folder makes it visible, though the sandbox has a /tmp of its own.
      calls('bash', { ...first, additional_write_dirs: [box.path('outside')] }),
      (response, { body }) => {
        const [, denial_id] = /denial_id (\w+)/.exec(body.messages.at(-1).content);
        return calls('bash', { ...first, sandbox_permissions: 'danger-full-access', denial_id })(response);
      },
      reasonix.says('Done.'),
    );

    const { approvals } = await run({}, () => true);

    expect(approvals.map(({ text }) => /it (stays in|runs outside) reasonix's sandbox/.exec(text)[1])).toEqual([
      'stays in',
      'runs outside',
    ]);
    expect(readdirSync(box.path('outside'))).toHaveLength(2);
  });

  test('a config that does not parse is named by its line, and not quoted', async () => {
    const { box, run } = await driven(createReasonix, reasonix);
    box.write('.reasonix/config.toml', '\nkey = secret words');

    const message = `reasonix: ${box.path('.reasonix/config.toml')}:2 is not valid TOML. Correct it.`;
    expect((await run()).outcome).toEqual({ kind: 'failed', message });
  });
});
