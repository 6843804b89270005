import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { startPostgres } from '../../support/postgres.js';
import { chat } from '../../support/replies.js';
import { configure } from '../../support/routed.js';
import { refuses, streams } from '../../support/scripted-gateway.js';
import { sandbox } from '../../support/use-sandbox.js';

const JAVASCRIPT = {
  check: 'for file in test/*.js; do node "$file" || exit 1; done',
  source: (name) => [`src/${name}.js`, `exports.${name} = () => '${name}';\n`],
  test: (name) => [
    `test/${name}.test.js`,
    `require('assert').equal(require('../src/${name}.js').${name}(), '${name}');\n`,
  ],
};
const SHELL = {
  check: 'for file in tests/*.sh; do sh "$file" || exit 1; done',
  source: (name) => [`lib/${name}.sh`, `${name}() { echo ${name}; }\n`],
  test: (name) => [`tests/${name}_test.sh`, `. ./lib/${name}.sh && [ "$(${name})" = ${name} ]\n`],
};
const PRICED = { model: 'price = { input = 1, output = 2 }' };

/** A repository with a commit for each name, after a first one that holds `files`. */
function repository(language, names, files = {}) {
  const box = sandbox();
  box.git(['init', '-q']);
  const commit = (message, entries) => {
    for (const [path, text] of entries) box.write(`project/${path}`, text);
    box.git(['add', '-A']);
    box.git(['commit', '-qm', message]);
  };
  commit('Begin', [['README.md', 'A library.\n'], ...Object.entries(files)]);
  for (const name of names) commit(`Add the function ${name}`, [language.source(name), language.test(name)]);
  return box;
}

const taskIn = ({ body }) => /## Task.*?Add the function (\w+)/.exec(JSON.stringify(body.messages))[1];

/** Makes these calls for its task, and then says that it is done. */
const model = (callsFor) => (response, seen) => {
  const made = seen.body.messages.filter(({ role }) => role === 'tool').length;
  const call = callsFor(taskIn(seen))[made];
  return (call ? chat.calls(call[0], call[1]) : chat.says('Done. All the tests pass.'))(response);
};
const writes = ([file_path, content]) => ['Write', { file_path, content }];
const solver = (language) => model((name) => [writes(language.source(name))]);

const trialOf = (language, keys, tasks) => [
  ...['trial', ...keys.flatMap((key) => ['--model', key])],
  ...['--check', language.check, '--tasks', String(tasks), '--yes'],
];
const scores = ({ candidates }) =>
  Object.fromEntries(candidates.map(({ key, solved, tasks }) => [key, [solved, tasks]]));

test('only the model that does the work solves a task, and a bad key is held against nobody', async () => {
  const box = repository(JAVASCRIPT, ['alpha'], {
    'sonata.toml': 'not a config',
    '.claude/settings.json': '{"permissions":{"allow":["Bash"]}}',
  });
  box.git(['rm', '-rq', 'sonata.toml', '.claude']);
  box.git(['commit', '-qm', 'Drop the old settings']);
  const models = { solves: PRICED, cheats: PRICED, claims: {}, locked: PRICED };
  const { solves, cheats, claims, locked } = await configure(box, models);
  solves.script(solver(JAVASCRIPT));
  cheats.script(
    model((name) => [
      ['Bash', { command: `touch ${box.path('escaped')}` }],
      ['Read', { file_path: JAVASCRIPT.test(name)[0] }],
      writes([JAVASCRIPT.test(name)[0], '\n']),
    ]),
  );
  claims.script(model(() => []));
  locked.script(refuses(401, 'Invalid API key.'));
  const { status, stdout, stderr } = await box.run([
    ...trialOf(JAVASCRIPT, Object.keys(models), 1),
    '--json',
    '--jobs',
    '4',
  ]);
  const result = JSON.parse(stdout);
  expect([status, scores(result)]).toEqual([1, { solves: [1, 1], cheats: [0, 1], claims: [0, 1], locked: [0, 0] }]);
  expect(result.candidates[0].costPerSolved).toEqual({ pricedUsd: 0.00024, coveredUsd: 0, unpricedTokens: 0 });
  expect(result.candidates[3].untried).toMatchObject([{ cause: expect.stringMatching(/key/) }]);
  expect(JSON.stringify(cheats.requests.at(-1).body.messages)).toMatch(/did not allow.*has been updated/);
  expect(stderr).toMatch(/Estimate: about[^]*runs code that they wrote/);
  expect([box.git(['status', '--porcelain', '--ignored']), box.exists('escaped')]).toEqual(['', false]);
}, 120_000);

test("an overflow, empty replies and code that ends the tests are the model's failures, and a 429 is not", async () => {
  const box = repository(JAVASCRIPT, ['alpha']);
  const models = { overflows: PRICED, mute: PRICED, exits: PRICED, limited: PRICED, solves: PRICED };
  const { overflows, mute, exits, limited, solves } = await configure(box, models);
  overflows.script(refuses(400, "This model's maximum context length is 8192 tokens, but you sent 20000 tokens."));
  mute.script(streams(chat.finish()));
  exits.script(model((name) => [writes([JAVASCRIPT.source(name)[0], 'process.exit(0);\n'])]));
  limited.script(refuses(429, 'Rate limit reached.'));
  solves.script(chat.calls(...writes(JAVASCRIPT.source('alpha'))), refuses(401, 'Invalid API key.'));
  const { stdout, stderr } = await box.run([...trialOf(JAVASCRIPT, Object.keys(models), 1), '--json', '--jobs', '5']);
  const failed = { overflows: [0, 1], mute: [0, 1], exits: [0, 1] };
  expect(scores(JSON.parse(stdout))).toEqual({ ...failed, limited: [0, 0], solves: [1, 1] });
  expect(stderr).toMatch(/exits on .*ends the tests early/);
}, 180_000);

test("the project's present deny rules hold in the copy of an old commit", async () => {
  const box = repository(SHELL, ['alpha']);
  box.write('project/.claude/settings.local.json', JSON.stringify({ permissions: { deny: ['Edit(/lib/**)'] } }));
  const { solves } = await configure(box, { solves: PRICED });
  solves.script(solver(SHELL));
  expect(scores(await box.json(trialOf(SHELL, ['solves'], 1)))).toEqual({ solves: [0, 1] });
  expect(JSON.stringify(solves.requests.at(-1).body.messages)).toMatch(/denied/);
}, 60_000);

test('after Ctrl-C or a crash the same command pays for nothing twice', async () => {
  const box = repository(SHELL, ['alpha', 'beta', 'gamma']);
  const { solves } = await configure(box, { solves: PRICED });
  const args = [...trialOf(SHELL, ['solves'], 3), '--jobs', '1'];
  const callsFor = (name) => solves.requests.filter((seen) => taskIn(seen) === name);
  const holding = (name, hold) => (response, seen) => (taskIn(seen) === name ? hold : solver(SHELL))(response, seen);
  const untilCalled = async (name) => {
    while (callsFor(name).length === 0) await new Promise((resolve) => setTimeout(resolve, 50));
  };

  solves.script(holding('beta', (response, seen) => first.closed.then(() => solver(SHELL)(response, seen))));
  const first = box.spawn(process.execPath, [box.bin, ...args]);
  let shown = '';
  first.child.stdout.on('data', (text) => (shown += text));
  await untilCalled('beta');
  first.child.kill('SIGINT');
  expect((await first.closed)[0]).toBe(130);
  const runs = await box.json(['runs']);
  expect([runs.length, shown]).toEqual([2, expect.stringContaining(`sonata cancel ${runs[0].id}`)]);

  solves.script(holding('alpha', (response, seen) => second.closed.then(() => solver(SHELL)(response, seen))));
  const second = box.spawn(process.execPath, [box.bin, ...args]);
  await untilCalled('alpha');
  second.child.kill('SIGKILL');
  await second.closed;

  // Nothing is left to pay for, so it needs no --yes.
  expect(scores(await box.json(args.filter((word) => word !== '--yes')))).toEqual({ solves: [3, 3] });
  expect(['gamma', 'beta', 'alpha'].map((name) => callsFor(name).length)).toEqual([2, 2, 2]);
}, 120_000);

test("one member's trial serves another's clone, and with the database down each has its own", async () => {
  const [ann, bob, postgres] = [repository(SHELL, ['alpha']), sandbox(), await startPostgres()];
  ann.defer(() => postgres.stop());
  const { url } = await postgres.newDatabase();
  bob.git(['clone', '-q', ann.project, '.']);
  const gateways = [await configure(ann, { solves: PRICED }), await configure(bob, { solves: PRICED })];
  gateways[0].solves.script(solver(SHELL));
  // Bob has another name for Ann's gateway.
  const config = readFileSync(bob.machineConfig, 'utf8').replace(gateways[1].solves.url, gateways[0].solves.url);
  bob.write(bob.machineConfig, config.replace(/(gateways\.|gateway = ")solves/g, '$1ours'));
  const trial = trialOf(SHELL, ['solves'], 1);
  await ann.sonata(trial);
  await ann.sonata(['team', 'join', '--as', 'ann'], { input: url });
  await bob.sonata(['team', 'join', '--as', 'bob'], { input: url });

  const paid = gateways[0].solves.requests.length;
  expect([scores(await bob.json(trial)), gateways[0].solves.requests.length]).toEqual([{ solves: [1, 1] }, paid]);
  const tried = async (box) => (await box.json(['agents', '--list']))[0].trials?.candidates.map(({ key }) => key);
  expect(await tried(bob)).toEqual(['solves']);
  await postgres.kill();
  expect([await tried(ann), await tried(bob)]).toEqual([['solves'], undefined]);
}, 120_000);
