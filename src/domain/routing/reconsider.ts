// What has passed before says more about a refusal than its status does.
import type { CallFailure } from '../../ports/index.js';
import type { Job } from './attempt.js';
import type { RouterContext } from './context.js';
import type { KeyedRoute } from './cool-downs.js';
import { learnWindow } from './evidence.js';
import { cannotBeCompacted, isSummaryRequest, usualWindowFrom } from './window.js';

/** No model that an agent can work with has a smaller window. */
const SMALLEST_WINDOW = 4096;
const ESTIMATE_ERROR = 1.1;
const NEARLY_FULL = 0.75;

/** Every turn is larger than the last, so that alone says nothing. It must also have come up to a likely window. */
function hasOutgrown({ size, request }: Job, window: number, mostTaken: number, status?: number): boolean {
  const { tokens, hasImages } = size;
  if (tokens <= mostTaken || (cannotBeCompacted(request) && !isSummaryRequest(request))) return false;
  if (status === 413) return hasImages || tokens > SMALLEST_WINDOW;
  if (tokens > window * NEARLY_FULL) return true;
  return mostTaken > 0 && usualWindowFrom(Math.max(mostTaken, SMALLEST_WINDOW)) < tokens * ESTIMATE_ERROR;
}

/** A failure whose kind was a guess, judged again once no plainer form of the request has passed. */
export async function reconsider(
  router: RouterContext,
  job: Job,
  keyed: KeyedRoute,
  failure: CallFailure,
): Promise<CallFailure> {
  const { kind, status, isGuess, namesModel, overflow } = failure;
  if (!isGuess && !(kind === 'not-found' && status === 200)) return failure;
  const { state } = router;
  const { route } = keyed;
  const { mostTaken = 0, outgrownIn } = state.models.get(route.identity) ?? {};
  const hasAnswered = mostTaken > 0;

  // The same URL has served this model, so a proxy is answering for a server that is down.
  if (kind === 'not-found') return hasAnswered && !namesModel ? { ...failure, kind: 'server-error' } : failure;
  if (kind === 'bad-key' && hasAnswered && state.isAccepted(keyed)) return { ...failure, kind: 'quota' };
  if (kind === 'bad-key' && (namesModel || state.isAccepted(keyed))) return { ...failure, kind: 'not-found' };
  if (overflow && status !== 200) {
    // Numbers that no word explains are not a window that the model has already gone past.
    if (overflow.limit * ESTIMATE_ERROR < mostTaken) return { ...failure, kind: 'bad-request' };
    await learnWindow(router, route, overflow.limit);
  }
  if (kind !== 'bad-request') return failure;
  if (!hasOutgrown(job, route.contextWindow, mostTaken, status))
    return namesModel && !hasAnswered ? { ...failure, kind: 'not-found' } : failure;

  // One conversation may have been refused for what it says. Two mark a window, unless it was their images' bytes.
  if (outgrownIn !== undefined && outgrownIn !== job.conversation && !job.size.hasImages)
    await learnWindow(router, route, job.size.tokens);
  state.learn(route.identity, { outgrownIn: job.conversation });
  return { ...failure, kind: 'overflow' };
}
