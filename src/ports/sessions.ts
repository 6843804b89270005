/** What the hooks have recorded of a Claude Code session. */
export interface SessionRecord {
  readonly directory: string;
  /** Claude Code's own name for the mode, as of the last hook that carried one. */
  readonly permissionMode?: string;
  /** The file that the client runs from, where the system tells. */
  readonly program?: string;
  /** The client's process, and when that took the session up. */
  readonly client?: { readonly pid: number; readonly since: number };
  /** The file in which the client keeps the conversation. */
  readonly transcript?: string;
}

export interface Sessions {
  /** `id` comes from a request header, so it may be any text. */
  find(id: string): Promise<SessionRecord | undefined>;
  /** Keeps, for the hooks, that `model` has answered an agent. Gives all that have, or nothing if it cannot be kept. */
  noteModel?(id: string, agent: string, model: string): Promise<readonly string[] | undefined>;
  /** Whether an agent that was at work `at` that time has ended or been killed. Gives nothing if no hook saw its client. */
  hasStopped?(id: string, agent: string, at: number): Promise<boolean | undefined>;
  /** Keeps that Claude itself edited a file. It never fails. */
  noteEdit?(id: string, at: number): Promise<void>;
  lastEditAt?(id: string): Promise<number | undefined>;
}
