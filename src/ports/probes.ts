import type { Result } from './problem.js';

export type StateFileName = 'keys' | 'logins' | 'trust' | 'token' | 'team' | 'ledger';

export interface StateFile {
  readonly path: string;
  readonly exists: boolean;
  /** Its mode gives other users some access. */
  readonly isShared: boolean;
  /** The file, or the folder above it, that this user cannot write to. */
  readonly unwritable?: string;
}

/** What one of Claude Code's settings files says, beside its variables, that bears on sonata's agents. */
export interface SettingsFile {
  readonly path: string;
  /** Why Claude Code ignores the whole file. */
  readonly problem?: string;
  readonly disableAllHooks?: boolean;
  readonly availableModels?: readonly string[];
  readonly deny?: readonly string[];
  readonly model?: string;
  readonly defaultMode?: string;
  /** The command of sonata's that runs before an Agent call. */
  readonly delegationHook?: string;
  /** None of sonata's runs before an edit. */
  readonly lacksEditHook?: boolean;
}

export interface HookTrial {
  /** The port on which this hook keeps a router up. */
  readonly port: number;
  readonly didRefuse: boolean;
}

/** Looks at the machine, and changes nothing on it. */
export interface Probes {
  readonly sonataVersion: string;
  /** Of the `claude` on the PATH. Fails with `not-found` when there is none. */
  claudeVersion(): Promise<Result<string>>;
  stateFile(name: StateFileName): Promise<StateFile>;
  /** The files that a session in `projectRoot` reads, strongest first. */
  settingsFiles(projectRoot: string): Promise<readonly SettingsFile[]>;
  /** The folders that a session in `directory` takes agents from, strongest first. */
  agentFolders(directory: string): readonly string[];
  /** Shows a hook a delegation that it must refuse. Runs no command but the one that sonata installs. */
  tryHook(command: string, directory: string): Promise<Result<HookTrial>>;
  /** Has the router on `port` count the tokens of a request for `alias`, which reaches no model. */
  countTokens(port: number, alias: string, headers: Readonly<Record<string, string>>): Promise<Result<void>>;
}
