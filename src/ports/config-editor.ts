import type { Config, Scope } from './config.js';
import type { Result } from './problem.js';

export type ConfigValue = string | number | boolean | readonly string[];

/** Sets the key at `path`, making its table if need be. Without a value, removes the key or the whole table. */
export interface ConfigEdit {
  readonly path: readonly string[];
  readonly value?: ConfigValue;
}

export interface ConfigPlace {
  readonly path: string;
  readonly scope: Scope;
}

/** A config file's text as it was read, and as it will be written. */
export interface ConfigDraft extends ConfigPlace {
  /** Absent when there was no file. */
  readonly before?: string;
  readonly after: string;
  /** What `after` means. It is checked against the grammar, but not against the scores. */
  readonly config: Config;
}

/** The only way that sonata writes `sonata.toml`. Every byte that an edit does not concern stays where it was. */
export interface ConfigEditor {
  /** A draft with no edits yet. A missing file gives an empty config, and a broken one `bad-config`. */
  open(place: ConfigPlace): Promise<Result<ConfigDraft>>;
  /** Applies the edits in order, and checks only their joint result. Setting a key to its value changes nothing. */
  edit(draft: ConfigDraft, edits: readonly ConfigEdit[]): Result<ConfigDraft>;
  /** Writes atomically. Fails with `conflict`, writing nothing, if the file is no longer `before`. */
  save(draft: ConfigDraft): Promise<Result<void>>;
}
