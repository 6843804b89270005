import type { SettingsFeature } from './claude-code.js';
import type { Extras, GatewayConfig, Rates } from './config.js';
import type { Result } from './problem.js';

/** A model as its gateway describes it. An absent field is unknown. */
export interface ListedModel {
  readonly id: string;
  readonly contextWindow?: number;
  readonly price?: Rates;
  /** In a conversation of text, as an agent holds. */
  readonly callsTools?: boolean;
  readonly isDeprecated?: boolean;
  /** The id of the model that this is another name for. */
  readonly aliasOf?: string;
}

/** A program such as Ollama, which serves a model with whatever window the user has set. */
export interface LocalServer {
  /** What a gateway's `provider` line calls it. */
  readonly provider: string;
  /** The tokens that one conversation may hold. Most tell only of a loaded model, and loading one may take minutes. */
  windowOf(id: string, options: { readonly mayLoad: boolean }): Promise<number | undefined>;
}

export type Listing =
  /** `provesKey` is false where the gateway gives the list to anyone, or there was no key. */
  | {
      readonly outcome: 'listed';
      readonly models: readonly ListedModel[];
      readonly provesKey: boolean;
      readonly server?: LocalServer;
    }
  /** `refused` points at the key, or at the lack of one. `unavailable` says nothing of it. */
  | { readonly outcome: 'refused' | 'unavailable'; readonly reason: string };

export interface ListRequest extends Pick<GatewayConfig, 'baseUrl' | 'provider'> {
  readonly key?: string;
  /** A list takes the query and the headers. */
  readonly extras?: Extras;
  /** The URL is sonata's own suggestion, and not one that the user wrote, so SONATA_OFFLINE rules it out. */
  readonly isPreset: boolean;
}

export interface ModelLists {
  /** Asks a gateway for its models, which also checks the key and costs nothing. */
  list(request: ListRequest): Promise<Listing>;
}

/** Where Claude Code's files are, for one project or for the machine. */
export interface Place {
  /** The project's top folder, or Claude Code's own. */
  readonly folder: string;
  readonly settings: string;
  readonly agents: string;
  /** Like `guidance`, it is spelled as a file that is there already, if that differs only in case. */
  readonly skill: string;
  /** CLAUDE.md. */
  readonly guidance: string;
  /** Where a project's own config would be, and the copies of its runs. */
  readonly config?: string;
  readonly runs?: string;
}

export interface KnownPlaces {
  readonly places: readonly Place[];
  /** Projects that are no longer where they were. */
  readonly missing: readonly string[];
  /** How many more settings files sonata has changed, in places that nothing names. */
  readonly unplaced: number;
}

/** A git exclude file that has a rule for a settings file. */
export interface Exclusion {
  readonly file: string;
  readonly isSonatas: boolean;
}

/** The files of one scope. */
export interface ScopePaths extends Place {
  readonly config: string;
  readonly hasConfig: boolean;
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
  readonly team: string;
  readonly ledger: string;
  readonly caches: string;
  readonly copies: string;
  readonly runs: string;
  readonly uninstaller: string;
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
  /** Every place that sonata is known to have written to, with the machine's and `projectRoot`. */
  places(projectRoot: string): Promise<Result<KnownPlaces>>;
  exists(path: string): Promise<boolean>;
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
  /** Nothing also where git cannot be asked. */
  exclusion(settings: string): Promise<Exclusion | undefined>;
  /** Takes out sonata's rule, and never the user's. */
  removeExclusion(settings: string): Promise<Result<void>>;
  /** Fails as adding `feature` would, but writes nothing. Gives the file that would be told to keep it from git. */
  checkSettings(file: string, feature: SettingsFeature): Promise<Result<string | undefined>>;
}
