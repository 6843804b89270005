// Which of a run's candidates are known to be down, from the router and from earlier runs.
import { formatCandidate } from '../../domain/config/effort.js';
import type { Surroundings } from '../../domain/config/surroundings.js';
import { DAY_MS } from '../../domain/money/amounts.js';
import { mayUseGateway } from '../../domain/money/harness-terms.js';
import { describeCause } from '../../domain/routing/causes.js';
import { coolingOf, nextCoolDown } from '../../domain/routing/cool-downs.js';
import type { Candidate, Cooling, FailureKind, Needs, RunCoolDown } from '../../ports/index.js';
import { duration } from '../wording/words.js';
import { harnessRouteOf } from './choose-candidates.js';
import { oneLine } from './text.js';

type Ports = Needs<'clock' | 'routerProcess' | 'runs'>;

/** Longer than the router's, since a harness takes longer to find a gateway dead. */
const LENGTHS = { firstMs: 120_000, longestMs: 1_800_000 };
/** A harness has its own key and writes its own requests, so only these say anything about it. */
const OUTAGES: ReadonlySet<FailureKind> = new Set([
  'unreachable',
  'server-error',
  'cut',
  'stall',
  'rate-limit',
  'quota',
]);

export interface Turn {
  readonly candidate: Candidate;
  /** Why it goes after the others, if it is cooling. */
  readonly cooling?: string;
  /** It has had a turn in this run, and gave way in silence. */
  readonly isSecond?: boolean;
}

/** A harness's name and ids mean what one config says that they mean. */
export function runnerOf({ source }: Surroundings, candidate: Candidate): string {
  const { name, id } = harnessRouteOf(source.config, candidate);
  return `${source.mainPath ?? source.path} ${name} ${formatCandidate({ ...candidate, key: id })}`;
}

async function coolingInRouter({ routerProcess }: Ports): Promise<readonly Cooling[]> {
  const router = await routerProcess.find();
  const activity = router && !router.fault ? await routerProcess.activity(router) : undefined;
  return activity?._tag === 'Right' ? activity.right.cooling : [];
}

function bearingOn(
  { source: { config }, catalog }: Surroundings,
  candidate: Candidate,
  inRouter: readonly Cooling[],
): Cooling | undefined {
  const route = harnessRouteOf(config, candidate);
  const isRouted = route.name === 'claude';
  const native = config.models.get(isRouted ? route.id : candidate.key)?.native;
  const gateway = native && config.gateways.get(native.gateway);
  if (!gateway || !(isRouted || mayUseGateway(route, gateway, config, catalog))) return undefined;
  const telling = inRouter.filter(({ kind }) => isRouted || OUTAGES.has(kind));
  return coolingOf(telling, gateway.name, native.id);
}

/** The candidates in the order to try them. Those that are cooling come last, and take turns as the last resort. */
export async function turnsOf(ports: Ports, around: Surroundings, candidates: readonly Candidate[]): Promise<Turn[]> {
  if (candidates.length < 2) return candidates.map((candidate) => ({ candidate }));
  const [kept, inRouter] = await Promise.all([ports.runs.coolDowns().catch(() => []), coolingInRouter(ports)]);
  const now = ports.clock.now();
  const turns = candidates.map((candidate) => {
    const own = kept.find(({ runner }) => runner === runnerOf(around, candidate));
    if (own && own.since <= now && now < own.since + own.ms) {
      const cooling = `cooling for ${duration(own.since + own.ms - now)} more, since a run failed: ${own.cause}`;
      return { candidate, cooling, order: own.since };
    }
    const routed = bearingOn(around, candidate, inRouter);
    if (!routed) return { candidate, order: -1 };
    const cause = `${describeCause(routed.kind)}: ${oneLine(routed.message, 300)}`;
    return { candidate, cooling: `cooling in the router for ${duration(routed.until - now)} more, ${cause}`, order: 0 };
  });
  return turns.sort((a, b) => a.order - b.order);
}

/** Cools a candidate whose model could not be reached, for twice as long as the last time. */
export function noteDown(
  { clock, runs }: Ports,
  around: Surroundings,
  candidate: Candidate,
  { startedAt, cause }: { readonly startedAt: number; readonly cause: string },
): Promise<void> {
  const runner = runnerOf(around, candidate);
  const now = clock.now();
  return runs.changeCoolDowns((all) => {
    const recent = all.filter(({ since }) => since > now - DAY_MS);
    const last = recent.find((coolDown) => coolDown.runner === runner);
    const length = nextCoolDown(LENGTHS, last, last !== undefined && last.since > startedAt);
    const next: RunCoolDown = { runner, since: now, ...length, cause: oneLine(cause, 300) };
    return [...recent.filter((coolDown) => coolDown !== last), next];
  });
}

export async function noteUp({ runs }: Ports, around: Surroundings, candidate: Candidate): Promise<void> {
  const isOther = ({ runner }: RunCoolDown): boolean => runner !== runnerOf(around, candidate);
  if (!(await runs.coolDowns()).every(isOther)) await runs.changeCoolDowns((all) => all.filter(isOther));
}
