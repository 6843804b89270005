import { getOrElseW, isLeft, right } from 'fp-ts/lib/Either.js';
import { DAY_MS, dayOf, startOfDay } from '../../domain/money/amounts.js';
import type { Grouping } from '../../domain/money/groupings.js';
import { usageReport, type UsageReport, type UsageRow } from '../../domain/money/usage-report.js';
import { totalsOf, type UsageTotals } from '../../domain/money/usage-totals.js';
import type { Needs, Result } from '../../ports/index.js';
import { parseSince } from './period.js';
import { reportShares, type Shares } from './report-shares.js';
import { spendToday, type DailySpend, type SpendPorts } from './spend-today.js';

export interface Spend extends Shares {
  readonly since: string;
  readonly today: readonly DailySpend[];
  readonly total: UsageTotals;
  /** Every day of the period, also one without calls. The first has only its calls from `since` on. */
  readonly days: readonly UsageRow[];
  readonly models: readonly UsageRow[];
  readonly roles: readonly UsageRow[];
}

/** The machine's spend in a period, which is written and read as for `reportUsage`. */
export async function reportSpend(
  ports: SpendPorts & Needs<'catalog'>,
  directory: string,
  period: string,
): Promise<Result<Spend>> {
  const now = ports.clock.now();
  const since = parseSince(period, now);
  if (isLeft(since)) return since;
  const first = startOfDay(since.right);
  const length = (startOfDay(now) - first) / DAY_MS + 1;
  const read = await reportShares(ports, { since: since.right }, ['day', 'model', 'role']);
  if (isLeft(read)) return read;
  const { groups, shares } = read.right;
  const catalog = await ports.catalog.models();
  const by = (grouping: Grouping): UsageReport => usageReport(groups, grouping, catalog);
  const days = by('day');
  const source = getOrElseW(() => undefined)(await ports.configFiles.forDirectory(directory));
  const today = await spendToday(ports, source, directory);
  if (isLeft(today)) return today;
  return right({
    since: new Date(since.right).toISOString(),
    today: today.right,
    total: days.total,
    ...shares,
    days: Array.from({ length }, (_, index) => dayOf(first + index * DAY_MS)).map(
      (key) => days.rows.find((row) => row.key === key) ?? { key, ...totalsOf([], undefined) },
    ),
    models: by('model').rows,
    roles: by('role').rows,
  });
}
