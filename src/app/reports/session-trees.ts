import { NO_COST } from '../../domain/money/amounts.js';
import { NO_USAGE } from '../../domain/money/pricing.js';
import { groupBy, sumOf } from '../../domain/money/tally.js';
import { usageReport, type UsageRow } from '../../domain/money/usage-report.js';
import { tokensOf, totalsOf, type UsageTotals } from '../../domain/money/usage-totals.js';
import type { AttemptStart, Dimension, Group } from '../../ports/index.js';
import type { AgentAtWork } from './agents-at-work.js';

export const TREE_DIMENSIONS = [
  ...(['session', 'project', 'agent', 'parentAgent', 'task'] as const),
  ...(['alias', 'tier', 'route', 'model', 'effort'] as const),
] satisfies Dimension[];

const AT_WORK_MS = 600_000;

type Whose = Pick<Group['by'], (typeof TREE_DIMENSIONS)[number]>;

/** An agent's own calls to one candidate, or those of its judge. */
export interface ModelShare extends Pick<Whose, 'model' | 'effort'> {
  readonly isJudge: boolean;
  readonly totals: UsageTotals;
}

export interface AgentNode extends Pick<Whose, 'alias' | 'tier' | 'route' | 'model' | 'effort'> {
  /** Empty for the calls of a session's main thread, unless a stand-in made them. */
  readonly id: string;
  /** How many agents stand above it. */
  readonly depth: number;
  /** When its call in flight began. */
  readonly callingSince?: number;
  /** It is between two calls. */
  readonly isRunningTool?: boolean;
  readonly lastAt: number;
  /** With those of the agents below it, as in a report by task. */
  readonly totals: UsageTotals;
  readonly agentsBelow: number;
  /** In the order of their first calls. One that failed at no cost is left out. */
  readonly models: readonly ModelShare[];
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

const hasWorked = ({ group }: Trace): boolean =>
  !group || group.sums.answered + tokensOf(group) + group.sums.priced > 0;

const modelsIn = (traces: readonly Trace[]): ModelShare[] =>
  [...groupBy(traces, ({ by }) => JSON.stringify([by.model, by.effort, by.route === 'judge'])).values()]
    .filter((own) => own.some(hasWorked))
    .map((own) => {
      const { model, effort, route } = own[0]?.by ?? {};
      return { model, effort, isJudge: route === 'judge', totals: totalsIn(own) };
    });

function ownPartOf(traces: readonly Trace[]): Omit<AgentNode, 'id' | 'depth' | 'totals' | 'agentsBelow'> {
  const calling = traces.find(({ group }) => !group);
  // The judge's calls are a part of an agent's cost, but the judge is not its model.
  const newestFirst = traces.filter(({ by }) => by.route !== 'judge').sort((a, b) => b.lastAt - a.lastAt);
  const current =
    traces.find(({ by, group }) => !group && by.route !== 'judge') ??
    newestFirst.find(({ group }) => group?.sums.answered) ??
    newestFirst[0];
  const { alias, tier, route, model, effort } = current?.by ?? {};
  const times = { callingSince: calling?.firstAt, lastAt: latest(traces) };
  return { alias, tier, route, model, effort, ...times, models: modelsIn(traces) };
}

const NO_SUMS = { ...NO_USAGE, ...NO_COST, attempts: 0, answered: 0, estimated: 0, mends: 0 };

const taskIn = ({ by }: Trace): string => by.task ?? by.agent ?? '';

/** The tree and its sums are those of a report by task. A call in flight has a place in it, and no cost yet. */
function agentsOf(oldestFirst: readonly Trace[]): AgentNode[] {
  const groups = oldestFirst.map((trace): Group => ({
    ...{ durationMs: 0, sums: NO_SUMS, ...trace.group },
    ...{ by: { ...trace.by, task: taskIn(trace) }, firstAt: trace.firstAt, lastAt: trace.lastAt },
  }));
  const byTask = groupBy(oldestFirst, taskIn);
  return usageReport(groups, 'task', undefined)
    .rows.toReversed()
    .flatMap((task) => {
      const traces = groupBy(byTask.get(task.key) ?? [], ({ by }) => by.agent ?? task.key);
      function grow({ key: id, children = [], ...totals }: UsageRow, depth: number): AgentNode[] {
        const below = children.flatMap((child) => grow(child, depth + 1));
        return [{ id, depth, ...ownPartOf(traces.get(id) ?? []), totals, agentsBelow: below.length }, ...below];
      }
      return grow(task, 0);
    });
}

export const isBusy = ({ callingSince, isRunningTool = false }: AgentNode): boolean =>
  callingSince !== undefined || isRunningTool;

function withTools(agents: AgentNode[], session = '', atWork: readonly AgentAtWork[]): AgentNode[] {
  const working = new Set(atWork.filter((each) => each.session === session).map(({ agent }) => agent));
  return agents.map((node) => (working.has(node.id) && !isBusy(node) ? { ...node, isRunningTool: true } : node));
}

/** Sessions at work come first, newest first, so that they keep their places from one reading to the next. */
export function sessionTrees(
  groups: readonly Group[],
  inFlight: readonly AttemptStart[],
  now: number,
  atWork: readonly AgentAtWork[] = [],
): SessionTree[] {
  const traces: Trace[] = [
    ...groups.map((group) => ({ ...group, group })),
    ...inFlight.map((call) => ({ by: call, firstAt: call.startedAt, lastAt: call.startedAt })),
  ].sort((a, b) => a.firstAt - b.firstAt);
  const recency = (tree: SessionTree): number =>
    tree.agents.some(isBusy) ? now : Math.min(now, tree.lastAt + AT_WORK_MS);
  return [...groupBy(traces, ({ by }) => by.session ?? by.project).values()]
    .reverse()
    .map((own) => ({
      session: own[0]?.by.session,
      project: own.findLast(({ by }) => by.project)?.by.project,
      lastAt: latest(own),
      inFlight: sumOf(own, ({ group }) => Number(!group)),
      totals: totalsIn(own),
      agents: withTools(agentsOf(own), own[0]?.by.session, atWork),
    }))
    .sort((a, b) => recency(b) - recency(a));
}
