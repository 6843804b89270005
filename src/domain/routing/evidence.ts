// What each call shows of a model's real window.
import type { CallOutcome } from '../../ports/index.js';
import { promptTokens } from '../money/pricing.js';
import type { RouterContext } from './context.js';
import type { KeyedRoute } from './cool-downs.js';
import { mayCutPrompts } from './cut-prompt.js';
import { countOf, type Calibration, type RequestSize } from './request-size.js';
import type { Route } from './routes.js';
import { usualWindowFrom } from './window.js';

/** A refusal of a smaller prompt than this, with no numbers, is too odd to learn from. */
const SMALLEST_BOUND = 8192;
const SMALLEST_CUT = 4096;
const ESTIMATE_ERROR = 1.15;
/** Dense text makes at most one token of each byte, which is under four times its estimate. */
const DENSEST = 4;

export async function learnWindow({ known, state }: RouterContext, route: Route, tokens: number): Promise<void> {
  const learned = known.of(route)?.adjustments.contextWindow;
  if (tokens >= route.contextWindow || tokens === learned) return;
  if ((state.models.get(route.identity)?.mostTaken ?? 0) > tokens) state.learn(route.identity, { mostTaken: tokens });
  await known.learn(route, { contextWindow: tokens });
}

/** The route with the window that its model turned out to have. */
export function withLearnedWindow({ known }: RouterContext, route: Route): Route {
  const contextWindow = known.of(route)?.adjustments.contextWindow ?? Infinity;
  return contextWindow < route.contextWindow ? { ...route, contextWindow } : route;
}

/** Notes the size that a model took, or the window that it named. */
export async function noteSize(
  router: RouterContext,
  keyed: KeyedRoute,
  size: RequestSize,
  outcome: CallOutcome,
): Promise<void> {
  const { known, state } = router;
  const { route } = keyed;
  const { mostTaken = 0, mostUncounted = 0 } = state.models.get(route.identity) ?? {};
  if (outcome._tag === 'Left') {
    const { kind, overflow, isGuess } = outcome.left;
    if (kind !== 'overflow' || isGuess) return;
    const isBound = size.tokens > Math.max(mostTaken, SMALLEST_BOUND) && !size.hasImages;
    if (overflow ?? isBound) await learnWindow(router, route, overflow?.limit ?? size.tokens);
    return;
  }
  state.accept(keyed);
  const counted = outcome.right.usage ? promptTokens(outcome.right.usage) : 0;
  // A gateway that counts only what it had not cached, or nothing, is no guide.
  const isCounted = counted > size.tokens / 3;
  const taken = isCounted ? counted : size.tokens;
  if (!isCounted && taken > mostUncounted) state.learn(route.identity, { mostUncounted: taken });
  if (taken > mostTaken) state.learn(route.identity, { mostTaken: taken });
  if (counted > (known.of(route)?.adjustments.contextWindow ?? Infinity))
    await known.learn(route, { contextWindow: undefined });
}

/**
 * Whether a server of the user's own is about to meet a likely window for the first time. Its count comes last,
 * so even a live reply is then held. `last` is the turn before, if this model served it.
 */
export function mayBeCut(
  { known, state }: RouterContext,
  route: Route,
  { tokens }: RequestSize,
  last: Calibration | undefined,
): boolean {
  const { mostTaken = 0, mostUncounted = 0 } = state.models.get(route.identity) ?? {};
  if (tokens <= Math.min(mostTaken, mostUncounted)) return false;
  const usual = usualWindowFrom(Math.max(mostTaken, SMALLEST_CUT));
  const likely = Math.min(usual, known.of(route)?.adjustments.contextWindow ?? Infinity);
  const counted = countOf(last) ?? Infinity;
  const byCount = counted < tokens ? counted + DENSEST * (tokens - counted) : Infinity;
  return Math.min(tokens * ESTIMATE_ERROR, byCount) > likely && mayCutPrompts(route.target);
}
