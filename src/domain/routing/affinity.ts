// Which candidate a conversation prefers: the one that last served it, until going back to a better one pays.
import { NO_USAGE, ratesAt, valueAt } from '../money/pricing.js';
import { isTransient } from './causes.js';
import type { RouterContext } from './context.js';
import { isOfOneReply, type KeyedRoute } from './cool-downs.js';
import type { Cause, Route } from './routes.js';
import type { Home, Whereabouts } from './state.js';
import type { Affinity } from './tier-walk.js';

/** How long providers keep a prompt cached. */
const CACHE_MS = 300_000;
/** How many more turns a conversation is taken to have. */
const TURNS_AHEAD = 10;
/** How long a conversation keeps off a candidate that refused it, or gave it two bad replies in a row. */
const KEEP_OFF_MS = 600_000;

/** What the turns ahead would cost, or nothing when that is not known. */
function costAhead({ clock, state }: RouterContext, route: Route, tokens: number, isWarm: boolean): number | undefined {
  const { priceList, plan } = route.terms.own;
  if (plan) return 0;
  if (!priceList) return undefined;
  const rates = ratesAt(priceList, clock.now(), tokens);
  const { output = 0, cacheShare = 1 } = state.models.get(route.identity)?.average ?? {};
  const cold = valueAt(rates, { ...NO_USAGE, input: tokens, output }).amount;
  const warm = cacheShare > 0 ? valueAt(rates, { ...NO_USAGE, cacheRead: tokens, output }).amount : cold;
  return (isWarm ? warm : cold) + (TURNS_AHEAD - 1) * warm;
}

export function affinityOf(router: RouterContext, home: Home | undefined, tokens: number): Affinity | undefined {
  if (!home) return undefined;
  const yieldsTo = (better: Route, own: Route): boolean => {
    const now = router.clock.now();
    if (now < (home.staysUntil ?? 0)) return false;
    if (now - home.servedAt > CACHE_MS) return true;
    const back = costAhead(router, better, tokens, false);
    const [warm, cold] = [true, false].map((isWarm) => costAhead(router, own, tokens, isWarm));
    if (back === undefined || warm === undefined || cold === undefined) return back === 0 || !home.wasFailed;
    // One that is cheaper even without its cache was ranked lower all the same.
    return back <= warm || back > cold;
  };
  return { candidate: home.candidate, key: home.key, yieldsTo };
}

/** After an answer by `keyed`, with the causes of those that did not answer. */
export function whereaboutsAfter(
  { home, hasSlipped }: Whereabouts,
  { route, key }: KeyedRoute,
  { causes, wasRepeating, now }: { causes: readonly Cause[]; wasRepeating: boolean; now: number },
): Whereabouts {
  const own = causes.filter(({ isCooling, candidate }) => !isCooling && candidate !== route.name);
  const slips = own.some((cause) => cause.kind === 'stall' || isOfOneReply(cause));
  const wasRefused = own.some(({ kind, status }) => kind === 'bad-request' || (kind === 'overflow' && status));
  const isUnfit = wasRefused || (slips && hasSlipped === true);
  const before = home?.candidate === route.name ? home : undefined;
  if (slips && !before && !isUnfit && !wasRepeating) return { home, hasSlipped: true };
  const staysUntil = Math.max(before?.staysUntil ?? 0, isUnfit ? now + KEEP_OFF_MS : 0, wasRepeating ? Infinity : 0);
  const wasFailed = before?.wasFailed === true || own.some(({ kind }) => isTransient(kind));
  return { home: { candidate: route.name, key, servedAt: now, staysUntil, wasFailed }, hasSlipped: slips };
}
