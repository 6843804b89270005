import { left, right, type Either } from 'fp-ts/lib/Either.js';
import type { AutoModeRules, Candidate, LoadedConfig, Message, ModelCall, ToolUseBlock } from '../../../ports/index.js';
import { surroundingsOf, type Surroundings } from '../../config/surroundings.js';
import { questionOf, type Matter } from '../../judge/question.js';
import { needsDefaults, rulesInForce, type SafeguardContext } from '../../judge/safeguard.js';
import { transcriptOf } from '../../judge/transcript.js';
import { readVerdicts, type Verdicts } from '../../judge/verdicts.js';
import { configOf } from '../assign-request.js';
import type { Job } from '../attempt.js';
import type { Assignment, Caller, RouterContext } from '../context.js';
import { withLearnedWindow } from '../evidence.js';
import { bytesAsJson, measure } from '../request-size.js';
import { routeOf, type Cause, type Route } from '../routes.js';
import { TierWalk } from '../tier-walk.js';
import { tryCandidates } from '../try-candidates.js';

const TIME_LIMIT_MS = 30_000;
/** Nearly all of it is for a model that thinks first. */
const ANSWER_TOKENS = 4096;
/** Fewer than the usual estimate, since a prompt that turns out too long gets no verdict. */
const BYTES_PER_TOKEN = 3.2;

export interface Hearing extends Omit<Matter, 'rules'>, Pick<ModelCall, 'anthropicBeta' | 'signal'> {}

type Asker = Omit<Assignment, 'candidateList'> & Pick<Job, 'task'>;

/** The machine config alone says where the judge is and what it costs. Every cap on the caller still counts it. */
function judgeRoute(judge: Candidate, machine: LoadedConfig, around: Surroundings): Either<Cause, Route> {
  const { alsoBinding = [] } = around;
  const byMachine = alsoBinding.map((policy) => ({ ...policy, source: policy.machine ?? machine }));
  const found = routeOf(judge, { ...around, source: machine, alsoBinding: byMachine });
  if (found._tag === 'Left') return found;
  const { terms } = found.right;
  const others = terms.others?.map((other, index) => ({ ...other, ...alsoBinding[index] }));
  return right({ ...found.right, terms: { ...terms, others } });
}

async function rulesFor(
  { clientRules, sessions }: RouterContext,
  { caller: { session } }: Asker,
  context: SafeguardContext,
): Promise<Either<string, AutoModeRules>> {
  const program = session === undefined ? undefined : (await sessions.find(session))?.program;
  const defaults = await clientRules?.defaults(program);
  if (defaults?._tag === 'Right') return right(rulesInForce(context, defaults.right));
  if (!needsDefaults(context)) return right(rulesInForce(context, undefined));
  return left(`Claude Code's default rules cannot be read${defaults ? `: ${defaults.left.message}` : ''}`);
}

async function answerOf(
  router: RouterContext,
  asker: Asker,
  route: Route,
  hearing: Hearing,
): Promise<Either<string, string>> {
  const rules = await rulesFor(router, asker, hearing.context);
  if (rules._tag === 'Left') return rules;
  const question = questionOf(
    { ...hearing, rules: rules.right },
    (route.contextWindow - ANSWER_TOKENS) * BYTES_PER_TOKEN,
  );
  if (!question)
    return left(`the rules, the user's words and the call do not fit its window of ${route.contextWindow} tokens`);

  const { caller } = asker;
  const request = { ...question, model: route.name, max_tokens: ANSWER_TOKENS };
  const size = measure(request, bytesAsJson(request));
  const job: Job = {
    ...asker,
    candidateList: { alias: route.name, route: 'judge', candidates: [route.candidate] },
    // Under a run's name, its row would pass for that run's own work.
    caller: { ...caller, run: undefined },
    request,
    requestId: crypto.randomUUID(),
    conversation: `${caller.session ?? ''} ${caller.agent ?? ''} judge`,
    size,
    estimated: size.tokens,
    isSearch: false,
    isHeld: true,
    task: asker.task,
    // A judge on Claude's own login is refused without that login's beta.
    anthropicBeta: hearing.anthropicBeta?.match(/oauth[\w-]*/)?.[0],
    signal: hearing.signal,
    mayWait: () => true,
    teamOutage: {},
  };
  const walk = new TierWalk([right(route)], { ...size, mayFillWindow: true }, router.state.judgeCoolDowns);
  let text = '';
  const answer = await tryCandidates(router, job, walk, {
    isLive: false,
    emit: (event) => (text += event.type === 'text' ? event.text : ''),
  });
  if (!answer) return left(walk.causes()[0]?.message ?? 'it was not asked');
  return answer.success.stopReason === 'end_turn' ? right(text) : left('its answer was cut short');
}

/** One call to the machine's judge, priced and capped as the caller's own. The failure says why there is no verdict. */
export async function askJudge(
  router: RouterContext,
  asker: Asker,
  hearing: Hearing,
): Promise<Either<string, Verdicts>> {
  const { machine } = asker.around;
  const judge = machine?.config.claude?.judge;
  if (!machine || !judge) return left('the machine config names no judge');
  const route = judgeRoute(judge, machine, asker.around);
  if (route._tag === 'Left') return left(route.left.message);

  const limit = new AbortController();
  const cancelTimer = router.clock.after(TIME_LIMIT_MS, () => limit.abort());
  const timed = { ...hearing, signal: AbortSignal.any([hearing.signal, limit.signal]) };
  const answer = await answerOf(router, asker, withLearnedWindow(router, route.right), timed).finally(cancelTimer);
  if (answer._tag === 'Left')
    return limit.signal.aborted ? left(`it gave no answer in ${TIME_LIMIT_MS / 1000} s`) : answer;
  const { inQuestion } = hearing;
  const verdicts = readVerdicts(answer.right, inQuestion.length);
  if (!verdicts) return left('its answer was not one verdict for each call');
  return right(new Map(verdicts.map((verdict, index) => [(inQuestion[index] as ToolUseBlock).id, verdict])));
}

/** Puts calls before the judge under Claude Code's default rules. Nothing is run. */
export async function tryJudge(
  router: RouterContext,
  caller: Caller,
  { messages, calls, signal }: { readonly messages: readonly Message[] } & Pick<Hearing, 'calls' | 'signal'>,
): Promise<Either<string, Verdicts>> {
  const { source, directory } = await configOf(router, caller);
  const around = source._tag === 'Left' ? source : await surroundingsOf(router, source.right, caller.claudeCredential);
  if (around._tag === 'Left') return left(around.left.message);
  const project = directory === undefined ? undefined : await router.configFiles.mainRoot(directory);
  const context = { auto_mode: { environment: [], hard_deny: [], soft_deny: [], allow: [] } };
  const hearing = { context, transcript: transcriptOf(messages, false), calls, inQuestion: calls, signal };
  return askJudge(router, { caller, around: around.right, directory, project }, hearing);
}
