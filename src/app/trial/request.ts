import type { Needs } from '../../ports/index.js';
import type { Environment } from '../dispatch/environment.js';

export const TRIAL_PORTS = [
  ...(['capRecords', 'catalog', 'checks', 'claims', 'clock', 'configFiles', 'credentials', 'harnesses'] as const),
  ...(['outcomes', 'prompts', 'repositories', 'runs', 'sessions', 'store', 'supervisors', 'workTrees'] as const),
] as const;

export type TrialPorts = Needs<(typeof TRIAL_PORTS)[number]>;

export interface TrialRequest {
  readonly directory: string;
  readonly env: Environment;
  readonly models?: readonly string[];
  readonly tier?: string;
  readonly check?: string;
  readonly tasks?: number;
  /** Of the user's own tasks. */
  readonly file?: string;
  readonly jobs: number;
  readonly permissionMode?: string;
  /** Results from before are dropped, and their tasks done again. */
  readonly redo?: boolean;
  readonly yes: boolean;
  /** Ctrl-C. */
  readonly signal: AbortSignal;
  /** For a line that the next one replaces. */
  readonly onProgress?: (text: string) => void;
}
