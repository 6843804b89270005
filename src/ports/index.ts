import type { AdjustmentStore } from './adjustment-store.js';
import type { CapRecords } from './cap-records.js';
import type { Catalog } from './catalog.js';
import type { Checks } from './checks.js';
import type { Classifier } from './classifier.js';
import type { AgentFiles, ClaudeLauncher, ClientSettings } from './claude-code.js';
import type { ClientRules } from './client-rules.js';
import type { Clock } from './clock.js';
import type { ConfigFiles } from './config.js';
import type { ConfigEditor } from './config-editor.js';
import type { Credentials } from './credentials.js';
import type { Gateways } from './gateways.js';
import type { Harnesses } from './harnesses.js';
import type { Http } from './http.js';
import type { Logins } from './logins.js';
import type { Outcomes } from './outcomes.js';
import type { Probes } from './probes.js';
import type { Prompts } from './prompts.js';
import type { Pty } from './pty.js';
import type { RouterProcess } from './router-process.js';
import type { Dependencies, Runs, Supervisors, WorkTrees } from './runs.js';
import type { SavedTrees } from './saved-trees.js';
import type { Sessions } from './sessions.js';
import type { ModelLists, SetupFiles } from './setup.js';
import type { Store } from './store.js';
import type { Repositories } from './trials.js';

export type * from './cap-records.js';
export type * from './catalog.js';
export type * from './classifier.js';
export type * from './claude-code.js';
export type * from './client-rules.js';
export type * from './clock.js';
export type * from './config-editor.js';
export type * from './config.js';
export type * from './credentials.js';
export type * from './gateways.js';
export type * from './harnesses.js';
export type * from './http.js';
export type * from './adjustment-store.js';
export type * from './logins.js';
export type * from './messages.js';
export type * from './probes.js';
export type * from './problem.js';
export type * from './prompts.js';
export type * from './pty.js';
export type * from './router-process.js';
export type * from './runs.js';
export type * from './saved-trees.js';
export type * from './sessions.js';
export type * from './setup.js';
export type * from './checks.js';
export type * from './outcomes.js';
export type * from './store.js';
export type * from './trials.js';

/** Every port, by the name that use cases ask for it. */
export interface Ports {
  readonly agentFiles: AgentFiles;
  readonly capRecords: CapRecords;
  readonly catalog: Catalog;
  readonly checks: Checks;
  readonly classifier: Classifier;
  readonly claude: ClaudeLauncher;
  readonly clientRules: ClientRules;
  readonly clientSettings: ClientSettings;
  readonly clock: Clock;
  readonly configEditor: ConfigEditor;
  readonly configFiles: ConfigFiles;
  readonly credentials: Credentials;
  readonly gateways: Gateways;
  readonly dependencies: Dependencies;
  readonly harnesses: Harnesses;
  readonly http: Http;
  readonly adjustmentStore: AdjustmentStore;
  readonly logins: Logins;
  readonly modelLists: ModelLists;
  readonly outcomes: Outcomes;
  readonly probes: Probes;
  readonly prompts: Prompts;
  readonly pty: Pty;
  readonly repositories: Repositories;
  readonly routerProcess: RouterProcess;
  readonly runs: Runs;
  readonly savedTrees: SavedTrees;
  readonly sessions: Sessions;
  readonly setupFiles: SetupFiles;
  readonly store: Store;
  readonly supervisors: Supervisors;
  readonly workTrees: WorkTrees;
}

/** The ports that a use case needs. */
export type Needs<Name extends keyof Ports> = Pick<Ports, Name>;

/** Loads the adapters behind these ports, and no others. */
export type LoadPorts = <Name extends keyof Ports>(...names: Name[]) => Promise<Needs<Name>>;
