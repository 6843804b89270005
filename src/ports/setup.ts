import type { SettingsFeature } from './claude-code.js';
import type { GatewayConfig, Rates } from './config.js';
import type { Result } from './problem.js';

/** A model as its gateway describes it. An absent field is unknown. */
export interface ListedModel {
  readonly id: string;
  readonly contextWindow?: number;
  readonly price?: Rates;
  readonly callsTools?: boolean;
}

export type Listing =
  /** `provesKey` is false where the gateway gives the list to anyone, or there was no key. */
  | { readonly outcome: 'listed'; readonly models: readonly ListedModel[]; readonly provesKey: boolean }
  /** `refused` points at the key, or at the lack of one. `unavailable` says nothing of it. */
  | { readonly outcome: 'refused' | 'unavailable'; readonly reason: string };

export interface ListRequest extends Pick<GatewayConfig, 'baseUrl' | 'provider'> {
  readonly key?: string;
  /** The URL is sonata's own suggestion, and not one that the user wrote, so SONATA_OFFLINE rules it out. */
  readonly isPreset: boolean;
}

export interface ModelLists {
  /** Asks a gateway for its models, which also checks the key and costs nothing. */
  list(request: ListRequest): Promise<Listing>;
}

/** The files of one scope. */
export interface ScopePaths {
  readonly config: string;
  readonly hasConfig: boolean;
  readonly skill: string;
  /** CLAUDE.md. */
  readonly guidance: string;
  /** There is an AGENTS.md beside it. */
  readonly hasAgentsFile: boolean;
}

export interface SetupPaths {
  readonly projectRoot: string;
  /** The project's `.claude` folder is the user's own, as it is in the home folder. */
  readonly isHome: boolean;
  /** The project is a linked worktree, and its config is the main checkout's. */
  readonly borrowsConfig: boolean;
  readonly project: ScopePaths;
  readonly machine: ScopePaths;
  readonly keys: string;
  readonly logins: string;
  readonly trust: string;
  readonly ledger: string;
  readonly caches: string;
  readonly runs: string;
}

export interface SettingsContents {
  /** What sonata has put in the file. */
  readonly features: readonly SettingsFeature[];
  /** Sonata made the file and nothing else is in it, so it goes with them. */
  readonly isAllOurs: boolean;
  /** All of `permissions.allow`, whoever wrote it. */
  readonly allowed: readonly string[];
}

export interface SetupFiles {
  /** Reads no config, so it works under a broken one. */
  paths(directory: string): Promise<Result<SetupPaths>>;
  /** One character for each byte, so that a file in any encoding comes back as it was. Undefined with no file. */
  read(path: string): Promise<Result<string | undefined>>;
  /** Writes what `read` gives, atomically and through a link. Without `bytes`, deletes what the path leads to. */
  write(path: string, bytes: string | undefined): Promise<Result<void>>;
  /** Deletes a file or a link, but not a link's target. */
  remove(path: string): Promise<Result<void>>;
  /** Deletes the folder of `path` if it is empty, and so on upwards as far as a `.claude` folder. */
  removeEmptyFolders(path: string): Promise<void>;
  /** Where a write to `path` would land. Fails if it could not be made. */
  checkWritable(path: string): Promise<Result<string>>;
  settings(file: string): Promise<Result<SettingsContents>>;
  /** Fails as adding `feature` would, but writes nothing. Gives the file that would be told to keep it from git. */
  checkSettings(file: string, feature: SettingsFeature): Promise<Result<string | undefined>>;
}
