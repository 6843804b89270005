import { right } from 'fp-ts/lib/Either.js';
import { startOfDay, toUsd } from '../../domain/money/amounts.js';
import { metersOf, nextReset } from '../../domain/money/caps.js';
import { changesIn, heldNow, type CapPorts } from '../../domain/money/config-edits.js';
import { groupBy, sumOf } from '../../domain/money/tally.js';
import type { LoadedConfig, Needs, Result, Scope } from '../../ports/index.js';
import type { CappedSpend } from '../wording/meters.js';

export interface DailySpend extends CappedSpend {
  readonly scope: Scope;
  /** Its folder, unless the scope is the machine. */
  readonly project?: string;
  /** The config that sets the cap, or would. */
  readonly file?: string;
  /** Held by calls in flight, at their worst case. */
  readonly reservedUsd: number;
  /** Today's tokens that no cap counts. */
  readonly unpricedTokens: number;
  /** Its config is broken, and may hold one. */
  readonly isCapUnknown: boolean;
  readonly resetsAt: string;
}

/** What a view needs of a day's spend, the team's too. */
export type Meter = Pick<DailySpend, keyof CappedSpend | 'reservedUsd' | 'resetsAt'> &
  Partial<Pick<DailySpend, 'project' | 'unpricedTokens' | 'isCapUnknown'>>;

export type SpendPorts = CapPorts & Needs<'store'>;

/** Where a project's rows are recorded: the folder of its config, in the main checkout. */
const folderOf = ({ mainPath, path }: LoadedConfig): string => (mainPath ?? path).replace(/\/[^/]*$/, '');

/**
 * Today's priced spend and its cap: the machine's, then the project's if `source` is a project config.
 * `directory` is where that was found from.
 */
export async function spendToday(
  ports: SpendPorts,
  source: LoadedConfig | undefined,
  directory: string,
): Promise<Result<DailySpend[]>> {
  const { clock, configFiles, store } = ports;
  const now = clock.now();
  const machine = await configFiles.machine();
  const held = await heldNow(ports, directory);
  const owners = [
    machine._tag === 'Right' ? machine.right : undefined,
    ...(source?.scope === 'project' ? [source] : []),
    ...held.flatMap((rules) => [rules.machine, rules.source]),
  ];
  const all = owners.flatMap((owner) => metersOf(owner, now).map((meter) => ({ ...meter, owner })));
  const meters = [...groupBy(all, ({ account }) => account).values()].map((same) =>
    same.reduce((a, b) => ((b.limit ?? Infinity) < (a.limit ?? Infinity) ? b : a)),
  );
  const balances = await store.balances(meters.map(({ account }) => account));
  if (balances._tag === 'Left') return balances;
  const rows = await store.groups({ since: startOfDay(now) }, ['project']);
  if (rows._tag === 'Left') return rows;
  return right(
    meters.map(({ owner, file, account, limit }) => {
      const project = owner?.scope === 'project' ? folderOf(owner) : undefined;
      const sums = rows.right
        .filter(({ by }) => project === undefined || by.project === project)
        .map(({ sums }) => sums);
      const { spent, reserved } = balances.right(account);
      return {
        scope: owner?.scope ?? 'machine',
        project,
        file,
        spentUsd: toUsd(sumOf(sums, ({ priced }) => priced)),
        countedUsd: toUsd(spent),
        reservedUsd: toUsd(reserved),
        capUsd: limit === undefined ? undefined : toUsd(limit),
        unpricedTokens: sumOf(sums, ({ unpricedTokens }) => unpricedTokens),
        isCapUnknown: project === undefined && machine._tag === 'Left' && machine.left.kind !== 'no-config',
        resetsAt: new Date(nextReset(now)).toISOString(),
      };
    }),
  );
}

/** Says what was loosened while agents were at work, if anything was. */
export async function unconfirmedNotice(ports: CapPorts, directory: string): Promise<string | undefined> {
  const held = await heldNow(ports, directory);
  if (held.length === 0) return undefined;
  return `While agents were at work, ${changesIn(held).join('; ')}. The earlier caps and prices still hold.`;
}
