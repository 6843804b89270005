import type { LoadedConfig, Role } from './config.js';
import type { Result } from './problem.js';

export interface RoleText {
  /** What Claude reads when it picks an agent. */
  readonly description: string;
  /** What the model works from, whichever program runs it. */
  readonly prompt: string;
}

export interface AgentFile {
  readonly path: string;
  /** From the frontmatter, which is what Claude Code goes by. */
  readonly name?: string;
  /** Sonata generated it. */
  readonly isOwned: boolean;
  /** With Unix line ends. */
  readonly text: string;
}

export interface AgentFiles {
  /** From `roles/<role>.md`, as far as the config does not word it. Fails if the config's prompt file is unfit. */
  role(role: Role, source: LoadedConfig): Promise<Result<RoleText>>;
  /** Where a config's agents go: beside a project's, or for the machine's among the user's own. */
  folder(config: Pick<LoadedConfig, 'path' | 'scope'>): string;
  /** Where the agent of this name belongs. */
  pathOf(folder: string, name: string): string;
  list(folder: string): Promise<Result<readonly AgentFile[]>>;
  write(path: string, text: string): Promise<Result<void>>;
  remove(path: string): Promise<Result<void>>;
}

export type Variables = Readonly<Record<string, string>>;

/** Each is added to a settings file and taken out of it as a whole. */
export type SettingsFeature = 'routing' | 'allow-list' | 'status-line';

export interface SettingsEntry {
  readonly path: readonly string[];
  readonly value: unknown;
  /** The value joins the list at `path`, and does not replace it. */
  readonly isItem?: boolean;
}

/** One place that Claude Code takes variables from. */
export interface SettingsLayer {
  readonly level: 'flag' | 'local' | 'project' | 'user' | 'environment';
  /** A file's path, or words that name the place. */
  readonly source: string;
  readonly variables: Variables;
  /** What would be left of them with routing off. */
  readonly ownVariables: Variables;
  readonly hasHooks: boolean;
  /** It has a status line that is not sonata's. */
  readonly hasOwnStatusLine?: boolean;
  /** It has sonata's status line, as it was written before it was redrawn on a timer. */
  readonly hasUntimedStatusLine?: boolean;
}

export interface SettingsChange {
  readonly changed: boolean;
  /** The file that was given a line so that git ignores the settings. */
  readonly ignoredIn?: string;
}

export interface ClientSettings {
  /** A project's personal settings, or without a project the user's. */
  file(projectRoot?: string): string;
  /**
   * What a session in `projectRoot` reads, strongest first, leaving out files that Claude Code cannot parse.
   * `flag` is the value of its `--settings`.
   */
  layers(projectRoot?: string, flag?: string): Promise<Result<readonly SettingsLayer[]>>;
  /** The entries that run sonata's hooks, for a router on `port`. Installs the script that they name. */
  hooks(port: number): Promise<Result<readonly SettingsEntry[]>>;
  /** The entry that runs `sonata statusline`, by the same script. */
  statusLine(): Promise<Result<readonly SettingsEntry[]>>;
  /**
   * Makes `entries` all that `feature` has in `file`; with none, the file gets back what they displaced.
   * A file that gets the router's token is kept from git and from other users, or else the change is refused.
   */
  put(file: string, feature: SettingsFeature, entries: readonly SettingsEntry[]): Promise<Result<SettingsChange>>;
}

export interface Launch {
  readonly args: readonly string[];
  /** The user's own `--settings` value, which `entries` are added to. */
  readonly settings?: string;
  readonly entries: readonly SettingsEntry[];
}

export interface ClaudeLauncher {
  /** Runs Claude Code on this terminal, and resolves to its exit code. */
  run(launch: Launch): Promise<Result<number>>;
}
