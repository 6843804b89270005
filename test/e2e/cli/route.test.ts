import { chmodSync, lstatSync, mkdirSync, renameSync, statSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { configText, envIn, LOCAL, machine, PORT, USER } from './project.js';

const ON = ['route', 'on', '--global'];
const OFF = ['route', 'off', '--global'];
const modeOf = (box, file) => statSync(box.path(file)).mode & 0o777;

describe('on, then off', () => {
  test.each([
    ['saved on Windows', '\uFEFF{\r\n\t"env": {\r\n\t\t"A": "é"\r\n\t}\r\n}'],
    ['with hooks of its own', '{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"x"}]}],"PreToolUse":[ ]}}'],
    ['with nothing set', '{ }\n'],
    ['that is empty', ''],
  ])('restores a file %s, and on twice changes nothing', async (_title, text) => {
    const box = machine({ [USER]: text });
    chmodSync(box.path(USER), 0o664);
    await box.sonata(ON);
    const routed = box.read(USER);
    expect([routed.includes('x-sonata-token'), modeOf(box, USER)]).toEqual([true, 0o600]);
    expect(await box.run(ON)).toMatchObject({ stdout: expect.stringContaining('already on'), stderr: '' });
    expect(box.read(USER)).toBe(routed);
    await box.sonata(OFF);
    expect([box.read(USER), modeOf(box, USER)]).toEqual([text, 0o664]);
  });

  test('leaves no file where there was none, also after a race', async () => {
    const box = machine();
    await Promise.all([1, 2, 3].map(() => box.sonata(['route', 'on'])));
    expect(JSON.parse(box.read(LOCAL)).hooks.Stop).toHaveLength(1);
    await box.sonata(['route', 'off']);
    expect(box.exists('project/.claude')).toBe(false);
  });

  test('keeps what the user changed in between', async () => {
    const box = machine();
    await box.sonata(ON);
    const settings = JSON.parse(box.read(USER));
    settings.env.CLAUDE_CODE_MAX_CONTEXT_TOKENS = '50000';
    settings.env.ANTHROPIC_CUSTOM_HEADERS += '\nx-team: a';
    settings.hooks.Stop[0].hooks.push({ type: 'command', command: 'mine' });
    box.write(USER, JSON.stringify({ model: 'opus', ...settings }));
    await box.sonata(OFF);
    expect(JSON.parse(box.read(USER))).toEqual({
      model: 'opus',
      env: { CLAUDE_CODE_MAX_CONTEXT_TOKENS: '50000', ANTHROPIC_CUSTOM_HEADERS: 'x-team: a' },
      hooks: { Stop: [{ hooks: [{ type: 'command', command: 'mine' }] }] },
    });
  });

  test('works after the project has moved, and with a broken config', async () => {
    const box = machine({ [LOCAL]: '{\n  "model": "opus"\n}\n' });
    await box.sonata(['route', 'on']);
    renameSync(box.project, box.path('moved'));
    box.write(box.machineConfig, '= broken');
    await box.sonata(['route', 'off'], { cwd: box.path('moved') });
    expect(box.read('moved/.claude/settings.local.json')).toBe('{\n  "model": "opus"\n}\n');
  });

  test('writes through a link, in the folder that CLAUDE_CONFIG_DIR names', async () => {
    const box = machine({ 'shared/real.json': '{}' });
    mkdirSync(box.path('other'));
    symlinkSync('../shared/real.json', box.path('other/settings.json'));
    const env = { CLAUDE_CONFIG_DIR: box.path('other') };
    await box.sonata(ON, { env });
    expect(envIn(box, 'shared/real.json').ANTHROPIC_BASE_URL).toBe(`http://127.0.0.1:${PORT}`);
    await box.sonata(OFF, { env });
    expect(lstatSync(box.path('other/settings.json')).isSymbolicLink()).toBe(true);
    expect([box.read('shared/real.json'), box.exists('.claude')]).toEqual(['{}', false]);
  });
});

describe('route on', () => {
  test('says what routing costs, and starts nothing', async () => {
    const box = machine();
    expect((await box.run(ON)).stderr).toContain('Remote Control');
    expect(box.exists(`${box.state}/router.json`)).toBe(false);
  });

  test.each([
    ['{ "env": ', /not valid JSON \(line 1/],
    ['{\n// mine\n}', /Claude Code ignores the whole file \(line 2/],
    ['{ "hooks": [] }', /"hooks" must be an object/],
    [Buffer.from('\uFEFF{}', 'utf16le'), /not UTF-8/],
  ])('names the problem in %j and leaves the file', async (text, cause) => {
    const box = machine({ [USER]: text });
    const { status, stderr } = await box.run(ON);
    expect([status, stderr.includes(box.path(USER)), box.read(USER)]).toEqual([1, true, String(text)]);
    expect(stderr).toMatch(cause);
  });

  const CORPORATE = { ANTHROPIC_BASE_URL: 'https://corp.example/claude', ANTHROPIC_CUSTOM_HEADERS: 'x-team: a' };
  const corporate = JSON.stringify({ env: CORPORATE });

  test.each([USER, 'project/.claude/settings.json', LOCAL, 'the environment'])(
    'refuses another base URL in %s, as do env and code',
    async (place) => {
      const isFile = place.endsWith('.json');
      const box = machine(isFile ? { [place]: corporate } : {});
      for (const args of [['route', 'on'], ['env'], ['code', '--version']]) {
        const { status, stderr } = await box.run(args, { env: isFile ? {} : CORPORATE });
        expect([status, stderr]).toEqual([1, expect.stringMatching(`${place}[^]*passthrough_url`)]);
      }
    },
  );

  test('displaces a base URL that passthrough_url names, and off puts it back', async () => {
    const box = machine(
      { [USER]: corporate },
      { top: `[native]\npassthrough_url = "${CORPORATE.ANTHROPIC_BASE_URL}"` },
    );
    await box.sonata(ON);
    await box.sonata(ON);
    expect(envIn(box, USER).ANTHROPIC_CUSTOM_HEADERS).toMatch(/^x-team: a\nx-sonata-token: \S+$/);
    await box.sonata(OFF);
    expect(box.read(USER)).toBe(corporate);
  });
});

describe('the token', () => {
  test('goes only into a file that git ignores', async () => {
    const box = machine();
    box.git(['init']);
    await box.sonata(['route', 'on']);
    expect([box.exists(LOCAL), box.git(['status', '--porcelain'])]).toEqual([true, '']);
  });

  const setups = {
    'a tracked project file': (box) => {
      box.write(LOCAL, '{}');
      box.git(['init']);
      box.git(['add', '-f', '.']);
      return [['route', 'on'], LOCAL];
    },
    'a file that .gitignore insists on': (box) => {
      box.write(LOCAL, '{}');
      box.write('project/.gitignore', '!settings.local.json\n');
      box.git(['init']);
      return [['route', 'on'], LOCAL];
    },
    'a link into a dotfiles repository': (box) => {
      box.write('dotfiles/claude/settings.json', '{}');
      box.git(['init'], box.path('dotfiles'));
      box.git(['add', '.'], box.path('dotfiles'));
      symlinkSync('dotfiles/claude', box.path('.claude'));
      return [ON, USER];
    },
    'a bare dotfiles repository': (box) => {
      box.write(USER, '{}');
      box.git(['init', '--bare', '.cfg'], box.home);
      box.git(['--git-dir=.cfg', '--work-tree=.', 'add', USER], box.home);
      return [ON, USER];
    },
  };
  test.each(Object.keys(setups))('is refused to %s', async (name) => {
    const box = machine();
    const [args, file] = setups[name](box);
    const { status, stderr } = await box.run(args);
    expect([status, stderr, box.read(file)]).toEqual([1, expect.stringContaining('token cannot go into'), '{}']);
  });
});

describe('a window for all agents', () => {
  const WINDOW = 'CLAUDE_CODE_MAX_CONTEXT_TOKENS';

  test('is not set, however small a model is', async () => {
    const box = machine({ 'project/sonata.toml': configText({ window: 32_000 }) });
    await box.sonata(ON);
    expect(box.read(USER) + (await box.sonata(['env']))).not.toContain(WINDOW);
    expect(box.exists(LOCAL)).toBe(false);
  });

  test.each([[['sync']], [ON], [OFF]])("that is sonata's is taken out of both files by %j", async (command) => {
    const box = machine();
    await box.sonata(ON);
    const settings = JSON.parse(box.read(USER));
    const stored = { [WINDOW]: '32000', SONATA_SET: `${WINDOW}=32000` };
    settings.env = { ...settings.env, ...stored, SONATA_SET: `${settings.env.SONATA_SET} ${stored.SONATA_SET}` };
    box.write(USER, JSON.stringify(settings));
    box.write(LOCAL, JSON.stringify({ env: { ...stored, MINE: '1' } }));
    await box.sonata(command, { env: settings.env });
    expect(box.exists(USER) ? box.read(USER) : '').not.toContain(WINDOW);
    expect(envIn(box, LOCAL)).toEqual({ MINE: '1' });
  });
});

test('status tells off from on, and names what overrides routing', async () => {
  const box = machine();
  expect(await box.sonata(['route'])).toContain('Routing is off');
  await box.sonata(ON);
  expect(await box.json(['route', 'status'])).toMatchObject({ on: true, source: box.path(USER), faults: [] });
  box.write('project/.claude/settings.json', '{"env":{"ANTHROPIC_CUSTOM_HEADERS":"x-team: a"}}');
  expect(await box.sonata(['route'])).toMatch(/custom headers replace/);
  await box.sonata(['route', 'on']);
  expect((await box.json(['route'])).faults).toEqual([]);
});

test("a linked worktree is routed by its main checkout's settings, which beat its own", async () => {
  const box = machine();
  box.git(['init']);
  box.git(['commit', '--allow-empty', '-m', 'start']);
  box.git(['worktree', 'add', '../linked']);
  await box.sonata(['route', 'on']);
  box.write('linked/.claude/settings.local.json', '{"env":{"ANTHROPIC_CUSTOM_HEADERS":"x-team: a"}}');
  expect(await box.json(['route'], { cwd: box.path('linked') })).toMatchObject({ source: box.path(LOCAL), faults: [] });
});

test('a shell reads back from env exactly what --json holds', async () => {
  const box = machine();
  const env = { ANTHROPIC_CUSTOM_HEADERS: `x-note: it's $(touch made) "so"` };
  const script = 'eval "$(sonata env)"; printf %s "$ANTHROPIC_CUSTOM_HEADERS"';
  const { stdout } = await box.exec('sh', ['-c', script], { env });
  expect(stdout).toBe((await box.json(['env'], { env })).ANTHROPIC_CUSTOM_HEADERS);
  expect(stdout).toContain(env.ANTHROPIC_CUSTOM_HEADERS);
});
