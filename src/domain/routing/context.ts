import type { Needs, Role, Tier } from '../../ports/index.js';
import type { ClaudeCredential } from '../config/keyring.js';
import type { Surroundings } from '../config/surroundings.js';
import type { FailureReasons } from './failure-reasons.js';
import type { KnownAdjustments } from './model-adjustments.js';
import type { CandidateList } from './model-name.js';
import type { RouterState } from './state.js';

export const ROUTER_PORTS = [
  'capRecords',
  'catalog',
  'classifier',
  'clientRules',
  'clock',
  'configFiles',
  'credentials',
  'gateways',
  'adjustmentStore',
  'logins',
  'outcomes',
  'sessions',
  'store',
] as const;

type Optional = 'adjustmentStore' | 'clientRules' | 'outcomes';

/**
 * Without `adjustmentStore`, what a router learns of its models lasts as long as it does. Without `clientRules`, the
 * judge gives no verdict under Claude Code's default rules. Without `outcomes`, reviews' verdicts are not recorded.
 */
export type RouterPorts = Needs<Exclude<(typeof ROUTER_PORTS)[number], Optional>> & Partial<Needs<Optional>>;

export type RouterContext = RouterPorts & {
  readonly state: RouterState;
  readonly known: KnownAdjustments;
  readonly reasons: FailureReasons;
};

/** Who sent a request, by its headers. */
export interface Caller {
  readonly token: 'valid' | 'wrong' | 'absent';
  readonly claudeCredential?: ClaudeCredential;
  readonly directory?: string;
  readonly session?: string;
  readonly agent?: string;
  readonly parentAgent?: string;
  /** It is a dispatch run on the claude harness. The ids above are then those of the run, or of an agent below it. */
  readonly run?: RunLink;
}

/** A request that is sonata's to answer, and all that is known about where it may go. */
export interface Assignment {
  readonly caller: Caller;
  readonly candidateList: CandidateList;
  readonly around: Surroundings;
  /** The folder that its config was found from. */
  readonly directory?: string;
  /** The top folder of the caller's project, when that is known. */
  readonly project?: string;
}

export interface RunLink {
  readonly run: string;
  readonly role: Role;
  readonly tier?: Tier;
  /** The session that started the run, and its agent. */
  readonly session?: string;
  readonly parentAgent?: string;
}
