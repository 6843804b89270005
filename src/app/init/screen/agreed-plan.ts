// The screen is the plan that `--yes` would make. Opening a part asks its question, changes the request and plans again.
import { isLeft, isRight, left, right } from 'fp-ts/lib/Either.js';
import type { Result, SheetAnswer } from '../../../ports/index.js';
import { WENT_BACK } from '../../../ports/problem.js';
import { makePlan } from '../make-plan.js';
import { configOf, type InitRequest, type Plan, type Proposal, type Question, type Session } from '../plan.js';
import { keyQuestion } from '../steps/keys.js';
import { NO_PROVIDER } from '../steps/providers.js';
import { startPlan } from '../steps/scope.js';
import { askAboutProviders, askForProvider } from './ask-providers.js';
import { questionOf, type Part, type ShortPath } from './parts.js';
import { sheetOf } from './sheet.js';
import { walk, type Answer } from './walk.js';

interface State extends Proposal {
  readonly request: InitRequest;
  /** What making this plan had to ask, such as a key. */
  readonly answers: readonly Answer[];
}

/** Has the next plan ask a question again. */
type Forget = (topic: string) => void;

/** Asks `question`, if there is one, and makes the plan that follows. One that lacks a provider asks for that too. */
function revised(base: Session, state: State, question?: (forget: Forget) => Question): Promise<Result<State>> {
  return walk(base.prompts, async (pass) => {
    const forgotten = new Set<string>();
    async function planAfter(ask: Question | undefined, from: State): Promise<Result<State>> {
      const change = (await ask?.(from, { ...base, prompts: pass.prompts, request: from.request })) ?? right({});
      if (isLeft(change)) return change;
      const request = { ...from.request, ...change.right };
      const [session, asked] = [{ ...base, prompts: pass.prompts, request }, pass.used.length];
      pass.recall(from.answers.filter(({ topic }) => !forgotten.has(topic)));
      const start = await startPlan(session);
      if (isLeft(start)) return start;
      const plan = await makePlan(start.right, session);
      const next = { request, start: start.right, plan: start.right, answers: pass.used.slice(asked) };
      if (isRight(plan)) return right({ ...next, plan: plan.right });
      return plan.left === NO_PROVIDER ? planAfter(askForProvider(), next) : plan;
    }
    return planAfter(
      question?.((topic) => forgotten.add(topic)),
      state,
    );
  });
}

const isBack = (result: Result<unknown>): boolean => isLeft(result) && result.left === WENT_BACK;

/** A list that did not come, or a login or a harness that failed. */
const isFailure = (result: unknown): boolean =>
  typeof result === 'object' &&
  result !== null &&
  ('left' in result || ('outcome' in result && result.outcome === 'unavailable'));

/** What is fetched is kept for the whole run. `retry` lets go of the failures. */
function memory(): { once: Session['once']; retry: () => void } {
  const results = new Map<string, unknown>();
  return {
    async once<A>(key: readonly unknown[], work: () => Promise<A>, isKept?: (result: A) => boolean) {
      const name = JSON.stringify(key);
      const result = results.has(name) ? (results.get(name) as A) : await work();
      if (isKept?.(result) ?? true) results.set(name, result);
      return result;
    },
    retry() {
      for (const [name, result] of results) if (isFailure(result)) results.delete(name);
    },
  };
}

export async function agreedPlan(given: Session, shortPath: ShortPath): Promise<Result<Plan>> {
  const { once, retry } = memory();
  const session = { ...given, once, prompts: given.prompts.asSteps() };
  const start = await startPlan(session);
  if (isLeft(start)) return start;
  const blank: State = { request: given.request, start: start.right, plan: start.right, answers: [] };
  // Whoever turns to the providers may just have started their server.
  const aboutProviders = (question: Question): Question => {
    retry();
    return question;
  };
  const firstQuestion = (): Question => aboutProviders(askForProvider());
  const opening = (part: Part) => (forget: Forget) =>
    part === 'providers'
      ? aboutProviders(askAboutProviders((gateway) => forget(keyQuestion(gateway))))
      : questionOf(part, shortPath);

  let first = await revised(session, blank);
  // A config that has providers needs no other, so there is no earlier question.
  while (isBack(first) && configOf(blank.start).gateways.size === 0)
    first = await revised(session, blank, firstQuestion);
  if (isLeft(first)) return first;

  let [state, notice]: [State, string | undefined] = [first.right, undefined];
  for (;;) {
    const answer: Result<SheetAnswer<Part>> = await session.prompts.review({
      ...(await sheetOf(state.plan, session, shortPath)),
      notice,
    });
    if (isLeft(answer)) return answer;
    if (answer.right === 'accept') return right(state.plan);
    if (answer.right === 'quit') return left(WENT_BACK);
    const cameByQuestions = state === first.right && state.request.providers !== given.request.providers;
    if (answer.right === 'back' && !cameByQuestions) continue;
    const next: Result<State> = await (answer.right === 'back'
      ? revised(session, blank, firstQuestion)
      : revised(session, state, opening(answer.right)));
    if (isLeft(next) && next.left.kind === 'interrupted') return next;
    notice = isLeft(next) && !isBack(next) ? next.left.message : undefined;
    if (isRight(next)) state = next.right;
  }
}
