// A tier carries the main conversation at Claude's usage limit. Claude is asked first on every turn, so nothing
// has to know which model or account is limited, or when that ends.
import { right, type Either } from 'fp-ts/lib/Either.js';
import type { MessagesRequest, ReplyEvent, TextBlock } from '../../ports/index.js';
import { ALIAS_PREFIX } from '../config/agent-name.js';
import { lastNotice, leavingNotice, RETURN_NOTICE, withoutNotices } from '../marks/stand-in-history.js';
import { assignRequest, configOf } from './assign-request.js';
import type { Assignment, Caller, RouterContext } from './context.js';
import type { Refusal } from './refusal.js';
import { enqueue, isSubstance } from './reply.js';
import { bytesAsJson, tokensInText } from './request-size.js';
import { routeRequest } from './route-request.js';
import type { Incoming, ReplySink, Routed } from './turn.js';
import { isSummaryRequest, limitIn } from './window.js';

export interface StandIn {
  /** As `when_limited` names it. */
  readonly agent: string;
  readonly assignment: Either<Refusal, Assignment>;
  /** When Anthropic says that the limit ends. It is only shown. */
  readonly resetsAt?: number;
}

const BRIEFING: TextBlock = {
  type: 'text',
  text:
    'Claude has reached its usage limit, and you are another model that carries on this conversation in its place. ' +
    'The user has been told. Agents and tools that run on Claude fail until it is back, so do such work yourself.',
};

const hasReplies = ({ messages }: MessagesRequest): boolean => messages.some(({ role }) => role === 'assistant');

const isMainThread = ({ agent, run }: Caller): boolean => agent === undefined && !run;

/** The client asks a question of its own without thinking, and caches none of it. */
function expectsMoreTurns({ thinking, messages }: MessagesRequest): boolean {
  const isCached = messages.some(
    ({ content }) => typeof content !== 'string' && content.some((block) => 'cache_control' in block),
  );
  return isCached || (thinking !== undefined && thinking.type !== 'disabled');
}

/**
 * A turn of the conversation offers the client's tools, and leaves the choice open. In a session without tools it is
 * streamed, which the safety classifier and a quota probe are not, and has no output format, which a title has.
 */
function isOfConversation(request: MessagesRequest): boolean {
  const { tools = [], tool_choice: choice, stream, output_config: output } = request;
  if (choice?.type === 'tool' || choice?.type === 'any') return false;
  if (tools.length > 0) return tools.some(({ input_schema }) => input_schema);
  if (output?.format) return false;
  // The classifier's one question may quote anything, the summary's prompt too.
  if (!stream) return hasReplies(request) && isSummaryRequest(request);
  return hasReplies(request) || expectsMoreTurns(request);
}

async function findStandIn(
  router: RouterContext,
  caller: Caller,
  request: MessagesRequest,
  resetsAt?: number,
): Promise<StandIn | undefined> {
  if (caller.token !== 'valid' || !isMainThread(caller) || !isOfConversation(request)) return undefined;
  const machine = await router.configFiles.machine();
  const agent = machine._tag === 'Right' ? machine.right.config.claude?.whenLimited : undefined;
  if (agent === undefined || (await configOf(router, caller)).source._tag === 'Left') return undefined;
  const assigned = await assignRequest(router, ALIAS_PREFIX + agent, caller);
  if (assigned._tag === 'Left') return { agent, resetsAt, assignment: assigned };
  return assigned.right && { agent, resetsAt, assignment: right(assigned.right) };
}

function untilOf({ resetsAt }: StandIn): string {
  if (resetsAt === undefined) return '';
  const day = { weekday: 'short', day: 'numeric', month: 'short' } as const;
  const time = { hour: '2-digit', minute: '2-digit', timeZoneName: 'short' } as const;
  return ` until ${new Date(resetsAt).toLocaleString('en-GB', { ...day, ...time })}`;
}

function refused(standIn: StandIn, request: MessagesRequest, refusal: Refusal): Routed {
  const both = `Claude's usage limit is reached${untilOf(standIn)}, and ${standIn.agent} cannot stand in.`;
  const say = (message: string): Routed => ({ kind: 'refused', refusal: { ...refusal, message } });
  const limit = limitIn(refusal.message);
  if (limit === undefined) return say(`${both} ${refusal.message}`);
  const mayShrink = hasReplies(request) && tokensInText(bytesAsJson({ ...request, messages: [] })) < limit;
  // The client compacts on the overflow's wording, and when that cannot help shows only words of its own.
  return mayShrink
    ? say(`${refusal.message}\n${both}`)
    : say(`${both} Its models hold at most ${limit} tokens, too few even for what compacting would leave.`);
}

function briefed(request: MessagesRequest): MessagesRequest {
  const { system = [], messages } = request;
  const blocks = typeof system === 'string' ? [{ type: 'text', text: system } as const] : system;
  return { ...request, system: [...blocks, BRIEFING], messages: withoutNotices(messages) };
}

/**
 * As little as possible that Claude would refuse, since a session may go on without the router. Providers need their
 * reasoning back only with the results of its calls.
 */
function fitForHistory(events: readonly ReplyEvent[], notice: string | undefined): ReplyEvent[] {
  const hasCalls = events.some(({ type }) => type === 'tool_use');
  const kept = events.filter((event) => {
    if (event.type === 'text' || event.type === 'tool_use') return isSubstance(event);
    return hasCalls && (event.type !== 'block' || event.block.type === 'redacted_thinking');
  });
  return notice ? kept.toSpliced(Math.max(0, kept.findIndex(isSubstance)), 0, { type: 'text', text: notice }) : kept;
}

async function answerAsStandIn(
  router: RouterContext,
  standIn: StandIn,
  incoming: Incoming,
  sink: ReplySink,
): Promise<Routed> {
  const { request } = incoming;
  if (standIn.assignment._tag === 'Left') return refused(standIn, request, standIn.assignment.left);
  const assignment = standIn.assignment.right;
  const candidateList = { ...assignment.candidateList, route: 'stand-in' } as const;
  const events: ReplyEvent[] = [];
  const routed = await routeRequest(
    router,
    { ...assignment, candidateList },
    { ...incoming, request: briefed(request) },
    { expect: (tokens) => sink.expect?.(tokens), emit: (event) => enqueue(events, event) },
  );
  if (routed.kind === 'refused') return refused(standIn, request, routed.refusal);
  if (routed.kind !== 'answered') return routed;

  const isNews = lastNotice(request.messages) !== 'left' && !isSummaryRequest(request);
  const notice = isNews ? leavingNotice(standIn.agent, untilOf(standIn)) : undefined;
  for (const event of fitForHistory(events, notice)) sink.emit(event);
  const { session } = assignment.caller;
  if (session !== undefined) router.state.stoodIn.set(session, true);
  return routed;
}

export interface StandIns {
  /** For a request that Claude has refused at its limit. Gives nothing when that refusal is to pass as it came. */
  find(caller: Caller, request: MessagesRequest, resetsAt?: number): Promise<StandIn | undefined>;
  answer(standIn: StandIn, incoming: Incoming, sink: ReplySink): Promise<Routed>;
  /** Whether the user is yet to read that Claude is back. It is asked of every request for Claude, decoded or not. */
  owesNotice(caller: Caller, messages: readonly unknown[]): boolean;
  /** What to tell a user who is owed it, if Claude answers this request. */
  noticeOfReturn(request: MessagesRequest): string | undefined;
}

/**
 * Only a history shows that a notice arrived: a reply may be cut off, or be to a side request. What it shows is kept
 * for after a compaction, which drops the notices.
 */
function owesNotice({ state }: RouterContext, caller: Caller, messages: readonly unknown[]): boolean {
  if (!isMainThread(caller)) return false;
  const { session } = caller;
  const last = lastNotice(messages);
  if (session === undefined) return last === 'left';
  if (last === 'left') state.stoodIn.set(session, true);
  if (last === 'back') state.stoodIn.delete(session);
  return state.stoodIn.has(session);
}

export const standInsOf = (router: RouterContext): StandIns => ({
  find: (...asked) => findStandIn(router, ...asked),
  answer: (...asked) => answerAsStandIn(router, ...asked),
  owesNotice: (...asked) => owesNotice(router, ...asked),
  noticeOfReturn: (request) => (isOfConversation(request) && !isSummaryRequest(request) ? RETURN_NOTICE : undefined),
});
