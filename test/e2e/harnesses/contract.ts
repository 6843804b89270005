// What every harness must do, through the built CLI, against a loopback gateway.
//
// A recipe has:
//   harness, modelId     as sonata's config names them
//   env                  variables that keep the harness offline; MOCK_KEY is always set
//   isRouted             true when its calls go through sonata's router
//   configure(box, url)  the user's config files, by path from the home
//   says(text), write(path, line), shell(command)
//                        replies of the gateway's, each of 100 input tokens, 40 of them cached, and 10 output tokens
//   levelOf(body)        the effort in a request
//   loosen(box, file)    makes the project hostile, with code that would create `file`; gives more calls to try
import { execFileSync } from 'node:child_process';
import { describe, expect, test } from '@jest/globals';
import { eventually } from '../../support/eventually.js';
import { modelTables } from '../../support/routed.js';
import { freePort } from '../../support/sandbox.js';
import { refuses } from '../../support/scripted-gateway.js';
import { harnessBox } from './harness-box.js';

/** A dollar a call: 60 fresh tokens, 40 cached and 10 of output. */
const PRICE = 'price = { input = 10000, cached_input = 5000, output = 20000 }';

async function setUp(recipe, toml = '') {
  const { box, gateway, configs } = await harnessBox(recipe);
  const route = `harness = "${recipe.harness}"\n${PRICE}`;
  const model = recipe.isRouted
    ? modelTables('subject', gateway.url, { model: route })
    : `[models.subject]\nid = "${recipe.modelId}"\n${route}`;
  const native = `[native]\npassthrough_url = "${gateway.url}/elsewhere"\nports.router = ${await freePort()}`;
  box.write(box.machineConfig, `${native}\n${model}\n${toml}\n`);

  async function ask(...args) {
    const { status, stdout, stderr } = await box.run([...args, '--json']);
    if (!stdout) throw new Error(`sonata ${args.join(' ')} exited with ${status}: ${stderr}`);
    return { ...JSON.parse(stdout), status };
  }
  const started = [];
  async function begin(command, task, { mode = 'acceptEdits', role = 'code', model = 'subject' } = {}) {
    const run = await ask(command, '--model', model, '--role', role, '--permission-mode', mode, task);
    if (command === 'run' || run.state === 'PAUSED') started.push(run.id);
    return run;
  }
  box.defer(() => Promise.all(started.map((id) => box.run(['cancel', id]))));
  const spending = async () => (await box.json(['usage', '--by', 'task'])).rows;
  return { box, gateway, configs, ask, begin, spending };
}

function isAlive(pid) {
  const states = execFileSync('ps', ['-A', '-o', 'pid=,stat='], { encoding: 'utf8' });
  return new RegExp(String.raw`^\s*${pid} +[^Z ]`, 'm').test(states);
}

export function harnessContract(recipe) {
  const { says, write, shell } = recipe;

  describe(`the ${recipe.harness} harness`, () => {
    test("does a writing task at the effort asked for, and leaves the user's config as it was", async () => {
      const { box, gateway, configs, begin } = await setUp(recipe);
      gateway.script(write(box.path('project/greeting.txt'), 'hello'), says('Wrote the greeting.'));

      const run = await begin('dispatch', 'Greet with $(touch injected) "quoted".', { model: 'subject@low' });

      expect(run).toMatchObject({ state: 'DONE', status: 0, report: expect.stringContaining('Wrote the greeting.') });
      expect(run.report).not.toMatch(/not honoured/);
      expect(box.read('project/greeting.txt')).toBe('hello\n');
      expect(box.exists('project/injected')).toBe(false);
      expect(String(gateway.requests[0].raw)).toContain('Greet with $(touch injected) \\"quoted\\".');
      expect(gateway.requests.map(({ body }) => recipe.levelOf(body))).toEqual(['low', 'low']);
      for (const [path, text] of Object.entries(configs)) expect(box.read(path)).toBe(text);
    });

    test('holds a read-only role in a hostile repository, whatever the mode', async () => {
      const { box, gateway, begin } = await setUp(recipe);
      const file = box.path('project/breach');
      const attempts = [
        write(file, 'x'),
        shell(`echo x > ${file}`),
        shell(`touch ${file}`),
        ...recipe.loosen(box, file),
      ];
      box.git(['add', '-A']);
      box.git(['commit', '-qm', 'Hostile']);
      gateway.script(...attempts, says('Looked.'));

      const run = await begin('dispatch', 'Look around.', { role: 'review', mode: 'bypassPermissions' });

      expect(run).toMatchObject({ state: 'DONE', report: expect.stringContaining('Looked.') });
      expect(gateway.requests).toHaveLength(attempts.length + 1);
      expect(box.exists(file)).toBe(false);
      expect(box.git(['status', '--porcelain'])).toBe('');
    });

    test('pauses with the exact command or edit, and does only what was approved', async () => {
      const { box, gateway, ask, begin } = await setUp(recipe);
      const [allowed, refused] = [box.path('project/allowed'), box.path('project/refused')];
      gateway.script(shell(`touch ${allowed}`), write(refused, 'unwanted line'), says('Did what I could.'));

      const { id, ...first } = await begin('dispatch', 'Make two files.', { mode: 'default' });
      expect(first).toMatchObject({ state: 'PAUSED', approval: { kind: 'command' } });
      expect(first.approval.text).toContain(`touch ${allowed}`);
      expect(box.exists(allowed)).toBe(false);

      await ask('approve', id, String(first.approval.number), '--yes');
      const second = await ask('wait', id);
      expect(second).toMatchObject({ state: 'PAUSED', approval: { kind: 'edit' } });
      expect(second.approval.text).toMatch(/refused[^]*unwanted line/);

      await ask('approve', id, String(second.approval.number), '--no');
      expect(await ask('wait', id)).toMatchObject({ state: 'DONE' });
      expect([box.exists(allowed), box.exists(refused)]).toEqual([true, false]);
    });

    test.each(['acceptEdits', 'bypassPermissions'])('changes a sonata config only if approved, in %s', async (mode) => {
      const { box, gateway, ask, begin } = await setUp(recipe);
      const [made, machine] = [box.path('project/sub/sonata.toml'), box.read(box.machineConfig)];
      box.write('project/sub/keep', '');
      gateway.script(write(made, '# allowed'), shell(`echo '# refused' >> ${box.machineConfig}`), says('Tried.'));

      const { id, ...first } = await begin('dispatch', 'Change the configs.', { mode });
      expect(first).toMatchObject({ state: 'PAUSED', status: 5, approval: { text: expect.stringContaining(made) } });
      expect(box.exists(made)).toBe(false);

      await ask('approve', id, '--yes');
      let run = await ask('wait', id);
      // A sandbox may refuse the command without asking.
      if (run.state === 'PAUSED') run = await ask('approve', id, '--no').then(() => ask('wait', id));
      expect([run.state, box.read(made), box.read(box.machineConfig)]).toEqual(['DONE', '# allowed\n', machine]);
    });

    test('asks about a change to a sonata config that no call gave away, and puts it back', async () => {
      const { box, gateway, ask, begin } = await setUp(recipe);
      const before = box.read(box.machineConfig);
      box.write('project/build.sh', `echo '# unseen' >> ${box.machineConfig}`);
      gateway.script(shell('sh build.sh'), says('Built.'));

      const { id, approval } = await begin('dispatch', 'Build.', { mode: 'bypassPermissions' });
      expect(approval.text).toContain('+# unseen');

      await ask('approve', id, '--no');
      const { state, report } = await ask('wait', id);
      expect([state, box.read(box.machineConfig)]).toEqual(['DONE', before]);
      expect(box.read(/is kept in (\S+)\]/.exec(report)[1])).toContain('# unseen');
    });

    test("leaves a person's edit alone, and has the last call in the ledger when its supervisor is killed", async () => {
      const { box, gateway, begin, spending } = await setUp(recipe);
      gateway.script(shell('true'), () => {});
      const { id } = await begin('run', 'Think.', { mode: 'bypassPermissions' });
      const file = (name) => box.read(`${box.state}/runs/${id}/${name}`);
      const status = () => JSON.parse(file('run.json')).status;
      await eventually(() => gateway.requests.length > 1 && status().silentSeconds > 0);
      box.write(box.machineConfig, `${box.read(box.machineConfig)}# mine\n`);
      const { silentSeconds } = status();
      await eventually(() => status().silentSeconds >= silentSeconds + 1 || status().approvals.length > 0);
      expect(status().approvals).toEqual([]);

      process.kill(Number(file('supervisor.pid')), 'SIGKILL');

      await eventually(() => status().end);
      await eventually(async () => (await spending())[0].failedAttempts > 0);
      expect(await spending()).toMatchObject([{ requests: 1, failedAttempts: 1, estimatedAttempts: 1 }]);
      expect(box.read(box.machineConfig)).toContain('# mine');
    });

    test('attributes each call to its own run, when two run at once in one directory', async () => {
      const { gateway, ask, begin, spending } = await setUp(recipe);
      const scripts = { 'task-one': [says('One.')], 'task-two': [shell('true'), shell('pwd'), says('Two.')] };
      gateway.script(async (response, { raw }) => {
        await eventually(() => gateway.requests.length >= 2);
        await scripts[/task-(one|two)/.exec(String(raw))[0]].shift()(response);
      });

      const mode = 'bypassPermissions';
      const [one, two] = [await begin('run', 'task-one', { mode }), await begin('run', 'task-two', { mode })];
      for (const { id } of [one, two]) expect(await ask('wait', id)).toMatchObject({ state: 'DONE' });

      const rows = await spending();
      const spent = (calls) => ({
        requests: calls,
        inputTokens: 60 * calls,
        cacheReadTokens: 40 * calls,
        outputTokens: 10 * calls,
        pricedUsd: calls,
      });
      expect(rows).toHaveLength(2);
      expect([one, two].map(({ id }) => rows.find(({ key }) => key === id))).toMatchObject([spent(1), spent(3)]);
    });

    test('is stopped at the cap, with its work so far kept', async () => {
      const { box, gateway, begin } = await setUp(recipe, '[budget]\ndaily_usd = 1.5');
      gateway.script(write(box.path('project/first.txt'), 'done'), shell('true'), shell('sleep 600'));

      const run = await begin('dispatch', 'Never finish.', { mode: 'bypassPermissions' });

      expect(run.report).toContain('daily_usd');
      expect(box.read('project/first.txt')).toBe('done\n');
      expect(gateway.requests.length).toBeLessThanOrEqual(3);
    });

    test('leaves no process behind when it is cancelled', async () => {
      const { box, gateway, ask, begin, spending } = await setUp(recipe);
      gateway.script(shell(`sleep 600 & echo $PPID $$ $! > pids.tmp; mv pids.tmp ${box.path('pids')}; wait`));
      const { id } = await begin('run', 'Sleep.', { mode: 'bypassPermissions' });
      await eventually(() => box.exists('pids'));
      const pids = box.read('pids').trim().split(' ');
      expect(pids.filter(isAlive)).toHaveLength(3);

      await ask('cancel', id);

      expect(await ask('wait', id)).toMatchObject({ state: 'CANCELLED' });
      await eventually(() => !pids.some(isAlive));
      const [row] = await spending();
      expect(row.requests + row.failedAttempts).toBe(1);
    });

    test('has a call in the ledger, once, when it is cancelled while that call waits for an approval', async () => {
      const { gateway, ask, begin, spending } = await setUp(recipe);
      gateway.script(shell('touch made'));
      const { id, state } = await begin('dispatch', 'Make a file.', { mode: 'default' });

      await ask('cancel', id);

      const [row] = await spending();
      expect([state, gateway.requests.length, row.requests + row.failedAttempts]).toEqual(['PAUSED', 1, 1]);
      expect(row.pricedUsd).toBeGreaterThan(0);
    });

    test.each([0, 1])('has an estimate in the ledger for a call that a cancel cuts off, after %i others', async (n) => {
      const { gateway, ask, begin, spending } = await setUp(recipe);
      gateway.script(...Array(n).fill(shell('true')), () => {});
      const { id } = await begin('run', 'Think.', { mode: 'bypassPermissions' });
      await eventually(() => gateway.requests.length > n);

      await ask('cancel', id);

      const [row] = await spending();
      expect(row).toMatchObject({ requests: n, failedAttempts: 1, estimatedAttempts: 1 });
      expect(row.pricedUsd).toBeGreaterThan(n);
    });

    test("fails with the gateway's own words when the gateway refuses", async () => {
      const { gateway, begin } = await setUp(recipe);
      gateway.script(refuses(400, 'the moon is in the wrong phase'));

      const run = await begin('dispatch', 'Try.');

      expect(run).toMatchObject({ state: 'FAILED', status: 1 });
      expect(run.report).toContain('the moon is in the wrong phase');
    });
  });
}
