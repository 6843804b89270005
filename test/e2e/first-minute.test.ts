import { expect, test } from '@jest/globals';
import { http } from 'msw';
import { interactiveClaude } from '../support/interactive-claude.js';
import { chat } from '../support/replies.js';
import { answersJson, refuses, startGateway } from '../support/scripted-gateway.js';
import { standInFor } from '../support/stand-in-hosts.js';
import { strictAnthropic as anthropic } from '../support/strict-anthropic.js';
import { inTerminal, KEYS } from '../support/terminal.js';
import { sandbox } from '../support/use-sandbox.js';

const KEY = 'sk-or-0123456789abcdef';
const priced = (id, prompt, completion) => ({ id, context_length: 200_000, pricing: { prompt, completion } });
const MODELS = [priced('acme/flash', '0.0000003', '0.0000012'), priced('acme/pro', '0.000002', '0.000008')];

/** A loopback gateway that answers as openrouter.ai, where no other host can be reached. */
async function asOpenRouter(box) {
  const gateway = await startGateway();
  box.defer(gateway.close);
  gateway.serve('/api/v1/models', { data: MODELS });
  gateway.serve('/api/v1/key', { data: {} });
  const relay = http.all('https://openrouter.ai/*', ({ request }) =>
    fetch(request.url.replace('https://openrouter.ai', gateway.url), request),
  );
  Object.assign(box.env, await standInFor(box, ['openrouter.ai'], [relay]), { NO_PROXY: '127.0.0.1' });
  delete box.env.SONATA_OFFLINE;
  return gateway;
}

/** Runs the last line of `output` in a shell, which opens the real client. Nothing more is pressed, in a folder that it trusts. */
async function expectFinishedTask(box, output, { claude, openrouter }) {
  box.write('project/README.md', 'It counts sheep.\n');
  const line = output.trim().split('\n').at(-1);
  const [, agent] = /Use the (\S+) agent/.exec(line);
  const call = anthropic.calls('Agent', { subagent_type: agent, description: 'Look', prompt: 'What does it do?' });
  claude.script((response, request) => {
    const { body, raw } = request;
    if (raw.includes('A sheep counter.')) return anthropic.says('Heard of the sheep.')(response, request);
    // The client also asks for a title, with no tools.
    return (body?.tools?.length && !raw.includes('"tool_result"') ? call : anthropic.says('Started.'))(
      response,
      request,
    );
  });
  openrouter.script(chat.calls('Read', { file_path: `${box.project}/README.md` }), chat.says('A sheep counter.'));

  // The stand-in cannot play the client's classifier for auto mode, and the default mode asks no less of the user.
  const command = ['/bin/sh', '-c', `${line} --permission-mode default`];
  const session = await interactiveClaude(box, { anthropicUrl: claude.url, command });
  await session.shows('Heard of the sheep.');
  const { raw, headers } = openrouter.requests.at(-1);
  expect([String(raw), headers.authorization]).toEqual([expect.stringContaining('It counts sheep.'), `Bearer ${KEY}`]);
}

test('a fresh home with one key goes from `sonata init` to a finished task with three presses of enter', async () => {
  const box = sandbox();
  const [openrouter, claude] = [await asOpenRouter(box), await startGateway()];
  box.defer(claude.close);
  openrouter.script(chat.calls('read_note', { name: 'test' }), chat.says('marmalade'));

  // The flag only keeps Claude's own traffic on loopback.
  const init = inTerminal(box, ['init', '--passthrough-url', claude.url], { OPENROUTER_API_KEY: KEY });
  await init.shows('q quit');
  const screen = await init.screen();
  expect(screen.length).toBeLessThanOrEqual(24);
  expect(screen.join('\n')).toMatch(/simple +flash +\$0\.30 in, \$1\.20 out[^]*\$25\.00 a day[^]*Remote[^]*CLAUDE\.md/);
  await init.answer('like this?', KEYS.enter);
  await init.shows('It costs at most $0.03.');
  expect(openrouter.requests).toEqual([]);
  await init.answer('Make the call?', KEYS.enter);
  expect([await init.exitCode, init.output()]).toEqual([0, expect.stringContaining('The test call worked')]);
  expect(await box.sonata(['usage'])).toContain('flash');

  // The third runs the command that init printed.
  await expectFinishedTask(box, init.output(), { claude, openrouter });
});

test('the command that init prints also works when routing was skipped', async () => {
  const box = sandbox();
  const [openrouter, claude] = [await asOpenRouter(box), await startGateway()];
  box.defer(claude.close);
  const flags = ['--yes', '--routing', 'skip', '--passthrough-url', claude.url];
  const output = await box.sonata(['init', ...flags], { env: { OPENROUTER_API_KEY: KEY } });
  expect(output).toContain('sonata code "Use the');
  await expectFinishedTask(box, output, { claude, openrouter });
});

test('a line end that follows a pasted key does not accept the screen, which is drawn anew at another size', async () => {
  const box = sandbox();
  const gateway = await startGateway((response) => {
    init.press(KEYS.enter);
    answersJson(200, { data: MODELS })(response);
  });
  box.defer(gateway.close);
  const init = inTerminal(box, ['init', '--providers', `acme=${gateway.url}/v1`, '--models', 'acme/flash']);
  await init.answer('API key', KEY + KEYS.enter);
  await init.answer('q quit', '');
  init.resize(120, 30);
  await init.answer('it turns Remote Control off there.', KEYS.ctrlC);
  expect([await init.exitCode, box.exists('project/sonata.toml')]).toEqual([130, false]);
});

test('a small terminal shows the prices first, and says that more parts follow', async () => {
  const box = sandbox();
  await asOpenRouter(box);
  const init = inTerminal(box, ['init'], { OPENROUTER_API_KEY: KEY }, { cols: 44, rows: 16 });
  await init.shows('q quit');
  expect((await init.screen()).join('\n')).toMatch(/Tiers *\n +simple +flash +\$0\.30 in[^]*↓ more parts/);
  await init.answer('q quit', KEYS.end);
  await init.shows('❯ Notes');
  expect((await init.screen()).join('\n')).not.toContain('more parts');
});

test("the first prompt is not for a project whose own config hides the machine's agents", async () => {
  const box = sandbox();
  await asOpenRouter(box);
  const init = (...flags) => box.sonata(['init', '--yes', ...flags], { env: { OPENROUTER_API_KEY: KEY } });
  expect(await init('--roles', 'code')).toContain('in a new session:\n  claude "Use the code-simple agent');
  expect(await init('--config-scope', 'global')).toContain('with no sonata.toml:\n  claude "Use the explore-simple');
});

test('a test call that fails gives the reason, before it suggests a task', async () => {
  const box = sandbox();
  (await asOpenRouter(box)).script(refuses(402, 'Insufficient credits'));
  const init = inTerminal(box, ['init'], { OPENROUTER_API_KEY: KEY });
  await init.answer('like this?', KEYS.enter);
  await init.answer('Make the call?', KEYS.enter);
  expect(await init.exitCode).toBe(0);
  expect(init.output()).toMatch(/call failed: .*Insufficient credits[^]*Once that is put right/);
});
