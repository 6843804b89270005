import { expect, test } from '@jest/globals';
import { right } from 'fp-ts/lib/Either.js';
import { collectRuns } from '../../../src/app/dispatch/collect-runs.js';
import { trialView } from '../../../src/adapters/cli/views/trial.js';
import { trialResults } from '../../../src/app/agents/trial-results.js';
import { ALLOW_RULES } from '../../../src/app/init/allow-list.js';
import { runTrial } from '../../../src/app/trial/run-trial.js';
import { FakeChecks } from '../../fakes/checks.js';
import { FakeOutcomes } from '../../fakes/outcomes.js';
import { call, CONFIG, finished, PROJECT, studio, untilStopped } from '../dispatch/studio.js';

/** Two tasks of the user's own. A copy passes the check once its folder is in `solved`. */
function lab(config = {}) {
  const own = studio(config);
  const [copies, solved, claimed, findings, said] = [new Set(), new Set(), new Set(), new Map(), []];
  const copyAt = (path) => right({ path, directory: path });
  const [checks, outcomes] = [new FakeChecks(), new FakeOutcomes()];
  checks.answer = ({ directory }) => solved.has(directory.replace('/check', ''));
  const ports = Object.assign(own.ports, {
    checks,
    outcomes,
    prompts: { isInteractive: false, say: (text) => said.push(text) },
    claims: {
      claim: async (id) => (claimed.has(id) ? undefined : claimed.add(id) && (async () => claimed.delete(id))),
    },
    repositories: {
      find: async () => right({ root: PROJECT, id: 'repository' }),
      readTasks: async () => right(['One', 'Two'].map((brief) => ({ base: 'base', brief }))),
      findings: () => findings,
      keepFinding: async (_, digest, finding) => findings.set(digest, finding),
      copy: async (_, task, name) => copies.add(`/${task.title}/${name}`) && copyAt(`/${task.title}/${name}`),
      copyForCheck: async (_, task, work) => copyAt(`/check${work?.path ?? '/start'}`),
      environmentIn: (_, { path }, env) => ({ ...env, PWD: path }),
      has: ({ path }) => copies.has(path),
      remove: async ({ path }) => copies.delete(path) && solved.delete(path),
    },
  });
  const solve = (host, { directory }) => {
    solved.add(directory);
    host.emit(call(1_000_000));
    return finished('Solved.');
  };
  own.script('a', solve);
  const request = { directory: PROJECT, env: {}, models: ['a'], check: 'test', file: 'tasks', jobs: 1, yes: true };
  const start = (fields = {}) =>
    runTrial(ports as never, { ...request, signal: new AbortController().signal, ...fields });
  return {
    ...own,
    ports,
    checks,
    outcomes,
    copies,
    said,
    solve,
    start,
    trial: (fields = {}) => own.until(start(fields)),
  };
}

test('it scores the work and not the claim, records each pair, and does none again', async () => {
  const { trial, harness, outcomes, copies, said } = lab();
  const { candidates, comparisons } = await trial({ models: ['b', 'a', 'a'] });
  expect(candidates).toMatchObject([
    { key: 'a', tasks: 2, solved: 2, costPerSolved: { pricedUsd: 1 } },
    { key: 'b', tasks: 2, solved: 0, costPerSolved: undefined },
  ]);
  expect(comparisons).toMatchObject([{ onlyFirst: 2, isClear: false }]);
  expect(said.join('\n')).toMatch(/b via pi: 2 tasks, about 2M unpriced.*\n.*a via pi: 2 tasks, about \$\d/);
  expect(harness.tasks[0]).toMatchObject({ access: 'edit', copyOf: PROJECT, env: { PWD: harness.tasks[0].directory } });
  expect(await trial({ models: ['a', 'b'], yes: false })).toMatchObject({ candidates, spent: { pricedUsd: 0 } });
  expect([harness.tasks.length, outcomes.records.size, copies.size]).toEqual([4, 4, 0]);
});

test.each([
  [{ yes: false }, /Nothing was spent.*--yes/],
  [{ tasks: 3 }, /Nothing was spent.*--tasks 2/],
  [{ jobs: 0 }, /--jobs takes/],
  [{ models: [], tier: 'review-simple' }, /read-only/],
  [{ permissionMode: 'plan' }, /must edit/],
  [{ env: { CLAUDECODE: '1' }, permissionMode: 'bypassPermissions' }, /session's permission mode/],
  [{ env: { SONATA_RUN: '0123abcd' } }, /a run cannot start one/],
])('with %j nothing runs', async (fields, message) => {
  const { trial, harness } = lab();
  expect([(await trial(fields)).message, harness.tasks]).toEqual([expect.stringMatching(message), []]);
});

test('Claude is not allowed to start one unasked', () => {
  expect(ALLOW_RULES.filter((rule) => 'Bash(sonata trial'.startsWith(rule.replace(/:?\*?\)$/, '')))).toEqual([]);
});

test('a tier gives all its candidates, and one with a gateway goes through the router', async () => {
  const native = { ...CONFIG.models.native, harness: 'pi', harness_id: 'p/n' };
  const { trial, claude } = lab({ models: { ...CONFIG.models, native } });
  const { candidates } = await trial({ models: [], tier: 'code-simple' });
  expect([candidates.map(({ key }) => key).sort(), claude.tasks.length]).toEqual([['a', 'b', 'native'], 2]);
});

test('an approval is declined at once', async () => {
  const { trial, script } = lab();
  const answers = [];
  script('a', async ({ approve }) => answers.push(await approve({ kind: 'command', text: 'ls' })) && finished('No.'));
  expect([(await trial()).isComplete, answers]).toEqual([true, [false, false]]);
});

test('an outage is tried once more, is held against nobody, and can be made up for', async () => {
  const { trial, script, solve, harness } = lab();
  script('a', () => ({ kind: 'failed', message: '503 from the gateway' }));
  const untried = ['One', 'Two'].map((task) => ({ task, cause: '503 from the gateway' }));
  expect(await trial()).toMatchObject({ isComplete: false, candidates: [{ tasks: 0, untried }] });
  expect(harness.tasks).toHaveLength(2);
  script('a', solve);
  expect((await trial()).candidates).toMatchObject([{ tasks: 2, solved: 2, untried: [] }]);
});

test.each([
  ["400 This model's maximum context length is 8192 tokens, but you sent 9503", false, 2],
  ['the model reached its output limit', false, 2],
  ['it called the same tool again and again', true, 2],
  ['pi did not start', false, 0],
  ['429 slow down', true, 0],
  ['Rate limit reached: the prompt is too long for your tokens per minute', true, 0],
  ['Incorrect API key provided', true, 0],
  ['Connection error.', true, 0],
])('a run that fails with "%s", its model having answered: %s, makes %i tasks count', async (message, has, tasks) => {
  const { trial, script } = lab();
  script('a', ({ emit }) => (has && emit({ type: 'step', text: 'read' }), { kind: 'failed', message }));
  expect((await trial()).candidates).toMatchObject([{ tasks, solved: 0 }]);
});

test('work that passes is solved with no report, after an error, or out of time', async () => {
  for (const end of [() => finished(''), () => ({ kind: 'failed', message: 'crashed' }), untilStopped]) {
    const { trial, script, solve } = lab();
    script('a', (host, task) => (solve(host, task), host.emit({ type: 'step', text: 'edit' }), end(host)));
    expect((await trial()).candidates).toMatchObject([{ tasks: 2, solved: 2 }]);
  }
});

test('a cost that the harness does not tell is unknown, also when the results are shown again', async () => {
  const { trial, harness, script, solve, said } = lab();
  Object.assign(harness, { usage: 'unobserved' });
  script('a', (_, task) => solve({ emit: () => undefined }, task));
  expect(trialView(await trial())).toMatch(/2 of 2 .* unknown +unknown[^]*spent an unknown amount/);
  expect((await trial()).candidates).toMatchObject([{ cost: undefined, costPerSolved: undefined }]);
  expect(said.join('\n')).not.toContain('$0');
});

test('it goes on with three tasks where more were asked for', async () => {
  const { trial, ports, said } = lab();
  ports.repositories.readTasks = async () => right(['One', 'Two', 'Three'].map((brief) => ({ base: 'base', brief })));
  expect((await trial({ tasks: 10 })).candidates).toMatchObject([{ tasks: 3 }]);
  expect(said).toContain('Going on with 3 tasks, not 10.');
});

test("--redo replaces the named candidate's results, once the user agrees", async () => {
  const { trial, script, outcomes } = lab();
  await trial({ models: ['a', 'b'] });
  script('a', () => finished('Done.'));
  await trial({ redo: true, yes: false });
  expect(outcomes.records.size).toBe(4);
  expect((await trial({ redo: true })).candidates).toMatchObject([{ tasks: 2, solved: 0 }]);
  expect(outcomes.records.size).toBe(4);
});

test("an outage on one task does not hold up the candidate's others", async () => {
  const { trial, script, solve } = lab();
  script(
    'a',
    (host, task) =>
      solve(host, task) &&
      (task.directory.includes('One') ? { kind: 'failed', message: 'HTTP 502' } : finished('Done.')),
  );
  expect((await trial()).candidates).toMatchObject([{ tasks: 1, solved: 1, untried: [{ task: 'One' }] }]);
});

test('a model that runs out of time fails, unless it was never reached', async () => {
  const { trial, script } = lab();
  script('a', (host) => (host.emit({ type: 'step', text: 'edit' }), untilStopped(host)));
  script('b', untilStopped);
  expect((await trial({ models: ['a', 'b'] })).candidates).toMatchObject([{ tasks: 2, solved: 0 }, { tasks: 0 }]);
});

test("a cap is nobody's failure", async () => {
  const { trial, harness } = lab({ budget: { daily_usd: 0.5 } });
  const untried = [{ task: 'Two', cause: expect.stringContaining('daily_usd') }];
  expect((await trial()).candidates).toMatchObject([{ tasks: 1, solved: 1, untried }]);
  expect(harness.tasks).toHaveLength(1);
});

test('a check that proves flaky drops its task for everyone, also when the trial is run again', async () => {
  const { trial, checks, outcomes, harness } = lab();
  const { answer } = checks;
  let checksOfOne = 0;
  checks.answer = (check) => (check.directory.includes('One') && ++checksOfOne === 4) || answer(check);
  const candidates = [
    { tasks: 1, solved: 1 },
    { tasks: 1, solved: 0 },
  ];
  expect(await trial({ models: ['a', 'b'], tasks: 2 })).toMatchObject({ dropped: ['One'], candidates });
  expect(await trial({ models: ['a', 'b'], tasks: 2 })).toMatchObject({ candidates });
  expect([outcomes.records.size, harness.tasks.length]).toEqual([2, 4]);
});

test('two trials at once share their work', async () => {
  const { start, until, harness } = lab();
  const [first, second] = [start(), start()];
  for (const each of [first, second]) expect((await until(each)).candidates).toMatchObject([{ solved: 2 }]);
  expect(harness.tasks).toHaveLength(2);
});

test.each([
  ['is checked later without a new run', false, 2],
  ['goes with its run in gc', true, 3],
])('work whose check was interrupted %s', async (_, isCollected, runs) => {
  const { trial, checks, harness, copies, ports } = lab();
  const [{ answer }, stop] = [checks, new AbortController()];
  checks.answer = (check) => (check.directory.includes('One') && stop.abort(), answer(check));
  expect(await trial({ signal: stop.signal })).toMatchObject({ isInterrupted: true, candidates: [{ tasks: 0 }] });
  if (isCollected) await collectRuns(ports as never, undefined, 0);
  expect(copies.size).toBe(Number(!isCollected));
  expect([(await trial()).candidates[0].solved, harness.tasks.length]).toEqual([2, runs]);
});

test("another member's results serve for the same model, whatever a config calls it", async () => {
  const theirs = lab();
  await theirs.trial({ models: ['a'] });
  const { a, b } = CONFIG.models;
  const { trial, outcomes, harness, ports, said } = lab({ models: { ...CONFIG.models, a: b, b: a } });
  for (const outcome of theirs.outcomes.records.values()) await outcomes.record({ ...outcome, member: 'ann' });
  ports.repositories.find = async () => right({ root: PROJECT, id: 'shallow' });
  const kept = await trial({ models: ['b'], yes: false });
  expect([kept.candidates, harness.tasks]).toMatchObject([[{ key: 'b', tasks: 2, solved: 2 }], []]);
  expect(said).toContainEqual(expect.stringContaining('with results from ann'));
  for (const fields of [{ models: ['a'] }, { models: ['b'], redo: true }, { models: ['b'], check: 'other' }])
    expect((await trial({ ...fields, yes: false })).message).toMatch(/Nothing was spent/);
});

test.each([
  ['https://acme.example/v1', 'other', 'https://ACME.example:443/v1/', true],
  ['https://acme.example/v1', 'local', 'https://other.example/v1', false],
  ['https://acme.example/v1', 'local', 'https://acme.example/other/v1', false],
  ['http://localhost:11434/v1', 'other', 'http://127.0.0.1:11434/v1', true],
  ['http://localhost:11434/v1', 'local', 'http://localhost:8080/v1', false],
])("a member's results from `local` at %s serve for `%s` at %s: %s", async (url, name, ownUrl, isSame) => {
  const labAt = (gateway, base_url) =>
    lab({
      native: { gateways: { [gateway]: { base_url } } },
      models: { ...CONFIG.models, native: { ...CONFIG.models.native, gateway } },
    });
  const [theirs, own] = [labAt('local', url), labAt(name, ownUrl)];
  await theirs.trial({ models: ['native'] });
  const shared = [...theirs.outcomes.records.values()].map((outcome) => ({ ...outcome, member: 'ann' }));
  expect(shared).toHaveLength(2);
  expect(JSON.stringify(shared)).not.toContain(new URL(url).hostname);
  for (const outcome of shared) await own.outcomes.record(outcome);

  const found = [{ key: 'native', tasks: 2 }];
  const kept = await own.trial({ models: ['native'], yes: false });
  expect(kept).toMatchObject(isSame ? { candidates: found } : { message: expect.stringMatching(/Nothing was spent/) });
  const { config } = (await own.ports.configFiles.forDirectory(PROJECT)).right;
  expect(trialResults(config, shared)?.candidates ?? []).toMatchObject(isSame ? found : []);
});
