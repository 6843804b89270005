import { right } from 'fp-ts/lib/Either.js';
import { startOfDay, toUsd } from '../../domain/money/amounts.js';
import { metersOf, nextReset } from '../../domain/money/caps.js';
import { sumOf } from '../../domain/sum-of.js';
import type { LoadedConfig, Needs, Result, Scope } from '../../ports/index.js';

export interface DailySpend {
  readonly scope: Scope;
  /** The config that sets the cap, or would. */
  readonly file?: string;
  readonly spentUsd: number;
  /** Held by calls in flight, at their worst case. */
  readonly reservedUsd: number;
  readonly capUsd?: number;
  /** Its config is broken, and may hold one. */
  readonly isCapUnknown: boolean;
  readonly resetsAt: string;
}

/** Today's priced spend, as its cap sees it where there is one: the machine's, then the project's if `source` is a project config. */
export async function spendToday(
  { clock, configFiles, store }: Needs<'clock' | 'configFiles' | 'store'>,
  source: LoadedConfig | undefined,
): Promise<Result<DailySpend[]>> {
  const now = clock.now();
  const machine = await configFiles.machine();
  const owners = [
    machine._tag === 'Right' ? machine.right : undefined,
    ...(source?.scope === 'project' ? [source] : []),
  ];
  const meters = owners.flatMap((owner) =>
    metersOf(owner, now).map((meter) => ({ ...meter, scope: owner?.scope ?? 'machine' })),
  );
  const balances = await store.balances(meters.map(({ account }) => account));
  if (balances._tag === 'Left') return balances;
  // The machine's meter leaves out an untrusted project's own prices, which matters only to its cap.
  const rows = await store.groups({ since: startOfDay(now) }, ['day']);
  if (rows._tag === 'Left') return rows;
  const priced = sumOf(rows.right, ({ sums }) => sums.priced);
  return right(
    meters.map(({ scope, file, account, limit }) => ({
      scope,
      file,
      spentUsd: toUsd(scope === 'machine' && limit === undefined ? priced : balances.right(account).spent),
      reservedUsd: toUsd(balances.right(account).reserved),
      capUsd: limit === undefined ? undefined : toUsd(limit),
      isCapUnknown: scope === 'machine' && machine._tag === 'Left' && machine.left.kind !== 'no-config',
      resetsAt: new Date(nextReset(now)).toISOString(),
    })),
  );
}
