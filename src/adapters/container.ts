import 'reflect-metadata';
import { Container, type ServiceIdentifier } from 'inversify';
import type { LoadPorts, Ports } from '../ports/index.js';
import { thisInstallation, type Installation } from './system/installation.js';
import { machinePaths, type Paths } from './system/paths.js';
import type { JoinableStore } from './team/joinable-store.js';

type Bindings = { readonly [Name in keyof Ports]: () => Promise<Ports[Name]> };

// Every import is dynamic, so that a command pays only for the adapters that it asks for.
const bindings = (paths: Paths, installation: Installation, ports: LoadPorts): Bindings => ({
  agentFiles: async () => (await import('./claude-code/agent-files.js')).createAgentFiles(paths, installation),
  capRecords: async () => (await import('./cap-records/cap-records.js')).createCapRecords(paths),
  catalog: async () => (await import('./catalog/catalog.js')).createCatalog(paths, await ports('http', 'clock')),
  checks: async () => (await import('./checks/checks.js')).createChecks(paths),
  claims: async () => (await import('./processes/claims.js')).createClaims(paths),
  classifier: async () => (await import('./classifier/jev.js')).createClassifier(paths, await ports('http', 'clock')),
  claude: async () => (await import('./claude-code/launcher.js')).createLauncher(paths, installation),
  clientRules: async () => (await import('./claude-code/client-rules.js')).createClientRules(paths),
  clientSettings: async () => (await import('./claude-code/settings.js')).createClientSettings(paths, installation),
  clock: async () => (await import('./system/clock.js')).systemClock,
  configEditor: async () => (await import('./config/config-editor.js')).createConfigEditor(paths),
  configFiles: async () => (await import('./config/config-files.js')).createConfigFiles(paths),
  credentials: async () => (await import('./credentials/credentials.js')).createCredentials(paths),
  gateways: async () => (await import('./dialects/gateways.js')).createGateways(await ports('http', 'clock')),
  dependencies: async () => ({ copyInto: (await import('./repositories/dependencies.js')).copyIgnoredDependencies }),
  harnesses: async () => (await import('./harnesses/harnesses.js')).createHarnesses(paths, await ports('pty')),
  http: async () => new (await import('./http/node-http.js')).NodeHttp(installation.version),
  adjustmentStore: async () =>
    (await import('./adjustments/adjustment-store.js')).createAdjustmentStore(paths, await ports('clock')),
  logins: async () => (await import('./logins/logins.js')).createLogins(paths, await ports('clock', 'http')),
  modelLists: async () => (await import('./model-lists/model-lists.js')).createModelLists(await ports('http')),
  outcomes: async () => ((await ports('store')).store as JoinableStore).outcomes,
  probes: async () => (await import('./probes/probes.js')).createProbes(paths, installation, await ports('http')),
  prompts: async () => (await import('./prompts/prompts.js')).createPrompts(),
  pty: async () => (await import('./system/pty.js')).createPty(),
  repositories: async () => (await import('./repositories/repositories.js')).createRepositories(paths),
  routerProcess: async () =>
    (await import('./router-process/router-process.js')).createRouterProcess(
      paths,
      installation,
      await ports('configFiles', 'credentials'),
    ),
  runs: async () => (await import('./runs/runs.js')).createRuns(paths),
  savedTrees: async () => (await import('./checks/saved-trees.js')).createSavedTrees(paths),
  sessions: async () => (await import('./claude-code/sessions.js')).createSessions(paths),
  setupFiles: async () => (await import('./setup-files/setup-files.js')).createSetupFiles(paths),
  store: async () => (await import('./team/joinable-store.js')).createJoinableStore(paths),
  supervisors: async () => (await import('./runs/supervisors.js')).createSupervisors(paths, installation),
  team: async () =>
    (await import('./team/team.js')).createTeam(
      paths,
      async () => ((await ports('store')).store as JoinableStore).currentTeam,
    ),
  workTrees: async () => (await import('./runs/work-trees.js')).createWorkTrees(paths),
});

const identifierOf = <Name extends keyof Ports>(name: Name): ServiceIdentifier<Ports[Name]> => Symbol.for(name);

export interface PortContainer {
  readonly ports: LoadPorts;
  /** Releases what the loaded adapters hold open. */
  close(): Promise<void>;
}

export function createContainer(paths = machinePaths(), installation = thisInstallation()): PortContainer {
  const container = new Container({ defaultScope: 'Singleton' });
  const ports: LoadPorts = async (...names) => {
    const entries = names.map(async (name) => [name, await container.getAsync(identifierOf(name))]);
    return Object.fromEntries(await Promise.all(entries)) as Ports;
  };
  for (const [name, load] of Object.entries(bindings(paths, installation, ports)))
    container
      .bind<object>(Symbol.for(name))
      .toDynamicValue(load)
      .onDeactivation((port: { close?: () => Promise<void> }) => port.close?.());
  return { ports, close: () => container.unbindAllAsync() };
}
