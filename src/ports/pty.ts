import type { Result } from './problem.js';

export interface PtyLaunch {
  /** No shell reads the command or its arguments. */
  readonly command: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly columns: number;
  readonly rows: number;
  /** Receives what the program prints, escape sequences included. */
  readonly onOutput: (text: string) => void;
}

export interface PtyExit {
  readonly code: number;
  /** The name of the signal that ended it, if one did. */
  readonly signal?: string;
}

export interface PtyProcess {
  readonly exited: Promise<PtyExit>;
  type(keys: string): void;
  /** Signals its whole process group. */
  kill(signal: 'SIGTERM' | 'SIGKILL'): void;
}

/** Pseudo-terminals, for a program that needs one. */
export interface Pty {
  /** Why this installation has none, if it has none. */
  whyUnavailable(): Promise<string | undefined>;
  start(launch: PtyLaunch): Promise<Result<PtyProcess>>;
}
