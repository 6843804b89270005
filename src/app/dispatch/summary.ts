import { toUsd } from '../../domain/money/amounts.js';
import type { Access, FailedAttempt, PendingApproval, Role, Run, RunEnd, RunInbox, Tier } from '../../ports/index.js';

export type RunState = RunEnd['state'] | 'RUNNING' | 'PROGRESS' | 'PAUSED' | 'STALLED';

/** A run as the commands show it. */
export interface RunSummary {
  readonly id: string;
  readonly state: RunState;
  readonly model: string;
  readonly harness: string;
  readonly ranInstead?: string;
  readonly role: Role;
  readonly tier?: Tier;
  readonly access: Access;
  readonly title: string;
  readonly project: string;
  readonly session?: string;
  readonly startedAt: string;
  readonly endedAt?: string;
  /** What it last began, while it runs. */
  readonly step?: string;
  readonly silentSeconds?: number;
  readonly approval?: PendingApproval;
  /** How many more approvals wait behind that one. */
  readonly queued?: number;
  readonly attempts: readonly FailedAttempt[];
  readonly pricedUsd?: number;
  readonly report?: string;
  /** It ended without a whole report. */
  readonly degraded: boolean;
  readonly unchanged: boolean;
  readonly branch?: string;
  readonly worktree?: string;
  readonly diffstat?: string;
  /** `passed` is absent until the latest work has been checked. `touched` are the tests and check files that changed. */
  readonly check?: { readonly command: string; readonly passed?: boolean; readonly touched: readonly string[] };
  readonly group?: string;
  readonly coveredUsd?: number;
  readonly unpricedTokens?: number;
}

export const unanswered = ({ status }: Run, { answers }: RunInbox): PendingApproval[] =>
  status.end ? [] : status.approvals.filter(({ number }) => !answers.has(number));

function progressOf(run: Run, inbox: RunInbox): Partial<RunSummary> & { state: RunState } {
  const { end, step, approvals } = run.status;
  if (end) return { state: end.state, endedAt: new Date(end.at).toISOString(), report: end.report, branch: end.branch };
  const [approval, ...later] = inbox.isCancelled ? [] : unanswered(run, inbox);
  if (approval) return { state: 'PAUSED', step, approval, queued: later.length };
  // An answer that the supervisor has yet to pick up ends a pause, which is no silence.
  const silentSeconds = approvals.length > 0 ? 0 : (run.status.silentSeconds ?? 0);
  const state = silentSeconds >= run.order.settings.stallTimeoutSeconds ? 'STALLED' : 'RUNNING';
  return { state, step, silentSeconds: Math.floor(silentSeconds) };
}

export function summaryOf(run: Run, inbox: RunInbox): RunSummary {
  const { id, role, access, title, project, session, startedAt, worktree, check, group } = run.order;
  const { model, harness, ranInstead, attempts, cost, end, tier = run.order.tier, check: verdict } = run.status;
  return {
    id,
    ...progressOf(run, inbox),
    ...{ model, harness, ranInstead, role, tier, access, title, project, session, attempts },
    startedAt: new Date(startedAt).toISOString(),
    pricedUsd: cost && toUsd(cost.priced),
    degraded: end !== undefined && end.state !== 'DONE',
    unchanged: end?.isUnchanged ?? false,
    worktree: worktree?.path,
    diffstat: end?.diffstat,
    check: check && { command: check.command, passed: verdict?.hasPassed, touched: verdict?.touched ?? [] },
    group,
    coveredUsd: cost && toUsd(cost.covered),
    unpricedTokens: cost?.unpricedTokens,
  };
}
