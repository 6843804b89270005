// A tier carries the main conversation at Claude's usage limit. Claude is asked first on every turn, so nothing
// has to know which model or account is limited, or when that ends.
import { right, type Either } from 'fp-ts/lib/Either.js';
import type { MessagesRequest, ReplyEvent, TextBlock } from '../../ports/index.js';
import { ALIAS_PREFIX } from '../config/agent-name.js';
import { assignRequest, configOf } from './assign-request.js';
import type { Assignment, Caller, RouterContext } from './context.js';
import type { Refusal } from './refusal.js';
import { enqueue, isSubstance } from './reply.js';
import { bytesAsJson, tokensInText } from './request-size.js';
import { routeRequest } from './route-request.js';
import { lastNotice, leavingNotice, RETURN_NOTICE, withoutNotices } from './stand-in-history.js';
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

/**
 * A turn of the conversation offers the client's tools, and leaves the choice open. A title, a quota probe, a search
 * and the client's safety classifier do not, and the classifier's one question may quote anything.
 */
function isOfConversation(request: MessagesRequest): boolean {
  const { tools = [], tool_choice: choice } = request;
  if (choice?.type === 'tool' || choice?.type === 'any') return false;
  return tools.some(({ input_schema }) => input_schema) || (hasReplies(request) && isSummaryRequest(request));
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

  const isNews = lastNotice(request) !== 'left' && !isSummaryRequest(request);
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
  /** Whether a tier answered this session last. That counts only after a compaction, which drops the notices. */
  answeredLast(caller: Caller): boolean;
  /** What to tell the user if Claude answers this request. */
  noticeOfReturn(caller: Caller, request: MessagesRequest): string | undefined;
  noteReturn(caller: Caller): void;
}

export function standInsOf(router: RouterContext): StandIns {
  const { stoodIn } = router.state;
  const answeredLast = ({ session = '' }: Caller): boolean => stoodIn.has(session);
  return {
    find: (...asked) => findStandIn(router, ...asked),
    answer: (...asked) => answerAsStandIn(router, ...asked),
    answeredLast,
    noticeOfReturn(caller, request) {
      if (!isMainThread(caller) || !isOfConversation(request) || isSummaryRequest(request)) return undefined;
      const last = lastNotice(request);
      return last === 'left' || (last === undefined && answeredLast(caller)) ? RETURN_NOTICE : undefined;
    },
    noteReturn: ({ session = '' }) => void stoodIn.delete(session),
  };
}
