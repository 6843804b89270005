// What a reply needs in Claude Code's auto mode: its report in a call, and a verdict on each call.
import type { ReplyEvent, ToolUseBlock } from '../../../ports/index.js';
import { callsToJudge } from '../../judge/calls.js';
import { handbackOf, offersHandback } from '../../judge/handback.js';
import { safeguardOf } from '../../judge/safeguard.js';
import { COMPACTED, transcriptOf, type Line } from '../../judge/transcript.js';
import type { Verdicts } from '../../judge/verdicts.js';
import type { Assignment, RouterContext } from '../context.js';
import { statusOf } from '../refusal.js';
import { enqueue } from '../reply.js';
import { taskFor } from '../tasks.js';
import type { Incoming, Routed } from '../turn.js';
import { isSummaryRequest, SUMMARY_PROMPT } from '../window.js';
import { askJudge, type Hearing } from './ask-judge.js';

type Emit = (event: ReplyEvent) => void;

const conversationOf = ({ caller }: Assignment): string => `${caller.session ?? ''} ${caller.agent ?? ''}`;

/** A summary is the model's own prose, so the words that it replaced stand in its place. */
function wholeTranscript({ state }: RouterContext, assignment: Assignment, { request }: Incoming): Line[] {
  const before = state.compactedWords.get(conversationOf(assignment)) ?? [];
  return transcriptOf(request.messages, assignment.caller.agent !== undefined).flatMap((line) =>
    line === COMPACTED ? [...before, line] : line,
  );
}

function keepWords(router: RouterContext, assignment: Assignment, incoming: Incoming): void {
  const lines = wholeTranscript(router, assignment, incoming);
  // The last words are the client's request for the summary.
  const words = lines.filter((line) => 'user' in line || 'task' in line || 'unconfirmed' in line);
  if (SUMMARY_PROMPT.test(JSON.stringify(words.at(-1) ?? ''))) words.pop();
  // A summary that is asked for twice brings the same words twice.
  const latest = new Map(words.toReversed().map((line) => [JSON.stringify(line), line]));
  router.state.compactedWords.set(conversationOf(assignment), [...latest.values()].reverse());
}

async function verdictsOn(router: RouterContext, assignment: Assignment, hearing: Hearing): Promise<Verdicts> {
  const judged = await askJudge(router, { ...assignment, task: await taskFor(router, assignment) }, hearing);
  if (judged._tag === 'Right') return judged.right;
  const refusal = { kind: 'forbidden', message: `The judge gave no verdict: ${judged.left}` } as const;
  if (!hearing.signal.aborted)
    router.state.noteRefusal({
      at: router.clock.now(),
      session: assignment.caller.session,
      alias: assignment.candidateList.alias,
      status: statusOf(refusal),
      message: refusal.message,
    });
  return new Map();
}

/** Runs `turn`, and adds to its reply what auto mode needs. */
export async function inAutoMode(
  router: RouterContext,
  assignment: Assignment,
  incoming: Incoming,
  emit: Emit,
  turn: (emit: Emit) => Promise<Routed>,
): Promise<Routed> {
  const { request, signal, anthropicBeta } = incoming;
  const hasJudge = assignment.around.machine?.config.claude?.judge !== undefined;
  const context = hasJudge ? safeguardOf(request) : undefined;
  const isSummary = isSummaryRequest(request);
  const mayHandBack = !isSummary && offersHandback(request);
  if (hasJudge && isSummary) keepWords(router, assignment, incoming);
  if (!context && !mayHandBack) return turn(emit);

  // A call goes out with its verdict, and a held reply all at once, since its first event must carry its usage.
  let isHolding = context !== undefined && assignment.candidateList.route !== 'model';
  const held: ReplyEvent[] = [];
  const calls: ToolUseBlock[] = [];
  let text = '';
  const take: Emit = (event) => {
    if (event.type === 'text') text += event.text;
    if (event.type === 'tool_use') calls.push(event);
    isHolding ||= context !== undefined && calls.length > 0;
    if (isHolding) enqueue(held, event);
    else emit(event);
  };
  const routed = await turn(take);
  if (routed.kind !== 'answered') return routed;

  const isPlainEnding = mayHandBack && calls.length === 0 && routed.stopReason === 'end_turn';
  const handback = isPlainEnding ? handbackOf(request, text) : undefined;
  if (handback) take(handback);

  let verdicts: Verdicts | undefined = context && new Map();
  const inQuestion = context ? callsToJudge(calls, request.messages, context, router.clientRules) : [];
  if (context && inQuestion.length > 0) {
    const transcript = wholeTranscript(router, assignment, incoming);
    verdicts = await verdictsOn(router, assignment, { context, transcript, calls, inQuestion, signal, anthropicBeta });
    if (signal.aborted) return { kind: 'abandoned' };
  }
  for (const event of held) emit(event);
  return { ...routed, ...(handback && { stopReason: 'tool_use' }), ...(verdicts && { verdicts }) };
}
