import type { Result } from './problem.js';
import type { AttemptFilter, Balance, Dimension, Group, Nanos, RouteKind, Store } from './store.js';

/** A daily cap in the team's database, and how much of it is used. */
export interface TeamMeter extends Balance {
  readonly cap?: Nanos;
  /** What the calls cost by their rows, where the cap has counted another amount. */
  readonly priced?: Nanos;
}

/** The team's day, by the database's clock. */
export interface TeamStanding {
  /** Its host, port and name, with no credential. */
  readonly database: string;
  /** This machine's. */
  readonly member: string;
  readonly resetsAt: number;
  readonly team: TeamMeter;
  readonly members: readonly (TeamMeter & { readonly name: string })[];
  /** This machine's rows that the database does not have yet. */
  readonly unsent: number;
  /** Why the database cannot be used now. The figures are then the last that this machine saw. */
  readonly problem?: string;
}

/** How many tasks made calls with just these values of one dimension, and by just these routes. */
export interface TaskCount {
  readonly keys: readonly (string | undefined)[];
  readonly routes: readonly RouteKind[];
  readonly tasks: number;
}

export interface CountedGroups {
  readonly groups: readonly Group[];
  /** Each task is in one of them. Absent when the groups name their tasks. */
  readonly counted?: readonly TaskCount[];
}

export interface TeamReading {
  /** For the total. */
  readonly all: CountedGroups;
  /** For the rows. */
  readonly listed: CountedGroups;
  /** How many rows it leaves out. */
  readonly unlisted?: number;
}

type ReportKey = Exclude<Dimension, 'agent' | 'parentAgent' | 'alias' | 'modelId' | 'outcome' | 'sessionModel'>;

/** Every member's calls, without Claude's own or the classifier's. A project is known there by its repository's name. */
export interface TeamLedger extends Pick<Store, 'latestSession'> {
  /**
   * What a report by `key` is made from. A team has too many tasks for a group each, so they are counted. With `most`,
   * it may list only that many of the latest tasks or the dearest sessions, beside the work that has none.
   */
  read(filter: AttemptFilter, key: ReportKey, most?: number): Promise<Result<TeamReading>>;
}

/** A machine's part in a team. No problem's message holds the URL. */
export interface Team {
  /** Checks the URL, creates or migrates the schema, and only then stores the URL. */
  join(url: string, member: string): Promise<Result<TeamStanding>>;
  /** Sends what it can first, and gives how many rows stayed unsent. With a damaged file, it can do neither. */
  leave(): Promise<Result<{ readonly unsent?: number }>>;
  /** Nothing if the machine has not joined. `known` asks no database, and gives what this machine last saw. */
  standing(freshness: 'fresh' | 'known'): Promise<Result<TeamStanding | undefined>>;
  /** Caps the team's day, or one member's. With no amount, it removes that cap. It refuses a name that nobody has. */
  setCap(amount: Nanos | undefined, member?: string): Promise<Result<void>>;
  /** Sends this machine's rows first. */
  ledger(): Promise<Result<TeamLedger>>;
  /** The name that the team knows a project's folder by. */
  projectName(folder: string): Promise<string>;
}
