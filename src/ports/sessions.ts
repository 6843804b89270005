/** What the hooks have recorded of a Claude Code session. */
export interface SessionRecord {
  readonly directory: string;
  /** Claude Code's own name for the mode, as of the last hook that carried one. */
  readonly permissionMode?: string;
  /** The file that the client runs from, where the system tells. */
  readonly program?: string;
}

export interface Sessions {
  /** `id` comes from a request header, so it may be any text. */
  find(id: string): Promise<SessionRecord | undefined>;
  /** Keeps, for the hooks, that `model` has answered an agent. Gives all that have, or nothing if it cannot be kept. */
  noteModel?(id: string, agent: string, model: string): Promise<readonly string[] | undefined>;
  /** Keeps that Claude itself edited a file. It never fails. */
  noteEdit?(id: string, at: number): Promise<void>;
  lastEditAt?(id: string): Promise<number | undefined>;
}
