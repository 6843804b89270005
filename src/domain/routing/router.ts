import type { Either } from 'fp-ts/lib/Either.js';
import type { Message, MessagesRequest, ReplyEvent, RouterActivity, ToolUseBlock } from '../../ports/index.js';
import type { Verdicts } from '../judge/verdicts.js';
import { assignRequest } from './assign-request.js';
import { tryJudge } from './auto-mode/ask-judge.js';
import { ClaudeMeter, type ClaudeReply } from './claude-meter.js';
import type { Assignment, Caller, RouterPorts } from './context.js';
import { FailureReasons } from './failure-reasons.js';
import { watchHandover } from './handover.js';
import { KnownAdjustments } from './model-adjustments.js';
import type { Refusal } from './refusal.js';
import { bytesAsJson, measure } from './request-size.js';
import { routeRequest } from './route-request.js';
import { standInsOf, type StandIns } from './stand-in.js';
import { RouterState } from './state.js';
import { observeClaudeTurn } from './tasks.js';
import type { Incoming, ReplySink, Routed } from './turn.js';

/** Who asks. Without a `directory` the machine's config applies, and without a `token` the caller is trusted. */
export interface RouteOptions extends Partial<Caller> {
  readonly signal?: AbortSignal;
}

/** `claude`: the model is neither a tier nor a model key, so the request is for Anthropic. */
export type Reply = (Routed | { readonly kind: 'claude' }) & {
  readonly events: readonly ReplyEvent[];
  readonly text: string;
};

export interface Router {
  /** Answers from the first candidate that can, under the caps, and records each call in the store. */
  route(request: MessagesRequest, options?: RouteOptions): Promise<Reply>;
  /** The first half of `route`, for a server that has not decoded the body yet. Gives nothing for Claude's own. */
  assign(model: string, caller: Caller): Promise<Either<Refusal, Assignment | undefined>>;
  /** The second half, which hands over the reply's events as they may be sent. */
  answer(assignment: Assignment, incoming: Incoming, sink: ReplySink): Promise<Routed>;
  /** Asks the machine's judge about `calls`, as the next step of `messages`. The failure says why it gave no verdict. */
  judge(
    messages: readonly Message[],
    calls: readonly ToolUseBlock[],
    options?: RouteOptions,
  ): Promise<Either<string, Verdicts>>;
  /** An estimate. */
  countTokens(request: MessagesRequest, bodyBytes: number): number;
  /** Tells it of a request that went to Claude, whose agents may start sonata's. */
  observeClaudeTurn(caller: Caller, model: string, hasTools: boolean): void;
  /** Records the token counts of a reply that Claude gave, a moment later and outside the caps. */
  countClaudeReply(caller: Caller, reply: ClaudeReply): void;
  /** Writes the counts that are still waiting. */
  finish(): Promise<void>;
  /** For a server that passes Claude's traffic, and meets its usage limit. */
  readonly standIns: StandIns;
  activity(): Omit<RouterActivity, 'inFlight'>;
}

/** Each router has cool-downs of its own. Those that share a store share their caps. `log` hears of failed calls. */
export function createRouter(ports: RouterPorts, log?: (line: string) => void): Router {
  const state = new RouterState();
  const reasons = new FailureReasons(log);
  const context = { ...ports, state, reasons, known: new KnownAdjustments(ports.clock, ports.adjustmentStore) };
  const meter = new ClaudeMeter(ports);
  return {
    async route(request, { signal = new AbortController().signal, token = 'valid', ...who } = {}) {
      const events: ReplyEvent[] = [];
      const assigned = await assignRequest(context, request.model, { token, ...who });
      if (assigned._tag === 'Left') return { kind: 'refused', refusal: assigned.left, events, text: '' };
      if (!assigned.right) return { kind: 'claude', events, text: '' };
      const incoming = { request, bodyBytes: bytesAsJson(request), signal };
      const routed = await routeRequest(context, assigned.right, incoming, { emit: (event) => events.push(event) });
      return { ...routed, events, text: events.map((event) => (event.type === 'text' ? event.text : '')).join('') };
    },
    assign: (model, caller) => assignRequest(context, model, caller),
    answer: (assignment, incoming, sink) =>
      watchHandover(
        incoming.request,
        sink,
        (watched) => routeRequest(context, assignment, incoming, watched),
        (handover) => meter.countHandover(assignment.caller, handover),
      ),
    countClaudeReply: (caller, reply) => meter.count(caller, reply),
    finish: () => meter.finish(),
    judge: (messages, calls, { signal = new AbortController().signal, token = 'valid', ...who } = {}) =>
      tryJudge(context, { token, ...who }, { messages, calls, signal }),
    countTokens: (request, bodyBytes) => measure(request, bodyBytes).tokens,
    observeClaudeTurn: (caller, model, hasTools) => observeClaudeTurn(context, caller, model, hasTools),
    standIns: standInsOf(context),
    activity() {
      const now = ports.clock.now();
      return {
        cooling: state.coolDowns.all(now),
        quotas: state.quotas.all(now),
        refused: state.refused,
        reasons: reasons.all(),
      };
    },
  };
}
