import type { Candidate, Role, RunSettings, Tier } from './config.js';
import type { Access, Approval } from './harnesses.js';
import type { Result } from './problem.js';
import type { AttemptStart, Cost, Settlement } from './store.js';
import type { ScratchCopy } from './trials.js';

export interface Worktree {
  readonly path: string;
  /** The folder in it that matches the one that the run was started from. */
  readonly directory: string;
  readonly branch: string;
  /** The commit that it starts from. */
  readonly base: string;
  /** Noted beforehand, since a model can rewrite the worktree's `.git` file. */
  readonly gitDirectory: string;
  /** The checkout had uncommitted changes, which the worktree lacks. */
  readonly leavesOutChanges: boolean;
}

export interface HigherTier {
  readonly tier: Tier;
  readonly alias: string;
  readonly candidates: readonly Candidate[];
}

/** What a run's work must pass. */
export interface RunCheck {
  readonly command: string;
  /** Its caller could not run the command unasked. */
  readonly needsApproval: boolean;
  /** Where the run goes on when its own tier is used up. */
  readonly higherTiers: readonly HigherTier[];
}

export interface CheckVerdict {
  readonly hasPassed: boolean;
  /** The first few of the tests, and of the check's own files, that changed during the run. */
  readonly touched: readonly string[];
}

export interface RunCandidate extends Candidate {
  /** It goes through the router even if its model has a harness. */
  readonly isRouted?: boolean;
}

/** A run's part in a trial. It works in a scratch copy, and nobody answers its approvals. */
export interface RunTrial {
  /** Stands for its candidate and its task. */
  readonly pair: string;
  readonly copy: ScratchCopy;
  /** Those that differ in the copy. */
  readonly variables: Readonly<Record<string, string>>;
}

/** How a model's turn ended. Only the first three are its own doing. */
export type TurnEnd = 'finished' | 'failed' | 'out-of-time' | 'capped' | 'unserved';

/** What a run was asked to do. It never changes. */
export interface RunOrder {
  readonly id: string;
  readonly startedAt: number;
  /** The first line of its task. */
  readonly title: string;
  /** Where it was started. */
  readonly directory: string;
  /** The top of that project. */
  readonly root: string;
  /** The folder that its spend is recorded under. */
  readonly project: string;
  readonly role: Role;
  /** Whether the role wrote when the run began, if it is not built in. */
  readonly writes?: boolean;
  readonly tier?: Tier;
  /** The tier's alias, or the model that was named. */
  readonly alias: string;
  readonly candidates: readonly RunCandidate[];
  readonly access: Access;
  /** More access was asked for than its caller has. */
  readonly isAccessLowered: boolean;
  readonly settings: RunSettings;
  readonly worktree?: Worktree;
  readonly trial?: RunTrial;
  readonly check?: RunCheck;
  /** The id that it shares with the runs of the same task on other models. */
  readonly group?: string;
  readonly session?: string;
  /** The agent or the run that started it. */
  readonly parentAgent?: string;
  /** What `[budget] task_usd` counts it under. */
  readonly task: string;
}

export interface PendingApproval extends Approval {
  /** Counts a run's approvals from 1. */
  readonly number: number;
}

export interface FailedAttempt {
  readonly model: string;
  readonly harness: string;
  readonly cause: string;
  /** The first few of the files that changed while it ran. */
  readonly changed: readonly string[];
}

export interface RunEnd {
  readonly state: 'DONE' | 'FAILED' | 'CANCELLED';
  readonly at: number;
  /** With its notes and its closing line. */
  readonly report: string;
  /** A writing run changed no file. */
  readonly isUnchanged: boolean;
  /** The branch that holds its work. */
  readonly branch?: string;
  readonly diffstat?: string;
}

/** A model call that has begun, with what the ledger gets for it if the supervisor dies. */
export interface OpenCall {
  readonly start: AttemptStart;
  readonly estimate: Settlement;
}

/** How far a run has come. Only its supervisor writes this, or after that has died whoever ends the run. */
export interface RunStatus {
  /** The candidate in hand, or the last one tried. */
  readonly model: string;
  readonly harness: string;
  /** The harness said that it ran another model. */
  readonly ranInstead?: string;
  readonly activeAt: number;
  /** Since then, as its supervisor counts them, so that neither sleep nor a change of the clock adds any. */
  readonly silentSeconds?: number;
  readonly step?: string;
  readonly lastMessage?: string;
  /** Oldest first. */
  readonly approvals: readonly PendingApproval[];
  readonly attempts: readonly FailedAttempt[];
  /** Absent when its supervisor has seen no call. */
  readonly cost?: Cost;
  /** A harness did not say what it spent. */
  readonly isCostUnknown?: boolean;
  /** Those that are not in the ledger yet. */
  readonly openCalls?: readonly OpenCall[];
  /** On the latest work of the candidate in hand. */
  readonly check?: CheckVerdict;
  /** The folder with the tree as it was before the run. */
  readonly savedTree?: string;
  /** The tier that a failed check has taken the run up to. */
  readonly tier?: Tier;
  /** Kept for a trial. */
  readonly turnEnd?: TurnEnd;
  readonly end?: RunEnd;
}

export interface Run {
  readonly order: RunOrder;
  readonly status: RunStatus;
}

/** What the commands have left for a run's supervisor, and for each other. */
export interface RunInbox {
  readonly answers: ReadonlyMap<number, boolean>;
  readonly isCancelled: boolean;
  /** The number of the latest approval that a command has shown. */
  readonly shown?: number;
}

/** A shell command that a session's hook saw, and that starts a run. */
export interface AnnouncedCall {
  readonly at: number;
  readonly command: string;
  readonly agent?: string;
  readonly permissionMode?: string;
}

/** A candidate whose harness could not reach its model. It is kept once it is over, so that the next can be longer. */
export interface RunCoolDown {
  readonly runner: string;
  readonly since: number;
  readonly ms: number;
  /** How many it has had in a row. */
  readonly count: number;
  readonly cause: string;
}

/** For each of a candidate's latest runs, the longest silence before its model's first answer. */
export interface RunPace {
  readonly runner: string;
  readonly silentSeconds: number[];
}

/**
 * Runs are kept under the state folder, where a model at work in the project cannot write. A method that gives no
 * `Result` rejects when that folder cannot be used.
 */
export interface Runs {
  newId(): string;
  /** Whether a model that may edit `directory` could edit the runs too. */
  isInside(directory: string): boolean;
  create(run: Run, task: string): Promise<Result<void>>;
  /** `id` may be any text. */
  find(id: string): Promise<Result<Run>>;
  /** Those that this version can read, newest first. */
  list(): Promise<Run[]>;
  /** Those of them that have not ended. It is as quick however many have. */
  unended(): Promise<Run[]>;
  taskOf(id: string): Promise<string>;
  /** Rejects a status without an end once the run has one. */
  save(id: string, status: RunStatus): Promise<void>;
  /** Drops what comes after the log's size limit. */
  appendLog(id: string, line: string): void;
  log(id: string): Promise<string>;
  /** What the log has gained since this was last asked. */
  unreadLog(id: string): Promise<string>;
  inbox(id: string): Promise<RunInbox>;
  /** False when it had an answer already. */
  answer(id: string, approval: number, isApproved: boolean): Promise<boolean>;
  markShown(id: string, approval: number): Promise<void>;
  requestCancel(id: string): Promise<void>;
  /** Empties the run's private folder for its harness, and gives its path. */
  freshScratch(id: string): Promise<string>;
  /** Deletes that folder, and copies the report and the log to the project's `.sonata/`, which is never read. */
  archive(run: Run): Promise<void>;
  remove(order: RunOrder): Promise<void>;
  /** Runs `work` while no other process does so for this run. */
  exclusively<A>(id: string, work: () => Promise<A>): Promise<A>;
  announcedIn(session: string): Promise<AnnouncedCall[]>;
  coolDowns(): Promise<RunCoolDown[]>;
  /** No other process changes them in between. */
  changeCoolDowns(change: (all: RunCoolDown[]) => RunCoolDown[]): Promise<void>;
  paces(): Promise<RunPace[]>;
  changePaces(change: (all: RunPace[]) => RunPace[]): Promise<void>;
}

/** The detached processes that own runs. */
export interface Supervisors {
  start(id: string): Promise<Result<void>>;
  /** Called by the run's supervisor, to show that it lives until it exits. */
  holdLease(id: string): void;
  /** False also for one that hangs. When its lease looks old, this takes some seconds to see whether it is renewed. */
  isAlive(id: string): Promise<boolean>;
  /** A glance, which waits for nothing: whether it has shown in the last minutes that it lives. */
  wasJustSeen(id: string): boolean;
  /** For one that no longer answers. */
  kill(id: string): Promise<void>;
  /** Ends each process that carries the run's mark, and all below those. */
  sweep(id: string): Promise<void>;
}

/** The files of a tree at one moment, each with a text that changes when the file does. */
export type Snapshot = ReadonlyMap<string, string>;

/** A sonata config at one moment, present or not. */
export interface ConfigCopy {
  readonly path: string;
  /** To be shown, so without header values and queries. */
  readonly text: string;
  /** Differs between any two states of the file, and is enough to restore one. Empty when there is no file. */
  readonly state: string;
}

export interface Dependencies {
  /** Gives a worktree its own copy of ignored folders such as `node_modules`, from the checkout that `directory` is in. */
  copyInto(directory: string, worktree: string): Promise<void>;
}

export interface WorkTrees {
  /** The machine config, and each place where a project config for one of `directories` could be. */
  configs(directories: readonly string[]): Promise<ConfigCopy[]>;
  /** The folders below `directory` that hold a config. Gives nothing for a tree that is too large to search. */
  configFolders(directory: string): Promise<string[] | undefined>;
  /** Makes the file `wanted`, unless it is no longer `present`. Gives whether it did. */
  replaceConfig(present: ConfigCopy, wanted: ConfigCopy): Promise<boolean>;
  /** Saves a copy in the run's folder, and gives its path. */
  keepConfig(id: string, copy: ConfigCopy): Promise<string>;
  /** The project's CLAUDE.md, or else its AGENTS.md. */
  instructions(root: string): Promise<string | undefined>;
  /** What `git <words>` prints, without the text of secret files. It writes and runs nothing. Gives nothing on failure. */
  readGit(directory: string, words: readonly string[]): Promise<string | undefined>;
  /** Leaves out what git ignores, and writes nothing. Gives nothing for a tree that is too large to watch. */
  snapshot(directory: string): Promise<Snapshot | undefined>;
  /** A worktree of the repository that `directory` is in, on a new branch from its HEAD. */
  add(directory: string, id: string): Promise<Result<Worktree>>;
  /**
   * Commits what is uncommitted to its branch, and gives the diffstat from its base, which is empty for no change.
   * It leaves out what would overwrite an ignored file of the checkout that `directory` is in.
   */
  commit(worktree: Worktree, message: string, directory?: string): Promise<Result<string>>;
  /** False when it is gone, or holds uncommitted work and stays. Its branch goes only if nothing was added to it. */
  remove(worktree: Worktree): Promise<boolean>;
}
