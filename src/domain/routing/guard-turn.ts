// Keeps track of which agents are at work, since only a person may loosen their caps.
import type { MessagesRequest, ReplyEvent } from '../../ports/index.js';
import { HANDBACK } from '../judge/handback.js';
import { agentWorker, runWorker, CapGuard } from '../money/cap-guard.js';
import { withUnpriced } from '../money/metering.js';
import type { Assignment, RouterContext } from './context.js';
import type { Refusal } from './refusal.js';
import { isSearchRequest } from './search.js';

type Outcome = { readonly kind: string; readonly refusal?: Refusal };
type Refused = { readonly kind: 'refused'; readonly refusal: Refusal };

/** The client also asks in an agent's name while the agent's call runs, as for a search or a summary. */
function isAside(request: MessagesRequest, running: string | undefined): boolean {
  if (running === undefined) return false;
  const { messages } = request;
  const hasResult = messages.findLast(
    ({ content }) =>
      typeof content !== 'string' &&
      content.some((block) => block.type === 'tool_result' && block.tool_use_id === running),
  );
  return isSearchRequest(request) || (!hasResult && messages.some(({ role }) => role === 'assistant'));
}

/**
 * Runs one turn under all the caps that bind its agent. The agent is at work from then until a turn leaves it no call
 * to run. `turn` shows each event of the reply to `watch`.
 */
export async function guardTurn<Routed extends Outcome>(
  router: RouterContext,
  assignment: Assignment,
  request: MessagesRequest,
  turn: (bound: Assignment, watch: (event: ReplyEvent) => void) => Promise<Routed>,
): Promise<Routed | Refused> {
  const { caller, around, directory } = assignment;
  const { runningCalls } = router.state;
  const id = agentWorker(caller.session, caller.agent);
  const guard = new CapGuard(router, id, directory, caller.run && [runWorker(caller.run.run)]);
  const alsoBinding = await guard.alsoBinding(around);
  if (alsoBinding._tag === 'Left')
    return { kind: 'refused', refusal: { kind: 'forbidden', message: alsoBinding.left.message } };
  if (!caller.run) guard.renew({ canAct: false });

  const isSideRequest = isAside(request, runningCalls.get(id));
  const calls: string[] = [];
  const routed = await turn({ ...assignment, around: { ...around, alsoBinding: alsoBinding.right } }, (event) => {
    if (event.type !== 'tool_use' || event.name === HANDBACK) return;
    calls.push(event.id);
    // The client may start a call before the reply has ended.
    // A run's supervisor knows better when the run has ended.
    if (!caller.run) guard.renew();
  });
  const { refusal } = routed;
  const isStopped = refusal?.kind === 'cap';
  // A reply with calls is the agent's own turn, as when the client asks again for one that broke off.
  if (!isSideRequest || isStopped || calls.length > 0) {
    runningCalls.set(id, calls[0]);
    if (calls.length === 0) await guard.end();
  }
  if (!isStopped) return routed;
  return { kind: 'refused', refusal: { ...refusal, message: await withUnpriced(router, refusal.message) } };
}
