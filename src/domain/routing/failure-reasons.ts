import type { AttemptStart, CallFailure, MessagesRequest } from '../../ports/index.js';
import { formatCandidate } from '../config/effort.js';
import { describeCause } from './causes.js';
import { withoutEchoes } from './echoes.js';
import { RecentMap } from './recent-map.js';

const KEPT = 200;
const LONGEST_REASON = 600;
/** An outage gives one reason many times, and the log is cut only when a router starts. */
const LOGGED_AGAIN_MS = 60_000;

/** Two reasons that differ only in a request's id or a count are one. */
export const withoutNumbers = (reason: string): string => reason.replace(/[\w-]*\d[\w-]*/g, '');

/** Why the latest calls failed. The ledger holds no gateway's words, so they are kept here and in the log. */
export class FailureReasons {
  readonly #byAttempt = new RecentMap<string, string>(KEPT);
  readonly #loggedAt = new RecentMap<string, number>(KEPT);

  constructor(private readonly log?: (line: string) => void) {}

  note(call: AttemptStart, { kind, status = 0, message }: CallFailure, request: MessagesRequest, now: number): void {
    const reason = message.replace(/\s+/g, ' ').trim().slice(0, LONGEST_REASON).toWellFormed();
    this.#byAttempt.set(call.id, reason);
    const candidate = formatCandidate({ key: call.model, effort: call.effort });
    const what = `${candidate} at ${call.gateway}: ${describeCause(kind)}${status >= 300 ? ` (HTTP ${status})` : ''}`;
    const likeness = what + withoutNumbers(reason);
    if (!this.log || now - (this.#loggedAt.get(likeness) ?? -Infinity) < LOGGED_AGAIN_MS) return;
    this.#loggedAt.set(likeness, now);
    this.log(`${new Date(now).toISOString().slice(0, 19)}Z ${what}: ${withoutEchoes(reason, request)}`);
  }

  /** By the attempt's id. */
  all(): Record<string, string> {
    return Object.fromEntries(this.#byAttempt);
  }
}
