import type { MessagesRequest, Tier } from '../../ports/index.js';
import { askClassifier, type Question } from '../classifier/ask-classifier.js';
import { taskIn } from '../classifier/decision.js';
import type { Assignment, RouterContext } from './context.js';
import { isSearchRequest } from './search.js';

async function digest(text: string): Promise<string> {
  const bytes = new Uint8Array(await crypto.subtle.digest('SHA-256', new TextEncoder().encode(text)));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

async function decide(
  router: RouterContext,
  { caller, project }: Assignment,
  conversation: string,
  question: Question,
): Promise<Tier> {
  const { clock, store } = router;
  const earlier = await store.decisionOf(conversation);
  if (earlier._tag === 'Right' && earlier.right) return earlier.right.tier;
  const chosen = await askClassifier(router, question);
  const { session, agent } = caller;
  // During a restart, the old router may have decided meanwhile. The first to record its decision wins.
  const standing = await store.recordDecision({
    conversation,
    at: clock.now(),
    project,
    session,
    agent,
    role: question.role,
    ...chosen,
  });
  return standing._tag === 'Right' ? standing.right.tier : chosen.tier;
}

/** Gives an auto agent's request the tier that was decided for its conversation, deciding it if this is the first. */
export async function withChosenTier(
  router: RouterContext,
  assignment: Assignment,
  request: MessagesRequest,
): Promise<Assignment> {
  const { caller, candidateList, around, project = '' } = assignment;
  const { role } = candidateList;
  const { autoRoute: settings, tiers } = around.source.config;
  const lists = role && tiers[role];
  // A search is not its agent's task, and any tier's models can run it.
  if (candidateList.route !== 'auto' || !settings || !lists || isSearchRequest(request)) return assignment;

  const task = taskIn(request);
  // A client that sends no ids is known by its task.
  const who =
    (caller.session ?? caller.agent) === undefined
      ? await digest(project + task)
      : `${caller.session ?? ''} ${caller.agent ?? ''}`;
  const conversation = `${role} ${who}`;
  const { chosenTiers } = router.state;
  const choosing =
    chosenTiers.get(conversation) ?? decide(router, assignment, conversation, { settings, around, role, lists, task });
  chosenTiers.set(conversation, choosing);

  const tier = await choosing;
  const candidates = lists[tier];
  // The config may have lost that tier since.
  return candidates ? { ...assignment, candidateList: { ...candidateList, tier, candidates } } : assignment;
}
