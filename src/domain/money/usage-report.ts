import type { CountedGroups, Dimension, Group, ModelCatalog } from '../../ports/index.js';
import { ALIAS_PREFIX } from '../config/agent-name.js';
import type { Grouping } from './groupings.js';
import { compare, groupBy } from './tally.js';
import { isDelegated, totalsOf, type UsageTotals } from './usage-totals.js';

/** The key of work that has no value for the grouping, such as the role of a request for a model key. */
const NO_KEY = '(none)';

export interface UsageRow extends UsageTotals {
  readonly key: string;
  /** In a task tree: the agent's name, if it has calls of its own in the period. */
  readonly agent?: string;
  readonly startedAt?: string;
  /** In a task tree: the agents that this one started. Its own figures include theirs. */
  readonly children?: readonly UsageRow[];
}

export interface UsageReport {
  readonly total: UsageTotals;
  readonly rows: readonly UsageRow[];
}

/** How the ledger's rows must be split for a report. */
export const dimensionsFor = (by: Grouping): Dimension[] => [
  ...(by === 'task' ? (['agent', 'parentAgent', 'alias'] as const) : [by]),
  'task',
  'route',
  'sessionModel',
];

const firstAt = (groups: readonly Group[]): number =>
  groups.reduce((first, group) => Math.min(first, group.firstAt), Infinity);

/** An agent is named and placed by its first call, in whatever order a ledger gives its groups. */
const byFirstCall = (a: Group, b: Group): number =>
  a.firstAt - b.firstAt || compare(a.by.alias ?? '', b.by.alias ?? '');

function taskTree(task: string, groups: readonly Group[], catalog: ModelCatalog | undefined): UsageRow {
  const unplaced = groupBy(groups.toSorted(byFirstCall), ({ by }) => by.agent ?? task);

  function grow(agent: string): { row: UsageRow; all: Group[] } {
    const own = unplaced.get(agent) ?? [];
    unplaced.delete(agent);
    const branches: ReturnType<typeof grow>[] = [];
    const adopt = (isChild: (parent: string | undefined) => boolean): void => {
      for (const [other, [first]] of unplaced) if (isChild(first?.by.parentAgent)) branches.push(grow(other));
    };
    adopt((parent) => parent === agent);
    if (agent === task) {
      // An agent that ran on Claude has no rows, so those that it started hang from the task itself.
      adopt((parent) => parent === undefined || !unplaced.has(parent));
      adopt(() => true);
    }
    const all = [...own, ...branches.flatMap((branch) => branch.all)];
    const row: UsageRow = {
      key: agent,
      agent: (own.find(isDelegated) ?? own[0])?.by.alias?.replace(ALIAS_PREFIX, ''),
      startedAt: new Date(firstAt(all)).toISOString(),
      ...totalsOf(all, catalog),
      children: branches.map((branch) => branch.row).sort(byStart),
    };
    return { row, all };
  }
  return grow(task).row;
}

const byKey = (a: UsageRow, b: UsageRow): number => compare(a.key, b.key);
const byStart = (a: UsageRow, b: UsageRow): number => compare(a.startedAt ?? '', b.startedAt ?? '') || byKey(a, b);
const byCost = (a: UsageRow, b: UsageRow): number =>
  b.pricedUsd - a.pricedUsd || b.coveredUsd - a.coveredUsd || b.unpricedTokens - a.unpricedTokens || byKey(a, b);

const ORDERS: Readonly<Partial<Record<Grouping, typeof byKey>>> = { day: byKey, task: byStart };

export function usageRows(
  { groups, counted }: CountedGroups,
  by: Grouping,
  catalog: ModelCatalog | undefined,
): UsageRow[] {
  // A candidate with no level runs as one pinned to `default` does.
  const keyOf = (value: string | undefined): string | undefined => value ?? (by === 'effort' ? 'default' : undefined);
  const keyed = groupBy(groups, (group) => keyOf(group.by[by]));
  const parts = counted?.flatMap(({ keys, routes, tasks }) =>
    [...new Set(keys.map(keyOf))].map((key) => ({ key, keys, routes, tasks })),
  );
  const countsOf = parts && groupBy(parts, ({ key }) => key);
  const rows = [...keyed].flatMap(([key, own]): UsageRow[] =>
    by === 'task' && key !== undefined
      ? // A run's id is short, so two members of a team can have the same.
        [...groupBy(own, (group) => group.by.member).values()].map((ofMember) => taskTree(key, ofMember, catalog))
      : [{ key: key ?? NO_KEY, ...totalsOf(own, catalog, countsOf && (countsOf.get(key) ?? [])) }],
  );
  return rows.sort(ORDERS[by] ?? byCost);
}

export function usageReport(groups: readonly Group[], by: Grouping, catalog: ModelCatalog | undefined): UsageReport {
  return { total: totalsOf(groups, catalog), rows: usageRows({ groups }, by, catalog) };
}
