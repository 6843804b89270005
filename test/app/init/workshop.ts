// Init and reset in this process: real files in a scratch home, with a scripted user, gateways and catalog.
import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, jest } from '@jest/globals';
import { FakeCatalog, FakeClassifier, FakeClock, FakeStore } from '@sonata/domain/testing';
import { parse } from 'smol-toml';
import { createAgentFiles } from '../../../src/adapters/claude-code/agent-files.js';
import { createClientSettings } from '../../../src/adapters/claude-code/settings.js';
import { createConfigEditor } from '../../../src/adapters/config/config-editor.js';
import { createConfigFiles } from '../../../src/adapters/config/config-files.js';
import { createCredentials } from '../../../src/adapters/credentials/credentials.js';
import { createSetupFiles } from '../../../src/adapters/setup-files/setup-files.js';
import { thisInstallation } from '../../../src/adapters/system/installation.js';
import { machinePaths } from '../../../src/adapters/system/paths.js';
import { init } from '../../../src/app/init/init.js';
import { reset } from '../../../src/app/reset/reset.js';
import { FakeLogins } from '../../../src/domain/testing/fake-logins.js';
import { FakeModelLists } from '../../fakes/model-lists.js';
import { FakePrompts } from '../../fakes/prompts.js';
import { ROOT } from '../../support/sandbox.js';
import { sandbox } from '../../support/use-sandbox.js';

export const ACME = 'https://gateway.acme.example/v1';
export const CONFIG = 'project/sonata.toml';
export const SETTINGS = 'project/.claude/settings.local.json';
export const SKILL = 'project/.claude/skills/sonata-loop/SKILL.md';

afterEach(() => void jest.restoreAllMocks());

export function workshop(files = {}, env = {}) {
  const box = sandbox();
  for (const [path, text] of Object.entries(files)) box.write(path, text);
  jest.replaceProperty(process, 'env', { ...box.env, ...env });
  const [paths, installation] = [machinePaths(box.home), thisInstallation(join(ROOT, 'dist'))];
  const catalog = new FakeCatalog(new FakeClock());
  const installed = new Map();
  const ports = {
    agentFiles: createAgentFiles(paths, installation),
    catalog,
    classifier: new FakeClassifier(new FakeClock()),
    clientSettings: createClientSettings(paths, installation),
    clock: new FakeClock(Date.UTC(2027, 0, 1)),
    configEditor: createConfigEditor(paths),
    configFiles: createConfigFiles(paths),
    credentials: createCredentials(paths),
    logins: new FakeLogins(),
    harnesses: { get: async (name) => installed.get(name) },
    modelLists: new FakeModelLists(),
    prompts: new FakePrompts(),
    store: new FakeStore(),
    routerProcess: {
      find: async () => undefined,
      strangerOn: async (_port) => undefined,
      wasUsed: () => true,
      freePort: async () => 23_456,
    },
    setupFiles: createSetupFiles(paths),
  };
  ports.modelLists.serve(ACME, [
    { id: 'vendor/flash', contextWindow: 200_000 },
    { id: 'vendor/pro', contextWindow: 400_000 },
  ]);
  const host = { show: jest.fn(), uninterrupted: (work) => work(), shortPath: (path) => path };
  const outcome = (result) => (result._tag === 'Right' ? result.right : result.left);
  return {
    ...ports,
    box,
    host,
    /** The harnesses, by name. */
    installed,
    /** Has the user open these parts of the screen, one after the other. */
    opens: (...parts) => ports.prompts.answer('like this?', ...parts),
    /** Both give the summary, or else the problem. */
    init: async (request = {}) => outcome(await init(ports, { directory: box.project, yes: true, ...request }, host)),
    reset: async (request = {}) =>
      outcome(await reset(ports, { directory: box.project, scope: 'project', yes: true, ...request }, host)),
    config: (path = CONFIG) => JSON.parse(JSON.stringify(parse(box.read(path)))),
    /** Every file and folder under `folder`, with its bytes. */
    snapshot: (folder = box.home) =>
      Object.fromEntries(
        readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => [
          name,
          lstatSync(join(folder, name)).isFile() && readFileSync(join(folder, name), 'latin1'),
        ]),
      ),
  };
}

export const WITH_ACME = { providers: [`acme=${ACME}`] };
