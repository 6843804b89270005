// `[claude]`: what sonata may take over from Claude. It is the machine config's, whichever config is being set up.
import { isLeft, right } from 'fp-ts/lib/Either.js';
import { formatCandidate, parseCandidate } from '../../../domain/config/effort.js';
import { didYouMean } from '../../../domain/config/suggest.js';
import type { Choice, Result } from '../../../ports/index.js';
import { fail } from '../../../ports/problem.js';
import { AGENT_KEYS, agentFault, flagFor, type AgentUse } from '../../agents/agent-fit.js';
import { servedModels, type ServedModel } from '../../agents/served-models.js';
import { judgedAlike, judgeFault } from '../../doctor/judge-fit.js';
import { withMachineModel } from '../machine-model.js';
import {
  configOf,
  editConfig,
  inOrder,
  withNotes,
  type Plan,
  type Question,
  type Session,
  type Step,
} from '../plan.js';

const OFF = 'off';
type Takeover = 'judge' | AgentUse;
/** A name for each that is to be on, and `off` for each that is to be off. The rest stay as they are. */
type Wishes = Partial<Record<Takeover, string>>;

const JUDGE_WARNING =
  "A judge takes over a safety decision: in auto mode it, and not Anthropic, decides whether the commands of sonata's " +
  'agents run without asking you. It sees your prompts and their calls, and each check is billed.';

/** The agents that suit each use, best first. */
const PROPOSED: Readonly<Record<AgentUse, readonly string[]>> = {
  explore: ['explore-normal', 'explore-simple'],
  generalPurpose: ['code-normal', 'code-complex'],
  whenLimited: ['code-complex'],
};
const LABELS: Readonly<Record<Takeover, string>> = {
  judge: 'Safety checks in auto mode',
  explore: 'Its Explore agent',
  generalPurpose: 'Its general-purpose agent',
  whenLimited: 'Your conversation at its usage limit',
};
const AGENT_USES = Object.keys(PROPOSED) as AgentUse[];

const machineOf = (plan: Plan) => plan.drafts.machine.config;

/** Where both configs have a key, it means the one in use. */
const modelsAtHand = (plan: Plan): ServedModel[] => [
  ...servedModels(configOf(plan)),
  ...servedModels(machineOf(plan)).filter(({ key }) => !configOf(plan).models.has(key)),
];

const isJudged = (plan: Plan, model: ServedModel): boolean =>
  judgedAlike(model, [configOf(plan), machineOf(plan)]).length > 0;

const proposal = (plan: Plan, use: AgentUse): string | undefined =>
  PROPOSED[use].find((name) => !agentFault(use, name, configOf(plan)));

function askForJudge(plan: Plan, { prompts }: Session, models: readonly ServedModel[]): Promise<Result<string>> {
  const choices = models
    .toSorted((a, b) => Number(isJudged(plan, a)) - Number(isJudged(plan, b)))
    .map((model) => ({
      value: model.key,
      label: model.key,
      detail: `at ${new URL(model.gateway.baseUrl).host}${isJudged(plan, model) ? '; would judge its own calls' : ''}`,
    }));
  return prompts.pickOne(`${JUDGE_WARNING}\nWhich model is the judge?`, [
    ...choices,
    { value: OFF, label: 'None after all' },
  ]);
}

/** One question for all of them, with what is on already ticked. */
export const askForTakeovers: Question = async ({ plan }, session) => {
  const { judge, ...agents } = machineOf(plan).claude ?? {};
  const saved: Wishes = { ...agents, judge: judge && formatCandidate(judge) };
  const judges = modelsAtHand(plan).filter((model) => !judgeFault(model));
  const nameFor = (use: Takeover): string | undefined =>
    saved[use] ?? (use === 'judge' ? judges[0] && 'a model that you pick' : proposal(plan, use));
  const choices = (['judge', ...AGENT_USES] as const).flatMap((use): Choice<Takeover>[] => {
    const name = nameFor(use);
    return name ? [{ value: use, label: LABELS[use], detail: `to ${name}` }] : [];
  });
  if (choices.length === 0) return fail('conflict', 'None of these models and agents can take over from Claude.');

  const offered = choices.map(({ value }) => value);
  const question = 'What may sonata take over from Claude, in every project?';
  const picked = await session.prompts.pickMany(
    question,
    choices,
    offered.filter((use) => saved[use]),
  );
  if (isLeft(picked)) return picked;
  const wishes: Wishes = {};
  for (const use of offered.filter((each) => picked.right.includes(each) !== Boolean(saved[each]))) {
    const isNewJudge = use === 'judge' && !saved[use];
    const name = isNewJudge ? await askForJudge(plan, session, judges) : right(saved[use] ? OFF : nameFor(use));
    if (isLeft(name)) return name;
    wishes[use] = name.right;
  }
  return right(wishes);
};

const setKey = (plan: Plan, session: Session, key: string, value?: string): Result<Plan> =>
  editConfig(plan, session, [{ path: ['claude', key], value }], plan.drafts.machine);

const setJudge =
  (wish: string | undefined): Step =>
  async (plan, session) => {
    if (wish === undefined) return right(plan);
    if (wish === OFF) return setKey(plan, session, 'judge');
    const candidate = parseCandidate(wish);
    if (isLeft(candidate)) return fail('bad-input', `--judge: ${candidate.left}`);
    const keys = modelsAtHand(plan).map(({ key }) => key);
    const model = modelsAtHand(plan).find(({ key }) => key === candidate.right.key);
    if (!model) {
      const hint = didYouMean(candidate.right.key, keys);
      return fail(
        'bad-input',
        `--judge takes off, or the key of a model that has a gateway: ${keys.join(', ')}.${hint}`,
      );
    }
    const fault = judgeFault(model);
    if (fault) return fail('bad-input', `--judge: ${fault}. Name another model.`);
    const declared = await withMachineModel(plan, session, model);
    if (isLeft(declared)) return declared;

    const judge = formatCandidate({ ...candidate.right, key: declared.right.key });
    const notes = [
      `${judge} is the judge in every project. ${JUDGE_WARNING} Try it with \`sonata doctor --live\`, and restart open sessions.`,
      ...(isJudged(plan, model) ? [`${judge} also works as an agent, so it would judge its own calls.`] : []),
    ];
    return setKey(withNotes(declared.right.plan, ...notes), session, 'judge', judge);
  };

const setAgent =
  (use: AgentUse, wish: string | undefined): Step =>
  (plan, session) => {
    if (wish === undefined) return right(plan);
    const key = AGENT_KEYS[use];
    if (wish === OFF) return setKey(plan, session, key);
    const fault = agentFault(use, wish, configOf(plan));
    if (!fault) return setKey(plan, session, key, wish);
    const example = proposal(plan, use);
    return fail('bad-input', `${flagFor(use)}: ${fault}.${example ? ` Try ${example}.` : ' Leave that takeover off.'}`);
  };

export const chooseTakeovers: Step = (plan, session) => {
  const { request } = session;
  return inOrder([setJudge(request.judge), ...AGENT_USES.map((use) => setAgent(use, request[use]))])(plan, session);
};
