import { readdirSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { checkedConfig } from '../../../src/app/catalog/checked-config.js';
import { ACME, CONFIG, SETTINGS, SKILL, WITH_ACME, workshop } from './workshop.js';

const OPENROUTER = 'https://openrouter.ai/api/v1';
const SCORES = [
  { model: 'flash', effort: 'default', score: 40, costPerTaskUsd: 0.1 },
  { model: 'pro', effort: 'low', score: 55, costPerTaskUsd: 0.5 },
  { model: 'pro', effort: 'high', score: 70, costPerTaskUsd: 3, isDefault: true },
] as const;

const SAVED = `# Mine.
[native.gateways.acme]
base_url = "${ACME}"  # the office proxy

[models.flash]
gateway = "acme"
id = "vendor/flash"
context_window = 64000 # less than it claims
price = { input = 1, output = 2 }

[tiers.code]
simple = ["flash"]
complex = ["flash"] # for now
`;

describe('a first run', () => {
  test("a key is found under another program's name for its variable", async () => {
    const shop = workshop({}, { ZHIPU_API_KEY: 'sk-z-1' });
    shop.modelLists.serve('https://api.z.ai/api/paas/v4', [{ id: 'flash' }], 'sk-z-1');
    await shop.init({ providers: ['zai'] });
    expect(shop.config().models.flash).toMatchObject({ gateway: 'zai' });
  });

  test('one key in the environment is enough for ranked agents, chosen from a long list', async () => {
    const shop = workshop({}, { OPENROUTER_API_KEY: 'sk-or-1' });
    const filler = Array.from({ length: 20 }, (_, index) => ({ id: `other/m${index}` }));
    shop.modelLists.serve(
      OPENROUTER,
      [...filler, { id: 'v/flash:free' }, { id: 'v/flash', callsTools: true }, { id: 'v/pro' }],
      'sk-or-1',
    );
    shop.catalog.list('openrouter', OPENROUTER, { 'v/pro': { contextWindow: 272_000, dialect: 'responses' } });
    shop.catalog.publishedScores = SCORES;
    await shop.init({ providers: ['openrouter'] });

    const { models, native, tiers } = shop.config();
    expect(models).toEqual({
      flash: { gateway: 'openrouter', id: 'v/flash' },
      pro: { gateway: 'openrouter', id: 'v/pro', api: 'responses', context_window: 272_000 },
    });
    expect(native.gateways.openrouter).toEqual({ base_url: OPENROUTER, pricing_provider: 'openrouter' });
    expect([tiers.code.simple[0], tiers.plan.complex[0]]).toEqual(['flash', 'pro@high']);
    expect(readdirSync(shop.box.path('project/.claude/agents'))).toHaveLength(12);
    expect(await shop.credentials.keys()).toMatchObject({ right: new Map([['openrouter', ['sk-or-1']]]) });
    expect(JSON.stringify([shop.host.show.mock.calls, shop.snapshot(shop.box.project)])).not.toContain('sk-or-1');
  });

  test('every file that is written in the project was in the plan, which came first', async () => {
    const shop = workshop();
    shop.box.git(['init', '-q']);
    const before = shop.snapshot(shop.box.project);
    let whenShown;
    shop.host.show.mockImplementation(() => (whenShown = shop.snapshot(shop.box.project)));
    const { changes, notes } = await shop.init({ ...WITH_ACME, statusLine: true });
    const written = Object.entries(shop.snapshot(shop.box.project)).filter(
      ([name, text]) => text && text !== before[name],
    );
    expect(whenShown).toEqual(before);
    expect(changes.map(({ path }) => path)).toEqual(
      expect.arrayContaining(written.map(([name]) => `${shop.box.project}/${name}`)),
    );
    expect(notes.join()).toContain('Remote Control');
  });

  test('offline it works from named models, and says what is missing', async () => {
    const shop = workshop();
    const { notes } = await shop.init({ providers: ['deepseek'], models: ['b', 'a'] });
    expect(shop.config().tiers.code.simple).toEqual(['b', 'a']);
    expect(notes.join('\n')).toMatch(/sonata auth add deepseek[^]*sonata catalog update/);
  });

  test('the port and the passthrough go to the machine config, whatever the scope', async () => {
    const shop = workshop();
    await shop.init({ ...WITH_ACME, port: 4999, passthroughUrl: 'http://127.0.0.1:9' });
    expect(shop.config(shop.box.machineConfig).native).toEqual({
      passthrough_url: 'http://127.0.0.1:9',
      ports: { router: 4999 },
    });
    expect(JSON.parse(shop.box.read(SETTINGS)).env.ANTHROPIC_BASE_URL).toBe('http://127.0.0.1:4999');
  });

  test('a new CLAUDE.md does not hide the AGENTS.md that Claude Code was reading', async () => {
    const shop = workshop({ 'project/AGENTS.md': 'Use tabs.\n' });
    await shop.init(WITH_ACME);
    expect(shop.box.read('project/CLAUDE.md')).toMatch(/^@AGENTS\.md$/m);
    expect((await shop.init()).changes).toEqual([]);
  });
});

describe('a refusal writes nothing', () => {
  test.each([
    [{ providers: undefined }, {}, /--providers/],
    [{ providers: ['opnrouter'] }, {}, /Did you mean "openrouter"/],
    [{ providers: ['x=https://me:secret@host/v1'] }, {}, /user name or password/],
    [{ providers: ['deepseek'] }, {}, /--models/],
    [{ models: ['flash'] }, {}, /Did you mean "vendor\/flash"/],
    [{ keyVariables: ['acme=sk-secret'] }, {}, /gateway=VARIABLE/],
    [{ rankings: { simple: ['prp'] } }, {}, /--simple.*"pro"/],
    [{ dailyUsd: '1,5' }, {}, /--daily-usd/],
    [{ port: 0 }, {}, /1 to 65535/],
    [{ yes: false }, {}, /--yes/],
    [{}, { [CONFIG]: 'models = [' }, /sonata\.toml:1/],
    [{}, { [SETTINGS]: '{ "env": ' }, /not valid JSON/],
    [{}, { [SETTINGS]: '{ "hooks": [] }' }, /"hooks" must be an object[^]*--routing skip/],
    [{}, { '.claude/settings.json': '{"env":{"ANTHROPIC_BASE_URL":"https://corp.example"}}' }, /--passthrough-url/],
    [{}, { 'project/.claude/skills': 'a file' }, /skills/],
  ])('%j with %j', async (request, files, message) => {
    const shop = workshop(files);
    shop.prompts.isInteractive = false;
    const before = shop.snapshot();
    const problem = await shop.init({ ...WITH_ACME, ...request });
    expect(problem.message).toMatch(message);
    expect(problem.message).not.toContain('secret');
    expect(shop.snapshot()).toEqual(before);
  });

  test('when git tracks the settings that would get the token', async () => {
    const shop = workshop({ [SETTINGS]: '{}' });
    shop.box.git(['init', '-q']);
    shop.box.git(['add', '-f', '.']);
    const before = shop.snapshot();
    expect((await shop.init(WITH_ACME)).message).toContain('git tracks it');
    expect(shop.snapshot()).toEqual(before);
  });

  test('when the gateway refuses the key', async () => {
    const shop = workshop();
    shop.modelLists.serve(ACME, [{ id: 'a' }], 'right');
    const problem = await shop.init({ ...WITH_ACME, pipedKey: { gateway: 'acme', text: 'wrong\n' } });
    expect([problem.message, shop.box.exists('.local')]).toEqual([expect.stringContaining('was refused'), false]);
  });

  test('when the config changes while the plan is on the screen', async () => {
    const shop = workshop({ [CONFIG]: SAVED });
    shop.host.show.mockImplementation(() => shop.box.write(CONFIG, `${SAVED}# new\n`));
    expect((await shop.init({ models: ['vendor/pro'] })).message).toContain('Nothing was changed');
    expect(shop.snapshot(shop.box.project)).toEqual({ 'sonata.toml': `${SAVED}# new\n` });
  });
});

describe('a later run', () => {
  test('changes nothing if nothing changed', async () => {
    const shop = workshop();
    shop.catalog.publishedScores = SCORES;
    const request = { ...WITH_ACME, pipedKey: { gateway: 'acme', text: 'k' }, models: ['vendor/pro'], dailyUsd: '5' };
    await shop.init(request);
    const before = shop.snapshot();
    for (const again of [request, {}, { yes: false }]) expect((await shop.init(again)).changes).toEqual([]);
    expect([shop.snapshot(), shop.catalog.scoreUpdates.length]).toEqual([before, 1]);
  });

  test.each([
    ['of today', 0, '2026-01-01', 0],
    ['of last week', 7, '2026-01-01', 1],
    ['with no release dates', 0, undefined, 1],
  ])(
    'fetches a catalog %s only if it is unfit to choose by, and leaves the scores',
    async (_, days, releaseDate, updates) => {
      const shop = workshop({ [CONFIG]: SAVED });
      shop.catalog.score(SCORES);
      shop.catalog.list('openrouter', OPENROUTER, { 'v/pro': { releaseDate } });
      const cached = await shop.catalog.models();
      shop.catalog.models = async () => ({ ...cached, fetchedAt: shop.clock.now() - days * 86_400_000 });
      await shop.init();
      expect([shop.catalog.updates, shop.catalog.scoreUpdates]).toEqual([updates, []]);
    },
  );

  test('keeps every line, and a new model joins the end', async () => {
    const shop = workshop({ [CONFIG]: SAVED });
    shop.catalog.score(SCORES);
    await shop.init({ models: ['vendor/pro'] });
    for (const line of SAVED.split('\n').filter((text) => !text.includes('["flash"]')))
      expect(shop.box.read(CONFIG)).toContain(line);
    expect(shop.box.read(CONFIG)).toContain('# for now');
    expect(shop.config().tiers).toEqual({
      code: { simple: ['flash', 'pro@low'], complex: ['flash', 'pro@high', 'pro@low'] },
    });
    await shop.init({ reproposeTiers: true });
    expect(shop.config().tiers.code.complex).toEqual(['pro@high', 'pro@low', 'flash']);
  });

  test('gives a refused bare candidate a level, in its place', async () => {
    const shop = workshop();
    await shop.init({ ...WITH_ACME, models: ['vendor/flash', 'vendor/pro'] });
    shop.catalog.score(SCORES);
    await shop.init();
    expect(shop.config().tiers.code).toMatchObject({ simple: ['flash', 'pro@low'], complex: ['flash', 'pro@high'] });
    expect((await checkedConfig(shop, shop.box.project))._tag).toBe('Right');
  });

  test("takes sonata's window for all agents out of the settings", async () => {
    const shop = workshop({ [CONFIG]: SAVED });
    await shop.init();
    const settings = JSON.parse(shop.box.read(SETTINGS));
    settings.env.CLAUDE_CODE_MAX_CONTEXT_TOKENS = '64000';
    settings.env.SONATA_SET += ' CLAUDE_CODE_MAX_CONTEXT_TOKENS=64000';
    shop.box.write(SETTINGS, JSON.stringify(settings));
    await shop.init();
    expect(shop.box.read(SETTINGS)).not.toContain('MAX_CONTEXT');
  });

  test("neither trusts nor sends a key to the URL in someone else's config", async () => {
    const shop = workshop({ [CONFIG]: SAVED.replaceAll('acme]', 'openai]').replace('"acme"', '"openai"') });
    await shop.credentials.changeKeys(() => new Map([['openai', ['sk-mine']]]));
    const { notes } = await shop.init({ providers: ['openai'] });
    expect([shop.modelLists.requests, shop.box.exists(`${shop.box.state}/trust.json`)]).toEqual([[], false]);
    expect(notes.join()).toContain('sonata auth trust openai');
  });

  test("does not send one project's key to another project's gateway of the same name", async () => {
    const shop = workshop({ 'other/README': '' });
    await shop.init({ ...WITH_ACME, pipedKey: { gateway: 'acme', text: 'first' } });
    shop.modelLists.requests.length = 0;
    const problem = await shop.init({
      directory: shop.box.path('other'),
      providers: ['acme=https://other.example/v1'],
    });
    expect([problem.message, shop.modelLists.requests]).toEqual([expect.stringContaining('another name'), []]);
  });

  test('leaves a hand-written skill and agent, and names them', async () => {
    const mine = { [SKILL]: 'Mine.', 'project/.claude/agents/code.md': '---\nname: code\n---\nMine.' };
    const shop = workshop({ [CONFIG]: SAVED, ...mine });
    expect((await shop.init()).notes.join()).toMatch(/code\.md is not sonata's.*SKILL\.md is not sonata's/);
    await shop.reset();
    for (const [path, text] of Object.entries(mine)) expect(shop.box.read(path)).toBe(text);
  });

  test('migrates the legacy shape with its comments and prices, and prunes its agents only when told', async () => {
    const legacy = `[native.gateways.acme]
base_url = "${ACME}"

[native.models."flash"] # cheap
gateway = "acme"
id = "vendor/flash"
[[native.models."flash".price.windows]]
from = "01:00"
to = "02:00"
input = 0.5

[native.models]
inline = { gateway = "acme", id = "vendor/pro" }

[models.flash]
harness = "pi" # my harness
id = "acme/flash"

[models.kimi]
harness = "opencode"
id = "openrouter/kimi"

[generate.native]
code = ["flash", "inline"] # in order

[generate.roles]
code = ["kimi", "flash"]
`;
    const [old, own] = ['project/.claude/agents/native-code-flash.md', 'project/.claude/agents/native-plan-flash.md'];
    const shop = workshop({
      [CONFIG]: legacy,
      [old]: '---\nname: native-code-flash\nmodel: flash\n---\nGenerated by sonata.',
      [own]: '---\nname: native-plan-flash\nmodel: flash\n---\nMine.',
    });
    expect((await shop.init()).notes.join()).toContain('native-code-flash');
    const { generate, native, models, tiers } = shop.config();
    expect([generate, native.models, tiers.code.simple]).toEqual([undefined, undefined, ['flash', 'inline', 'kimi']]);
    expect(models.flash).toMatchObject({
      harness: 'pi',
      harness_id: 'acme/flash',
      price: { windows: [{ input: 0.5 }] },
    });
    for (const comment of ['# cheap', '# my harness', '# in order']) expect(shop.box.read(CONFIG)).toContain(comment);
    expect(shop.box.exists(old)).toBe(true);
    await shop.init({ prune: true });
    expect([shop.box.exists(old), shop.box.exists(own)]).toEqual([false, true]);
  });
});

describe('what init will not do in silence', () => {
  test('send a stored key to a new host', async () => {
    const shop = workshop({ [CONFIG]: SAVED });
    await shop.credentials.changeKeys(() => new Map([['acme', ['key']]]));
    expect((await shop.init({ providers: ['acme=https://other.example/v1'] })).message).toContain(
      'sonata auth trust acme https://other.example',
    );
  });

  test('promise a cap over a model that has no price', async () => {
    expect((await workshop().init({ ...WITH_ACME, dailyUsd: '5' })).notes.join()).toContain(
      'cap does not limit that work',
    );
  });

  test('take an effort level for part of an id', async () => {
    expect((await workshop().init({ ...WITH_ACME, models: ['acme/vendor/pro@high'] })).message).toContain('--simple');
  });
});
