import { getOrElseW, isLeft, right } from 'fp-ts/lib/Either.js';
import { DAY_MS, dayOf } from '../../domain/money/amounts.js';
import type { UsageRow } from '../../domain/money/usage-report.js';
import { totalsOf, type UsageTotals } from '../../domain/money/usage-totals.js';
import type { Needs, Result } from '../../ports/index.js';
import { reportUsage } from './report-usage.js';
import { spendToday, type DailySpend, type SpendPorts } from './spend-today.js';

export interface Spend {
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
  const since = dayOf(first);
  const days = await reportUsage(ports, { since, by: 'day' });
  if (isLeft(days)) return days;
  const models = await reportUsage(ports, { since, by: 'model' });
  if (isLeft(models)) return models;
  const roles = await reportUsage(ports, { since, by: 'role' });
  if (isLeft(roles)) return roles;
  const source = getOrElseW(() => undefined)(await ports.configFiles.forDirectory(directory));
  const today = await spendToday(ports, source, directory);
  if (isLeft(today)) return today;
  return right({
    today: today.right,
    total: days.right.total,
    days: Array.from({ length }, (_, index) => dayOf(first + index * DAY_MS)).map(
      (key) => days.right.rows.find((row) => row.key === key) ?? { key, ...totalsOf([], undefined) },
    ),
    models: models.right.rows,
    roles: roles.right.rows,
  });
}
