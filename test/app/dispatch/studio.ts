// The dispatch use cases on fake ports, with the supervisor in this process.
import { right } from 'fp-ts/lib/Either.js';
import { startRun } from '../../../src/app/dispatch/start-run.js';
import { supervise } from '../../../src/app/dispatch/supervise.js';
import { waitForRun } from '../../../src/app/dispatch/watch-run.js';
import { FakePorts } from '@sonata/domain/testing';
import { FakeAgentFiles } from '../../fakes/agent-files.js';
import { ScriptedHarness } from '../../fakes/harness.js';
import { FakeRuns } from '../../fakes/runs.js';
import { FakeSupervisors } from '../../fakes/supervisors.js';
import { FakeWorkTrees } from '../../fakes/work-trees.js';

export const PROJECT = '/project';

export const CONFIG = {
  native: { gateways: { acme: { base_url: 'https://acme.example/v1' } } },
  models: {
    a: { harness: 'pi', id: 'p/a', price: { input: 1, output: 2 } },
    b: { harness: 'pi', id: 'p/b' },
    native: { gateway: 'acme', id: 'n', price: { input: 1, output: 2 } },
  },
  tiers: {
    code: { simple: ['native', 'a', 'b'], complex: ['b'] },
    review: { simple: ['a'], complex: ['b'] },
  },
  run: { stall_timeout_seconds: 2, run_timeout_seconds: 6, dispatch_window_seconds: 30 },
};

export function studio(config = {}) {
  const [harness, claude] = [new ScriptedHarness(), Object.assign(new ScriptedHarness(), { usage: 'router' })];
  const router = {
    starts: 0,
    find: async () => undefined,
    start: async () => right({ pid: ++router.starts, port: 4100 }),
  };
  let env = {};
  const ports = {
    ...new FakePorts(),
    agentFiles: new FakeAgentFiles(),
    harnesses: { get: async (name) => ({ pi: harness, codex: harness, claude })[name] },
    routerProcess: router,
    runs: new FakeRuns(),
    supervisors: new FakeSupervisors((id) => supervise(ports, id, env, new AbortController().signal)),
    workTrees: new FakeWorkTrees(),
  };
  ports.configFiles.setMachine({ ...CONFIG, ...config });

  /** Lets time pass until `promise` has settled, and gives its value or its problem. */
  async function until(promise) {
    let result;
    promise.then((value) => (result = value));
    while (!result) await ports.clock.advance(100);
    return result.right ?? result.left;
  }
  function start(request = {}) {
    env = request.env ?? {};
    const choice = request.model ? {} : { tier: 'code-simple' };
    return until(startRun(ports, { directory: PROJECT, task: 'Fix it.', ...choice, ...request, env }));
  }
  const wait = (id, seconds = undefined) => until(waitForRun(ports, id, seconds));
  async function dispatch(request = {}) {
    const started = await start(request);
    return started.id ? wait(started.id) : started;
  }
  const script = (key, steps) => harness.scripts.set(`p/${key}`, steps);
  const sleep = (ms) => new Promise((resolve) => ports.clock.after(ms, resolve));
  return { ...ports, ports, harness, claude, until, start, wait, dispatch, script, sleep };
}

export const finished = (report) => ({ kind: 'finished', report });

export const untilStopped = ({ signal }) =>
  new Promise((resolve) => signal.addEventListener('abort', () => resolve({ kind: 'cancelled' })));

export const call = (input, reportedUsd = undefined) => ({
  type: 'usage',
  usage: { input, cacheRead: 0, cacheWrite: 0, output: 0, reasoning: 0 },
  reportedUsd,
});
