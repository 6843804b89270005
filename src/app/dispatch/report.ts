import { isReadOnly } from '../../domain/known/roles.js';
import { formatUsd, toUsd } from '../../domain/money/amounts.js';
import type { Cost, FailedAttempt, HarnessEvent, Level, Result, Run, RunEnd, RunOrder } from '../../ports/index.js';
import { abridged, clipped, listed, oneLine } from './text.js';

export const LONGEST_REPORT = 100_000;

/** A line of sonata's own above a report. */
export const note = (text: string): string => `[${oneLine(text, 2000)}]`;

type Running = Extract<HarnessEvent, { type: 'running' }>;

/** How what ran differs from what was asked for. */
export function departures(harness: string, modelId: string, level: Level | undefined, ran?: Running): string[] {
  if (!ran) return level ? [`effort ${level} not honoured: ${harness} did not confirm it`] : [];
  const actual = ran.level === undefined ? 'has no such control for this model' : `ran at ${ran.level}`;
  return [
    ...(ran.modelId === modelId ? [] : [`model ${modelId} not honoured: ${harness} ran ${ran.modelId}`]),
    ...(level === undefined || ran.level === level ? [] : [`effort ${level} not honoured: ${harness} ${actual}`]),
  ];
}

/** How a run came to its end. */
export interface Ending {
  readonly state: RunEnd['state'];
  /** Those that open the report. */
  readonly notes: readonly string[];
  /** The model's report, where it gave one. */
  readonly body?: string;
  /** Absent when that is not known. */
  readonly changed?: readonly string[];
  /** The harness that gave the report did not say what it spent. */
  readonly isUsageUnseen?: boolean;
}

export const CANCELLED: Ending = { state: 'CANCELLED', notes: ['cancelled'] };

/** Why the next candidate gets its turn. */
export interface Unserved {
  readonly cause: string;
  /** How the run ends when there is no next candidate, if not as a list of failures. */
  readonly ifLast?: Ending;
  /** It may only have been thinking. */
  readonly wasSilent?: boolean;
}

function attemptNote({ model, harness, cause, changed }: FailedAttempt, isLast: boolean): string {
  const left =
    changed.length > 0 && !isLast ? `; it left changes, and the next model was told: ${listed(changed)}` : '';
  return `${model} via ${harness} failed: ${oneLine(cause, 600).replace(/\.$/, '')}${left}`;
}

function treeNotes({ access, role, writes }: RunOrder, { state, changed }: Ending): string[] {
  if (access === 'read-only')
    return isReadOnly({ role, writes }) ? [] : ['read-only: the permission mode allows no edits'];
  if (!changed) return ['changes unknown: check the tree, since sonata could not watch it'];
  if (changed.length === 0) return ['no worktree change: no file was edited, apart from any that git ignores'];
  return [`${state === 'DONE' ? 'changed' : 'left half changed'}: ${listed(abridged(changed))}`];
}

function worktreeLines({ worktree }: RunOrder, diffstat: Result<string>): string[] {
  if (!worktree) return [];
  const { path, branch, leavesOutChanges } = worktree;
  if (diffstat._tag === 'Left') return [note(`its work is in ${path}, uncommitted: ${diffstat.left.message}`)];
  if (!diffstat.right) return [note(`no worktree change: git sees no edit in ${path}`)];
  const base = leavesOutChanges ? ', made from HEAD without your uncommitted changes' : '';
  return [note(`branch ${branch} in ${path}${base}`), diffstat.right];
}

function costWords({ priced, covered, unpricedTokens }: Cost): string[] {
  return [
    priced > 0 && formatUsd(toUsd(priced)),
    covered > 0 && `${formatUsd(toUsd(covered))} sub`,
    unpricedTokens > 0 && `${unpricedTokens.toLocaleString('en-US')} tokens unpriced`,
  ].filter((words) => words !== false);
}

/** `diffstat` is that of the run's worktree, if it has one. */
export function endOf({ order, status }: Run, ending: Ending, at: number, diffstat?: Result<string>): RunEnd {
  const { state, body, changed } = ending;
  const { model, harness, attempts, lastMessage, cost } = status;
  const notes = [
    ...ending.notes,
    ...(order.isAccessLowered ? [`--permission-mode lowered: its caller allows only "${order.access}"`] : []),
    ...attempts.map((attempt) => attemptNote(attempt, attempt.model === model)),
    ...(diffstat ? [] : treeNotes(order, ending)),
    ...(status.savedTree && !diffstat ? [`earlier versions of the changed files are in ${status.savedTree}`] : []),
  ];
  const soFar = lastMessage && `${note('degraded: no report, only the last message')}\n${lastMessage}`;
  const closing = [`— sonata ${order.id}: ${order.role} on ${model} via ${harness}`, ...(cost ? costWords(cost) : [])];
  const lines = [
    ...notes.map(note),
    clipped(body ?? soFar ?? '', LONGEST_REPORT),
    ...(diffstat ? worktreeLines(order, diffstat) : []),
    closing.join(' · '),
  ];
  const committed = diffstat?._tag === 'Right' ? diffstat.right : undefined;
  return {
    state,
    at,
    report: lines.filter(Boolean).join('\n'),
    isUnchanged: order.access !== 'read-only' && (diffstat ? committed === '' : changed?.length === 0),
    branch: committed ? order.worktree?.branch : undefined,
    diffstat: committed,
  };
}
