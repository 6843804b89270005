// One request on one route: sent as the model is known to take it, then up the ladder, and what worked is remembered.
import type { Adjustments, CallFailure, Step } from '../../ports/index.js';
import type { AttemptResult, Job } from './attempt.js';
import type { RouterContext } from './context.js';
import { adjustmentsOn, gistOf, Ladder, type Rung } from './ladder.js';
import type { Route } from './routes.js';
import { dropsImages, limitOn, losesContent } from './steps.js';

/** How long a refusal that no form got past is taken at its word. */
export const LADDER_PAUSE_MS = 600_000;
/** Beside a longer prompt, a lower cap may pass only because both then fit the window. */
const SHORT_PROMPT_TOKENS = 8192;

export interface Climber {
  readonly router: RouterContext;
  readonly job: Job;
  readonly route: Route;
  readonly send: (adjustments: Adjustments) => Promise<AttemptResult>;
  /** False while a candidate that may see them is still to be tried. */
  readonly mayDropImages: () => boolean;
  /** The client has been given a part of a reply. */
  readonly hasSent: () => boolean;
}

export type ClimbResult = AttemptResult | { readonly kind: 'spared-images'; readonly failure: CallFailure };

const refusalKey = ({ route, job }: Climber): string => `${route.identity}\n${job.conversation}`;

const refusalIn = (result: AttemptResult, { hasSent }: Climber): CallFailure | undefined =>
  result.kind === 'failed' && (result.failure.repair ?? result.failure.plainer) && !hasSent()
    ? result.failure
    : undefined;

/** Each turn goes without one of the steps that may be needless, the dearest first, until only needed ones are left. */
async function sendAsKnown(climber: Climber): Promise<AttemptResult> {
  const { router, route, send } = climber;
  const { adjustments = {}, unproven = [] } = router.known.of(route) ?? {};
  const doubted = unproven.findLast(dropsImages) ?? unproven.findLast(losesContent) ?? unproven.at(-1);
  if (!doubted) return send(adjustments);
  const without = (steps?: readonly Step[]): Step[] => steps?.filter((step) => step !== doubted) ?? [];
  const fuller = await send({ ...adjustments, steps: without(adjustments.steps) });
  const result = refusalIn(fuller, climber) ? await send(adjustments) : fuller;
  if (result.kind !== 'answered') return result;
  // Other requests may have added to it meanwhile.
  const entry = router.known.of(route);
  const learned = result === fuller ? { steps: without(entry?.adjustments.steps) } : {};
  await router.known.learn(route, learned, without(entry?.unproven));
  return result;
}

async function remember(
  { router: { known }, route }: Climber,
  { lasting, steps, unproven, once }: Rung,
): Promise<void> {
  const before = known.of(route);
  const adding = (known: readonly Step[] = [], more: readonly Step[]): Step[] => [
    ...new Set([...known, ...more.filter((step) => !once.includes(step))]),
  ];
  if (Object.keys(lasting).length === 0 && steps.length === once.length) return;
  const learned = { ...lasting, steps: adding(before?.adjustments.steps, steps) };
  await known.learn(route, learned, adding(before?.unproven, unproven));
}

async function climbFrom(climber: Climber, first: CallFailure): Promise<ClimbResult> {
  const { router, job, route } = climber;
  const { clock, known } = router;
  const { plainer } = first;
  const gist = gistOf(first);
  const offer = JSON.stringify([gist, plainer?.suspects, plainer?.others]);
  // An outage or a bad key is the same for every conversation.
  const keys = [refusalKey(climber), ...(plainer?.isDoubtful ? [route.identity] : [])];
  const isSpent = keys.some((key) => {
    const spent = known.lastRefusals.get(key)?.spent;
    return spent?.offer === offer && spent.until > clock.now();
  });
  if (isSpent) return { kind: 'failed', failure: first };

  const before = known.lastRefusals.get(refusalKey(climber));
  known.lastRefusals.set(refusalKey(climber), { gist });
  const isRepeated = before?.gist === gist;
  const ladder = new Ladder(known.of(route)?.adjustments ?? {}, first, {
    isRepeated,
    workedBefore: before?.worked ?? [],
    holdsOnce: (step, isSuspect) =>
      step === 'images:0'
        ? known.hasSeenImages.has(route.identity)
        : step.startsWith('cap:') && !isSuspect && job.size.tokens > SHORT_PROMPT_TOKENS,
  });
  let hasClimbed = false;
  for (let rung; !job.signal.aborted && (rung = ladder.next(climber.mayDropImages()));) {
    const result = await climber.send(adjustmentsOn(rung));
    if (result.kind === 'answered') {
      known.lastRefusals.set(refusalKey(climber), { gist, worked: rung.once });
      await remember(climber, rung);
    }
    const refusal = refusalIn(result, climber);
    // Any other failure is news, such as an overflow behind the first fault, or a gateway that has gone down since.
    if (!refusal || isNews(refusal, first)) return result;
    ladder.refused(refusal);
    hasClimbed = true;
  }
  if (ladder.hasSparedImages) {
    if (plainer?.isDoubtful && !plainer.suspects.some(dropsImages)) return { kind: 'failed', failure: first };
    if (first.repair?.isTextOnly) await known.learn(route, { isTextOnly: true });
    return { kind: 'spared-images', failure: first };
  }
  const hasFormsLeft = first.status === 500 && !isRepeated;
  if (hasClimbed && plainer && !hasFormsLeft && !job.signal.aborted)
    for (const key of keys)
      known.lastRefusals.set(key, { gist, spent: { offer, until: clock.now() + LADDER_PAUSE_MS } });
  return { kind: 'failed', failure: first };
}

/** A refusal of another kind, which points to nothing in the request. */
const isNews = ({ kind, repair, plainer }: CallFailure, first: CallFailure): boolean =>
  kind !== first.kind && kind !== 'bad-request' && !repair && !plainer?.suspects.length;

export async function climb(climber: Climber): Promise<ClimbResult> {
  const { router, job, route } = climber;
  const { known } = router;
  const result = await sendAsKnown(climber);
  const refusal = refusalIn(result, climber);
  if (refusal) return climbFrom(climber, refusal);
  if (result.kind !== 'answered') return result;
  if (known.lastRefusals.size > 0)
    for (const key of [refusalKey(climber), route.identity]) known.lastRefusals.delete(key);
  if (job.size.hasImages && !route.isTextOnly && limitOn('images', known.of(route)?.adjustments ?? {}) > 0)
    known.hasSeenImages.set(route.identity, true);
  return result;
}
