import { groupBy, sumOf } from '../../domain/money/tally.js';
import { totalsOf, type UsageTotals } from '../../domain/money/usage-totals.js';
import type { AttemptStart, Dimension, Group } from '../../ports/index.js';

export const TREE_DIMENSIONS = [
  ...(['session', 'project', 'agent', 'parentAgent'] as const),
  ...(['alias', 'tier', 'route', 'model', 'effort'] as const),
] satisfies Dimension[];

const AT_WORK_MS = 600_000;

type Whose = Pick<Group['by'], (typeof TREE_DIMENSIONS)[number]>;

export interface AgentNode extends Pick<Whose, 'alias' | 'tier' | 'route' | 'model' | 'effort'> {
  /** Empty for the calls of a session's main thread. */
  readonly id: string;
  /** How many agents stand above it. */
  readonly depth: number;
  /** When its call in flight began. */
  readonly callingSince?: number;
  readonly lastAt: number;
  /** Its own, without those of the agents that it started. */
  readonly totals: UsageTotals;
}

export interface SessionTree extends Pick<Whose, 'session' | 'project'> {
  readonly lastAt: number;
  readonly inFlight: number;
  readonly totals: UsageTotals;
  /** The newest task first, and each agent followed by those that it started. One that ran on Claude has no alias. */
  readonly agents: readonly AgentNode[];
}

/** Finished calls, or one in flight. */
interface Trace {
  readonly by: Whose;
  readonly firstAt: number;
  readonly lastAt: number;
  readonly group?: Group;
}

const latest = (traces: readonly Trace[]): number => traces.reduce((last, { lastAt }) => Math.max(last, lastAt), 0);
const totalsIn = (traces: readonly Trace[]): UsageTotals =>
  totalsOf(
    traces.flatMap(({ group }) => group ?? []),
    undefined,
  );

function nodeOf(id: string, depth: number, traces: readonly Trace[]): AgentNode {
  const calling = traces.find(({ group }) => !group);
  // The judge's calls are a part of an agent's cost, but the judge is not its model.
  const newestFirst = traces.filter(({ by }) => by.route !== 'judge').sort((a, b) => b.lastAt - a.lastAt);
  const current =
    traces.find(({ by, group }) => !group && by.route !== 'judge') ??
    newestFirst.find(({ group }) => group?.sums.answered) ??
    newestFirst[0];
  const { alias, tier, route, model, effort } = current?.by ?? {};
  const times = { callingSince: calling?.firstAt, lastAt: latest(traces) };
  return { id, depth, alias, tier, route, model, effort, ...times, totals: totalsIn(traces) };
}

function agentsOf(oldestFirst: readonly Trace[]): AgentNode[] {
  const traces = groupBy(oldestFirst, ({ by }) => by.agent ?? '');
  const parentOf = (id: string): string | undefined => traces.get(id)?.find(({ by }) => by.parentAgent)?.by.parentAgent;
  const unplaced = new Set([...traces.keys()].flatMap((id) => [parentOf(id) ?? id, id]));
  const children = groupBy(unplaced, parentOf);
  const grow = (id: string, depth: number): AgentNode[] =>
    unplaced.delete(id)
      ? [
          nodeOf(id, depth, traces.get(id) ?? []),
          ...(children.get(id) ?? []).flatMap((child) => grow(child, depth + 1)),
        ]
      : [];
  // Ids come from headers, so parents may form a ring, which no root reaches.
  const tasks = [...(children.get(undefined) ?? []), ...unplaced].map((id) => grow(id, 0));
  return tasks.reverse().flat();
}

/** Sessions at work come first, newest first, so that they keep their places from one reading to the next. */
export function sessionTrees(groups: readonly Group[], inFlight: readonly AttemptStart[], now: number): SessionTree[] {
  const traces: Trace[] = [
    ...groups.map((group) => ({ ...group, group })),
    ...inFlight.map((call) => ({ by: call, firstAt: call.startedAt, lastAt: call.startedAt })),
  ].sort((a, b) => a.firstAt - b.firstAt);
  const recency = (tree: SessionTree): number => (tree.inFlight > 0 ? now : Math.min(now, tree.lastAt + AT_WORK_MS));
  return [...groupBy(traces, ({ by }) => by.session ?? by.project).values()]
    .reverse()
    .map((own) => ({
      session: own[0]?.by.session,
      project: own.findLast(({ by }) => by.project)?.by.project,
      lastAt: latest(own),
      inFlight: sumOf(own, ({ group }) => Number(!group)),
      totals: totalsIn(own),
      agents: agentsOf(own),
    }))
    .sort((a, b) => recency(b) - recency(a));
}
