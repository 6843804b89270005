import { left, toUnion } from 'fp-ts/lib/Either.js';
import type {
  Adjustments,
  AttemptOutcome,
  CallFailure,
  CallOutcome,
  CallSuccess,
  MessagesRequest,
  ModelCall,
  PassedOver,
  ReplyEvent,
  Usage,
} from '../../ports/index.js';
import { Bill, type CallRecord } from '../money/bill.js';
import { averageAfter, likelyUsage, type AverageUsage } from '../money/estimates.js';
import { reserve, record, type Entry, type ReservationRefusal, type TeamOutageSeen } from '../money/metering.js';
import { NO_USAGE, promptTokens } from '../money/pricing.js';
import { callRoute } from './call-route.js';
import type { Assignment, RouterContext } from './context.js';
import type { KeyedRoute } from './cool-downs.js';
import { failureOfCutPrompt } from './cut-prompt.js';
import { noteSize } from './evidence.js';
import type { Watch } from './pace.js';
import { failureOfEmptyReply, ReplyTally } from './reply.js';
import { tokensInText, type Calibration, type RequestSize } from './request-size.js';
import { outputRoom } from './window.js';

/** For a client that names no `max_tokens`. Claude Code always names one. */
const DEFAULT_OUTPUT_TOKENS = 32_000;
/** The reason for aborting a call that fell behind, once another has answered. */
export const OVERTAKEN = 'overtaken';

/** What all the attempts of one request share. */
export interface Job extends Assignment, Omit<ModelCall, 'target' | 'request'> {
  readonly requestId: string;
  readonly request: MessagesRequest;
  readonly size: RequestSize;
  /** The prompt's tokens by its length alone. */
  readonly estimated: number;
  /** The conversation's last prompt, and the candidate that counted it. */
  readonly last?: { readonly candidate?: string; readonly calibration?: Calibration };
  readonly task?: string;
  readonly isSearch: boolean;
  /** Whether there is still time to wait for other calls' reservations. */
  readonly mayWait: () => boolean;
  readonly teamOutage: TeamOutageSeen;
}

export interface Try {
  readonly keyed: KeyedRoute;
  readonly adjustments: Adjustments;
  readonly passedOver: readonly PassedOver[];
  readonly emit: (event: ReplyEvent) => void;
  /** Asked as the call starts, which may be long after it began to wait for room. */
  readonly watch: () => Pick<Watch, 'heard'>;
}

export type AttemptResult =
  | { readonly kind: 'answered'; readonly success: CallSuccess; readonly usage: Usage }
  | { readonly kind: 'failed'; readonly failure: CallFailure }
  | { readonly kind: 'abandoned' }
  /** The model answered a search with words of its own. */
  | { readonly kind: 'no-search' }
  | { readonly kind: 'refused'; readonly refusal: ReservationRefusal };

function entryOf(
  { state, store }: RouterContext,
  job: Job,
  { keyed: { route }, passedOver }: Try,
  startedAt: number,
): Entry {
  const { caller, candidateList, around, task, isSearch } = job;
  const costReports = state.models.get(route.identity)?.costReports;
  return {
    bill: new Bill({
      terms: route.terms,
      source: around.source,
      machine: around.machine,
      team: store.teamCaps?.(),
      startedAt,
      task,
      costReports,
      isSearch,
    }),
    start: {
      id: crypto.randomUUID(),
      requestId: job.requestId,
      startedAt,
      project: job.project,
      session: caller.session,
      agent: caller.agent,
      parentAgent: caller.parentAgent,
      task,
      alias: candidateList.alias,
      role: candidateList.role ?? caller.run?.role,
      tier: candidateList.tier ?? caller.run?.tier,
      route: caller.run ? 'dispatch' : candidateList.route,
      model: route.candidate.key,
      gateway: route.gateway,
      modelId: route.target.modelId,
      effort: route.candidate.effort,
      sessionModel: caller.session && state.sessionModels.get(caller.session),
      passedOver,
    },
  };
}

const outputCap = ({ request, size }: Job, { keyed: { route }, adjustments }: Try): number =>
  Math.min(
    request.max_tokens ?? DEFAULT_OUTPUT_TOKENS,
    route.target.facts?.outputLimit ?? Infinity,
    adjustments.maxOutputTokens ?? Infinity,
    outputRoom(route.contextWindow, size.tokens),
  );

/** A model that had begun is billed though it gave no count. A gateway that refused has billed nothing. */
const BEGUN: ReadonlySet<AttemptOutcome> = new Set([
  'answered',
  'abandoned',
  'no-search',
  'cut',
  'stall',
  'empty',
  'malformed',
]);

function outcomeOf(job: Job, result: CallOutcome, tally: ReplyTally): AttemptOutcome {
  if (result._tag === 'Left' && job.signal.aborted) return job.signal.reason === OVERTAKEN ? 'stall' : 'abandoned';
  if (result._tag === 'Left') return result.left.kind;
  return job.isSearch && !tally.hasSearchResults ? 'no-search' : 'answered';
}

function recordOf(
  job: Job,
  result: CallOutcome,
  tally: ReplyTally,
  maxTokens: number,
  average?: AverageUsage,
): CallRecord {
  const outcome = outcomeOf(job, result, tally);
  const { usage, promptUsage, reportedUsd, feesUsd, sentLevel } = toUnion(result);
  const isEstimated = !usage && (BEGUN.has(outcome) || tally.characters > 0);
  const output = Math.min(maxTokens, tokensInText(tally.characters));
  const prompt = promptUsage ?? likelyUsage(job.size.tokens, 0, average);
  return {
    outcome,
    status: result._tag === 'Left' ? result.left.status : 200,
    usage: usage ?? (isEstimated ? { ...prompt, output } : NO_USAGE),
    isEstimated,
    ...(result._tag === 'Right' && result.right.mends && { mends: result.right.mends.length }),
    reportedUsd,
    feesUsd,
    sentLevel,
  };
}

const cutIn = (
  { state }: RouterContext,
  { request, estimated, last }: Job,
  { keyed: { route }, adjustments }: Try,
  success: CallSuccess,
): ReturnType<typeof failureOfCutPrompt> =>
  failureOfCutPrompt(success, route.target, {
    request,
    estimated,
    last: last?.candidate === route.name ? last.calibration : undefined,
    isThinned: adjustments.steps?.some((step) => /^(tools:|images:[1-9])/.test(step)) ?? false,
    mostTaken: state.models.get(route.identity)?.mostTaken ?? 0,
  });

/** One call to one model: reserved before it starts, and in the ledger before this returns. */
export async function attempt(router: RouterContext, job: Job, thisTry: Try): Promise<AttemptResult> {
  const { keyed, adjustments, emit } = thisTry;
  const { request, size, signal, conversation, anthropicVersion, anthropicBeta } = job;
  const { clock, state } = router;
  const { identity } = keyed.route;
  // A verdict is no guide to what the model's turns use, nor they to it.
  const isJudge = job.candidateList.route === 'judge';
  const average = isJudge ? undefined : state.models.get(identity)?.average;
  const maxTokens = outputCap(job, thisTry);
  const promptKey = `${identity}\n${conversation}`;
  const form = [adjustments, keyed.route.name, keyed.route.isTextOnly, anthropicBeta];
  const prompt = { request, form, estimated: job.estimated, bytes: size.bytes };
  const reserved = await reserve(router, {
    entryAt: (time) => entryOf(router, job, thisTry, time),
    bounds: {
      promptTokens: size.tokens,
      promptTokensAtMost: Math.max(size.tokensAtMost, size.hasPdf ? keyed.route.contextWindow : 0),
      outputTokensAtMost: maxTokens,
      searchesAtMost: size.searchesAtMost,
      asksHourCache: size.asksHourCache,
      average,
    },
    countedBound: () => state.countedPrompts.tokensAtMost(promptKey, prompt),
    line: state.line,
    request,
    teamOutage: job.teamOutage,
    mayWait: job.mayWait,
    signal,
  });
  if (reserved._tag === 'Left') return { kind: 'refused', refusal: reserved.left };

  const tally = new ReplyTally();
  const target = { ...keyed.route.target, apiKey: keyed.key, adjustments };
  const call = {
    target,
    request: { ...request, max_tokens: maxTokens },
    promptTokens: size.tokens,
    conversation,
    isSubagent: isJudge || job.caller.agent !== undefined,
    isHeld: job.isHeld,
    anthropicVersion,
    anthropicBeta,
    signal,
  };
  const settle = async (outcome: CallOutcome): Promise<CallRecord> => {
    const row = recordOf(job, outcome, tally, maxTokens, average);
    const durationMs = Math.max(0, clock.now() - reserved.right.start.startedAt);
    await record(router, state.line, reserved.right, { ...row, durationMs });
    return row;
  };
  const watch = thisTry.watch();
  let result = await callRoute(router, keyed, call, (event) => {
    tally.count(event);
    watch.heard(tally.characters);
    if (event.type !== 'progress') emit(event);
  }).catch(async (error: unknown) => {
    // Left open, its reservation would be renewed for as long as the router lives.
    await settle(left({ kind: 'cut', message: String(error) }));
    throw error;
  });
  if (result._tag === 'Right') {
    const isTier = job.candidateList.route !== 'model';
    const failure =
      cutIn(router, job, thisTry, result.right) ??
      (tally.hasSubstance ? undefined : failureOfEmptyReply(result.right, { isTier, maxTokens }));
    if (failure) result = left({ ...result.right, ...failure, status: 200 });
  }

  if (result._tag === 'Left' && !signal.aborted)
    router.reasons.note(reserved.right.start, result.left, request, clock.now());
  const row = await settle(result);
  await noteSize(router, keyed, size, result);
  const { quota } = toUnion(result);
  if (quota) state.quotas.record(keyed, quota, clock.now());
  if (row.outcome === 'answered' && !row.isEstimated && !isJudge) {
    state.learn(identity, { average: averageAfter(row.usage, state.models.get(identity)?.average) });
    if (reserved.right.isNearCap && !job.isSearch)
      state.countedPrompts.keep(promptKey, prompt, promptTokens(row.usage));
  }
  if (row.outcome === 'abandoned' || row.outcome === 'no-search') return { kind: row.outcome };
  return result._tag === 'Left'
    ? { kind: 'failed', failure: result.left }
    : { kind: 'answered', success: result.right, usage: row.usage };
}
