import { getOrElseW, isLeft, right } from 'fp-ts/lib/Either.js';
import { DAY_MS, dayOf, startOfDay } from '../../domain/money/amounts.js';
import type { Grouping } from '../../domain/money/groupings.js';
import { usageReport, type UsageReport, type UsageRow } from '../../domain/money/usage-report.js';
import { totalsOf, type UsageTotals } from '../../domain/money/usage-totals.js';
import type { Needs, Result } from '../../ports/index.js';
import { reportShares, type Shares } from './report-shares.js';
import { spendToday, type DailySpend, type SpendPorts } from './spend-today.js';

export interface Spend extends Shares {
  readonly today: readonly DailySpend[];
  readonly total: UsageTotals;
  /** Every day of the period, also one without calls. */
  readonly days: readonly UsageRow[];
  readonly models: readonly UsageRow[];
  readonly roles: readonly UsageRow[];
}

/** The machine's spend over whole UTC days, of which today is the last. */
export async function reportSpend(
  ports: SpendPorts & Needs<'catalog'>,
  directory: string,
  length: number,
): Promise<Result<Spend>> {
  const first = ports.clock.now() - (length - 1) * DAY_MS;
  const read = await reportShares(ports, { since: startOfDay(first) }, ['day', 'model', 'role']);
  if (isLeft(read)) return read;
  const { groups, shares } = read.right;
  const catalog = await ports.catalog.models();
  const by = (grouping: Grouping): UsageReport => usageReport(groups, grouping, catalog);
  const days = by('day');
  const source = getOrElseW(() => undefined)(await ports.configFiles.forDirectory(directory));
  const today = await spendToday(ports, source, directory);
  if (isLeft(today)) return today;
  return right({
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
