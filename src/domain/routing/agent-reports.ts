// What the router does with an agent's report: it says which models did the work, and records a review's verdict.
import type { ReplyEvent, ToolUseBlock } from '../../ports/index.js';
import { HANDBACK } from '../judge/handback.js';
import { withModelsLine } from '../marks/models-line.js';
import type { Assignment, Caller, RouterContext } from './context.js';
import { recordVerdict } from './review-verdicts.js';
import type { Route } from './routes.js';
import { taskOf } from './tasks.js';
import type { Routed } from './turn.js';

type Emit = (event: ReplyEvent) => void;

const keyOf = ({ session = '', agent = '' }: Caller): string => `${session} ${agent}`;
const isHandback = (event: ReplyEvent): event is ToolUseBlock => event.type === 'tool_use' && event.name === HANDBACK;

/** Only a model's first answer to an agent is written down. */
export async function noteModel({ sessions, state }: RouterContext, caller: Caller, route: Route): Promise<void> {
  const { session, agent, run } = caller;
  if (session === undefined || agent === undefined || run) return;
  const model = `${route.name} (${route.gateway}/${route.target.modelId})`;
  const known = state.agentModels.get(keyOf(caller)) ?? [];
  const models = known.includes(model) ? known : await sessions.noteModel?.(session, agent, model);
  state.agentModels.set(keyOf(caller), models ?? [...known, model]);
}

async function recordReview(router: RouterContext, assignment: Assignment, report: string): Promise<void> {
  const { outcomes } = router;
  const { session, agent } = assignment.caller;
  if (!outcomes || session === undefined) return;
  const review = { session, agent, role: 'review', task: await taskOf(router, assignment.caller) };
  await recordVerdict({ ...router, outcomes }, review, assignment.around.source.config, report);
}

/** Runs `turn`. The judge has seen a handback as the model wrote it, and its verdict goes by the call's id. */
export async function watchReport(
  router: RouterContext,
  assignment: Assignment,
  emit: Emit,
  turn: (emit: Emit) => Promise<Routed>,
): Promise<Routed> {
  const { caller, candidateList } = assignment;
  // A run's supervisor does both for it.
  if (caller.agent === undefined || caller.run) return turn(emit);
  const isReview = candidateList.role === 'review';
  // Who gave this reply is known only at its end.
  const held: ReplyEvent[] = [];
  let text = '';
  const routed = await turn((event) => {
    if (isReview && event.type === 'text') text += event.text;
    if (held.length > 0 || isHandback(event)) held.push(event);
    else emit(event);
  });

  const models = router.state.agentModels.get(keyOf(caller));
  let report = routed.kind === 'answered' && routed.stopReason === 'end_turn' ? text : '';
  for (const event of held) {
    if (isHandback(event) && typeof event.input.message === 'string' && models) {
      report = event.input.message;
      emit({ ...event, input: { ...event.input, message: withModelsLine(report, models) } });
    } else emit(event);
  }
  // The reply does not wait for the ledger.
  if (isReview && report && routed.kind === 'answered') void recordReview(router, assignment, report).catch(() => {});
  return routed;
}
