import { isRight, left, map, right, type Either } from 'fp-ts/lib/Either.js';
import { RESERVATION_WAIT_MS } from '../money/metering.js';
import { promptTokens } from '../money/pricing.js';
import { affinityOf, whereaboutsAfter } from './affinity.js';
import { noteModel, watchReport } from './agent-reports.js';
import type { Job } from './attempt.js';
import { withAuthorsLast } from './authors.js';
import { inAutoMode } from './auto-mode/auto-mode.js';
import { withChosenTier } from './choose-tier.js';
import type { Assignment, RouterContext } from './context.js';
import { mayBeCut, withLearnedWindow } from './evidence.js';
import { guardTurn } from './guard-turn.js';
import { refusalFor } from './no-answer.js';
import { statusOf, type Refusal } from './refusal.js';
import { candidatesToAvoid, nudged, refusalOfRepeats, streakOf } from './repeats.js';
import { calibrate, measure } from './request-size.js';
import { routeOf, type Cause, type Route } from './routes.js';
import { asClaudeSearch, isSearchRequest } from './search.js';
import { taskFor } from './tasks.js';
import { TierWalk } from './tier-walk.js';
import { tryCandidates } from './try-candidates.js';
import type { Incoming, ReplySink, Routed } from './turn.js';
import { cannotBeCompacted, isSummaryRequest } from './window.js';

function routesFor(
  { gateways, known }: RouterContext,
  { candidateList, around }: Assignment,
  isSearch: boolean,
): Either<Cause, Route>[] {
  return candidateList.candidates.map((candidate) => {
    const found = routeOf(candidate, around);
    if (found._tag === 'Left') return found;
    const route = found.right;
    if (candidateList.route === 'stand-in' && route.target.auth === 'session')
      return left({
        candidate: route.name,
        kind: 'no-key',
        message: "it runs on Claude's own login, at the same limit",
      });
    if (isSearch && !gateways.canSearch(route.target))
      return left({ candidate: route.name, kind: 'no-search', message: 'it has no web search' });
    return known.isTextOnly(route) ? right({ ...route, isTextOnly: true }) : found;
  });
}

/** A request that cannot be compacted has nothing to lose by testing a learned window, which may have been raised. */
function withWindows(router: RouterContext, routes: Either<Cause, Route>[], mustHold: number): Either<Cause, Route>[] {
  const learned = routes.map(map((route) => withLearnedWindow(router, route)));
  return learned.some((found) => isRight(found) && found.right.contextWindow >= mustHold) ? learned : routes;
}

function refused({ clock, state }: RouterContext, { caller, candidateList }: Assignment, refusal: Refusal): Routed {
  const { session } = caller;
  state.noteRefusal({
    at: clock.now(),
    session,
    alias: candidateList.alias,
    status: statusOf(refusal),
    message: refusal.message,
  });
  return { kind: 'refused', refusal };
}

async function answerTurn(
  router: RouterContext,
  assigned: Assignment,
  { bodyBytes, ...incoming }: Incoming,
  sink: ReplySink,
): Promise<Routed> {
  const { clock, state } = router;
  const { request } = incoming;
  const assignment = await withAuthorsLast(router, await withChosenTier(router, assigned, request));
  const { caller, candidateList, around } = assignment;
  const isSearch = isSearchRequest(request);
  const conversation = `${caller.session ?? ''} ${caller.agent ?? ''} ${candidateList.alias}`;
  // A search is a request of its own that only borrows its agent's ids.
  const isTracked = (caller.session ?? caller.agent) !== undefined && !isSearch;
  const history = isTracked ? state.conversations.get(conversation) : undefined;

  // The request that compacts a conversation is no turn of it.
  const isSummary = isSummaryRequest(request);
  const streak = isSummary ? undefined : streakOf(request, history?.streak);
  const stop = refusalOfRepeats(streak, candidateList.alias);
  if (stop) return refused(router, assignment, stop);

  const measured = measure(request, bodyBytes);
  const size = { ...measured, tokens: calibrate(measured.tokens, history?.calibration) };
  const mayFillWindow = history?.wasToldToCompact === true || cannotBeCompacted(request);
  const routes = withWindows(router, routesFor(router, assignment, isSearch), mayFillWindow ? size.tokens : 0);
  const serving = history?.servedBy ?? routes.find(isRight)?.right.name;
  const avoided = candidatesToAvoid(streak, history?.avoided ?? [], serving);
  const walk = new TierWalk(
    routes,
    { ...size, mayFillWindow, canGoElsewhere: isSearch, avoided },
    isSearch ? state.searchCoolDowns : state.coolDowns,
    affinityOf(router, history?.home, size.tokens),
  );
  let mayWait = true;
  const isStreamed = candidateList.route === 'model' && request.stream === true && !isSearch;
  // A conversation that has shrunk is not the one that was counted.
  const last = measured.tokens >= (history?.calibration?.estimated ?? 0) ? history?.calibration : undefined;
  const mayCut = (route: Route): boolean =>
    mayBeCut(router, route, size, route.name === history?.servedBy ? last : undefined);
  const isLive = isStreamed && !routes.some((found) => isRight(found) && mayCut(found.right));
  const job: Job = {
    ...assignment,
    ...incoming,
    request: nudged(request, streak),
    requestId: crypto.randomUUID(),
    conversation,
    size,
    estimated: measured.tokens,
    last: { candidate: history?.servedBy, calibration: history?.calibration },
    isSearch,
    task: await taskFor(router, assignment),
    isHeld: !isLive,
    mayWait: () => mayWait,
    teamOutage: {},
  };

  sink.expect?.(size.tokens);
  const cancelTimer = clock.after(RESERVATION_WAIT_MS, () => (mayWait = false));
  const answer = await tryCandidates(router, job, walk, { isLive, emit: (event) => sink.emit(event) }).finally(
    cancelTimer,
  );
  if (answer) {
    const { keyed, success, usage } = answer;
    const calibration = success.usage && { estimated: measured.tokens, counted: promptTokens(success.usage) };
    const repeats = isSummary ? { streak: history?.streak, avoided: history?.avoided } : { streak, avoided };
    const whereabouts = walk.servesMeanwhile(keyed)
      ? { home: history?.home }
      : whereaboutsAfter(history ?? {}, keyed, {
          causes: walk.causes(),
          wasRepeating: avoided.length > 0,
          now: clock.now(),
        });
    if (isTracked)
      state.conversations.set(conversation, { ...whereabouts, servedBy: keyed.route.name, calibration, ...repeats });
    if (isTracked && !isSummary) await noteModel(router, caller, keyed.route);
    return { kind: 'answered', stopReason: success.stopReason, stopSequence: success.stopSequence, usage };
  }
  if (incoming.signal.aborted) return { kind: 'abandoned' };
  if (isSearch)
    return {
      kind: 'search-with-claude',
      request: asClaudeSearch(request, state.sessionModels.get(caller.session ?? '')),
    };

  const causes = walk.causes();
  const now = clock.now();
  const refusal = refusalFor({ lineup: candidateList, config: around.source.config, causes, tokens: size.tokens, now });
  const wasToldToCompact = refusal.kind === 'bad-request' && causes.some(({ kind }) => kind === 'overflow');
  if (isTracked && wasToldToCompact) state.conversations.set(conversation, { ...history, wasToldToCompact });
  return refused(router, assignment, refusal);
}

/** Answers a request from the first of its candidates that can. */
export const routeRequest = (
  router: RouterContext,
  assigned: Assignment,
  incoming: Incoming,
  sink: ReplySink,
): Promise<Routed> =>
  guardTurn(router, assigned, incoming.request, (bound, watch) =>
    watchReport(
      router,
      bound,
      (event) => {
        watch(event);
        sink.emit(event);
      },
      (toParent) =>
        inAutoMode(router, bound, incoming, toParent, (emit) =>
          answerTurn(router, bound, incoming, { expect: (tokens) => sink.expect?.(tokens), emit }),
        ),
    ),
  );
