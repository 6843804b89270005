import type { Role } from './config.js';
import type { Result } from './problem.js';
import type { AttemptStart, Cost } from './store.js';

/** Whether one candidate's work on one task was good. It holds no text of the task or the work. */
export interface Outcome extends Pick<AttemptStart, 'project' | 'tier' | 'model' | 'gateway' | 'modelId' | 'effort'> {
  /** An outcome is counted once however often it is recorded, and the last record stands. */
  readonly id: string;
  readonly at: number;
  /** What judged the work: a dispatch's check, a trial's, or a review. */
  readonly source: 'check' | 'trial' | 'review';
  readonly role: Role;
  readonly hasPassed: boolean;
  /** Of this candidate's calls for the task. */
  readonly cost: Cost;
  /** Its harness did not say what it spent, so `cost` is too low. */
  readonly isCostUnknown?: boolean;
  readonly durationMs?: number;
  readonly trial?: TrialTaskId;
  /** In a trial, a digest of the model and where it is served, which is the same under any config's names. */
  readonly served?: string;
  /** The member whose trial it was, if it came from a team's database. */
  readonly member?: string;
}

/** The same in every clone, and free of local paths. */
export interface TrialTaskId {
  readonly repository: string;
  /** A digest of the task and its check, so that candidates are compared on the same tasks. */
  readonly task: string;
}

export interface OutcomeFilter {
  readonly since?: number;
  readonly source?: Outcome['source'];
  /** Only the trials of this repository. */
  readonly repository?: string;
}

/** Kept in the ledger. */
export interface Outcomes {
  record(outcome: Outcome): Promise<Result<void>>;
  /** Deletes every outcome of a task that has proved to be no fair test, or one that is to be done again. */
  forget(which: TrialTaskId | Pick<Outcome, 'id'>): Promise<Result<void>>;
  /** Oldest first. In a team, a list of trials alone has the other members' too, while the database answers. */
  list(filter: OutcomeFilter): Promise<Result<Outcome[]>>;
}
