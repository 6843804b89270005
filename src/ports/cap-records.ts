import type { Config } from './config.js';
import type { Result } from './problem.js';

/** All that a config says of money. */
export interface SpendRules extends Pick<Config, 'budget' | 'gateways' | 'models'> {
  /** Whose running totals its caps go by. */
  readonly mainPath?: string;
  readonly isTrusted: boolean;
}

export interface WatchedRules {
  /** As the file had them at the last look. */
  readonly seen: SpendRules;
  /** Without what was loosened while agents were at work. */
  readonly kept: SpendRules;
}

export interface WatchedFolder {
  /** The project config that applied at the last look. */
  readonly seen?: string;
  /** With those that stopped applying while agents were at work. */
  readonly kept: readonly string[];
}

export interface CapState {
  readonly machine?: WatchedRules;
  /** By the config's path. */
  readonly projects: ReadonlyMap<string, WatchedRules>;
  readonly folders: ReadonlyMap<string, WatchedFolder>;
}

/** A foreign agent or a run that is at work. */
export interface Worker {
  readonly id: string;
  /** When it was last heard from. */
  readonly at: number;
  /** Where it works, and where those above it do. */
  readonly folders: readonly string[];
}

/** The caps in force and who is at work, shared by every process. What cannot be written lasts as long as this one. */
export interface CapRecords {
  read(): Result<CapState>;
  save(state: CapState): Result<void>;
  workers(): Worker[];
  worker(id: string): Worker | undefined;
  /** Unless it `canAct`, no other process need hear of it. */
  setWorker(worker: Worker, canAct: boolean): void;
  removeWorker(id: string): void;
  /** When one of these configs, or the trust in it, was last written or removed. */
  changedAt(paths: readonly string[]): number;
}
