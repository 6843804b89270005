import { expect, test } from '@jest/globals';
import { createClaude } from '../../../../src/adapters/harnesses/claude/index.js';
import { anthropic } from '../../../support/replies.js';
import { claude } from '../recipes/claude.js';
import { cancels, driven } from './drive.js';

const { calls, says } = anthropic;

/** The gateway stands where the router would. */
async function routed() {
  const setup = await driven(createClaude, claude);
  const routing = { ANTHROPIC_BASE_URL: setup.gateway.url, ANTHROPIC_CUSTOM_HEADERS: 'x-sonata-token: secret' };
  Object.assign(setup.box.env, routing);
  return setup;
}

test('a run goes to the router, and has no tool that starts an agent', async () => {
  const { box, gateway, run } = await routed();
  gateway.script(says('Done.'));

  const { outcome } = await run({ access: 'full', level: 'high' });

  expect(outcome).toEqual({ kind: 'finished', report: 'Done.' });
  const [{ url, headers, body }, ...others] = gateway.requests;
  expect([url, headers['x-sonata-token'], body.model, others]).toEqual([
    '/v1/messages?beta=true',
    'secret',
    'subject@high',
    [],
  ]);
  expect(body.tools.map(({ name }) => name).sort()).toEqual('Bash Edit Glob Grep NotebookEdit Read Write'.split(' '));
  expect(box.exists('.claude/projects')).toBe(false);
});

test("under edit, every command and an edit outside the folder ask, whatever the user's settings allow", async () => {
  const { box, gateway, run } = await routed();
  const write = (path) => calls('Write', { file_path: box.path(path), content: 'x' });
  const shell = (command) => calls('Bash', { command });
  gateway.script(write('project/inside'), write('outside'), shell('ls'), shell('touch made'), says('Done.'));

  const { approvals } = await run();

  expect(approvals.map(({ text }) => text)).toEqual([`write ${box.path('outside')}\nx`, 'ls', 'touch made']);
  expect(['project/inside', 'outside', 'project/made'].map(box.exists)).toEqual([true, false, false]);
});

test('under ask, an edit waits with its exact change, and is made once approved', async () => {
  const { box, gateway, run } = await routed();
  const file_path = box.path('project/file');
  box.write(file_path, 'old');
  const edit = calls('Edit', { file_path, old_string: 'old', new_string: 'new' });
  gateway.script(calls('Read', { file_path }), edit, says('Done.'));

  const { approvals } = await run({ access: 'ask' }, () => true);

  expect([approvals, box.read(file_path)]).toEqual([[{ kind: 'edit', text: `edit ${file_path}\n-old\n+new` }], 'new']);
});

test('the deny rules of the user and of the project still hold', async () => {
  const { box, gateway, run } = await routed();
  const denying = (rule) => JSON.stringify({ permissions: { deny: [rule] } });
  box.write('.claude/settings.json', denying('Read(.env)'));
  box.write('project/.claude/settings.local.json', denying('Read(/keys/**)'));
  const files = ['.env', 'keys/a', 'open'];
  for (const name of files) box.write(`project/${name}`, `text of ${name}`);
  gateway.script(...files.map((name) => calls('Read', { file_path: box.path(`project/${name}`) })), says('Done.'));

  await run({ access: 'full' });

  expect(files.filter((name) => String(gateway.requests.at(-1).raw).includes(`text of ${name}`))).toEqual(['open']);
});

test('a cancel during an approval runs nothing', async () => {
  const { box, gateway, run } = await routed();
  gateway.script(calls('Bash', { command: 'touch made' }));

  expect([(await run({}, cancels)).outcome, box.exists('project/made')]).toEqual([{ kind: 'cancelled' }, false]);
});

test("a key that is also Claude Code's name for one of its own models reaches the router as that key", async () => {
  const { gateway, run } = await routed();
  gateway.script(says('Done.'));

  await run({ modelId: 'sonnet' });

  expect(gateway.requests.map(({ body }) => body.model)).toEqual(['sonnet@default']);
});

test('the pinned release passes the check, and a missing one fails the check and the run', async () => {
  const { box, harness, run } = await routed();
  expect(await harness.check()).toMatchObject([{ name: 'version', status: 'ok' }]);

  box.env.PATH = box.path('bin');
  expect(await harness.isInstalled()).toBe(false);
  expect(await harness.check()).toMatchObject([{ status: 'fail', fix: expect.stringContaining('npm install') }]);
  expect((await run()).outcome).toEqual({ kind: 'failed', message: 'claude is not installed, or not on the PATH' });
});
