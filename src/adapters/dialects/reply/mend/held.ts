// What can be mended only once the whole reply is there.
import type { Mend, ReplyEvent, StopReason, Usage } from '../../../../ports/index.js';
import { malformed, ReplyFailure } from '../../failure/errors.js';
import { seal } from '../../provider-state.js';
import type { Attempt } from '../../request/attempt.js';
import { endsInOpenCall, isOnlyACall } from './call-like.js';
import { lacksArguments, readCall, type ToolUse, type WireCall } from './calls.js';
import { splitAtLoneCloser } from './reasoning-tags.js';
import { loopedCalls } from './repeats.js';
import { isAtCap, isCutShort, isNearCap, stopReasonOf, type Finish } from './stop-reason.js';
import { splitWrittenCalls } from './written-calls.js';

export type Held = ReplyEvent | { readonly type: 'call'; readonly call: WireCall };

interface Context {
  readonly attempt: Attempt;
  readonly mends: Set<Mend>;
  readonly hasThought: boolean;
  /** The text that has streamed, before what is held. */
  readonly shownText: string;
}

/** Anthropic refuses thinking that it did not sign, so in its dialect this is sealed for nobody and never goes back. */
export const endOfTaggedThought = ({ target, issuer }: Attempt): ReplyEvent => ({
  type: 'signature',
  signature: seal(target.dialect === 'anthropic' ? 'text' : issuer, ''),
});

const textIfAny = (text: string): Held[] => (text ? [{ type: 'text', text }] : []);
const isCall = ({ type }: Held): boolean => type === 'call';

function withoutLoneCloser(held: readonly Held[], context: Context): readonly Held[] {
  const [first, ...rest] = held;
  if (first?.type !== 'text' || context.hasThought || context.shownText) return held;
  const split = splitAtLoneCloser(first.text);
  // With nothing after the tag, what is before it may as well be the answer.
  if (!split || (!split.answer && !rest.some(({ type }) => type === 'call' || type === 'text'))) return held;
  context.mends.add('reasoning-tags');
  const thought: Held[] = [{ type: 'thinking', text: split.thinking }, endOfTaggedThought(context.attempt)];
  return [...thought, ...textIfAny(split.answer), ...rest];
}

async function withWrittenCalls(held: readonly Held[], context: Context): Promise<readonly Held[]> {
  const { request } = context.attempt;
  const mayCall = request.tools?.length && request.tool_choice?.type !== 'none' && !request.output_config?.format;
  if (!mayCall || held.some(isCall)) return held;
  const written = held.map((event) => (event.type === 'text' ? event.text : '')).join('');
  const { text, calls } = await splitWrittenCalls(written, request, context.shownText);
  if ((!context.shownText && isOnlyACall(text, request)) || endsInOpenCall(text, request))
    throw malformed('the model wrote a call as text, and it cannot be read');
  if (calls.length === 0) return held;
  context.mends.add('written-call');
  const start = held.findIndex(({ type }) => type === 'text');
  return [
    ...held.slice(0, start),
    ...textIfAny(text),
    ...held.slice(start).filter(({ type }) => type !== 'text'),
    ...calls.map((call) => ({ type: 'call' as const, call })),
  ];
}

export async function mendHeld(
  given: readonly Held[],
  finish: Finish,
  usage: Usage | undefined,
  context: Context,
): Promise<{ events: ReplyEvent[]; stopReason: StopReason }> {
  const { attempt, mends } = context;
  const isFull = isAtCap(usage, attempt.maxTokens);
  const stated = stopReasonOf(finish, isFull, mends);
  const thought = withoutLoneCloser(given, context);
  const held = isCutShort(stated) || isFull ? thought : await withWrittenCalls(thought, context);
  const lastCall = held.findLast(isCall);
  const events: ReplyEvent[] = [];
  const calls: ToolUse[] = [];
  let metLimit = isFull && !lastCall && (stated === 'end_turn' || stated === 'tool_use');
  for (const event of held) {
    if (event.type !== 'call') {
      events.push(event);
      continue;
    }
    const { call } = event;
    const isLast = event === lastCall;
    // Without arguments, the last call may be one that had only just begun.
    if (isLast && isCutShort(stated) && !call.arguments.trim()) continue;
    const mayBeLimit = isLast && isNearCap(usage, attempt.maxTokens);
    const hasOnlyBegun = (mayBeLimit || (isLast && finish.reason === undefined)) && lacksArguments(call, attempt);
    const read = hasOnlyBegun ? undefined : await readCall(call, attempt, mends);
    if (read) {
      events.push(read);
      calls.push(read);
    } else if (isCutShort(stated)) continue;
    else if (mayBeLimit) metLimit = true;
    else if (finish.reason === undefined) throw new ReplyFailure('cut', 'the reply ended inside a call');
    else throw malformed(`the arguments of a call to ${call.name ?? 'a tool'} are not a JSON object`);
  }
  if (metLimit) mends.add('finish-reason');
  else if (stated === 'tool_use' && !lastCall) throw malformed('the model stopped to call a tool, but no call came');
  const looped: ReadonlySet<ReplyEvent> = loopedCalls(calls);
  if (looped.size > 0) mends.add('repeated-call');
  const ending = lastCall && !isCutShort(stated) ? 'tool_use' : stated;
  return { events: events.filter((event) => !looped.has(event)), stopReason: metLimit ? 'max_tokens' : ending };
}
