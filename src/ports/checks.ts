/** A command of the user's that says whether work is good, such as `npm test`. */
export interface Check {
  /** A line for the shell. */
  readonly command: string;
  readonly directory: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  /** The config's `api_key_env` names. Claude's variables and the known providers' keys are withheld in any case. */
  readonly keyVariables?: readonly string[];
  readonly timeoutSeconds: number;
}

export interface CheckResult {
  readonly state: 'passed' | 'failed' | 'timed-out' | 'cancelled';
  readonly exitCode?: number;
  /** Both streams as plain text. Of a long output, its start and its end. */
  readonly output: string;
  readonly durationMs: number;
}

export interface Checks {
  /** Ends all that the command started before it resolves. */
  run(check: Check, signal: AbortSignal): Promise<CheckResult>;
}
