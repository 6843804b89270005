import type {
  AutoRoute,
  ClassifierFailure,
  ClassifierHost,
  Decision,
  DecisionModel,
  FallbackReason,
  Needs,
  Role,
  RoleTiers,
} from '../../ports/index.js';
import type { Surroundings } from '../config/surroundings.js';
import { tiersOf } from '../config/tiers.js';
import { isLoopback } from '../known/origins.js';
import { toNanos } from '../money/amounts.js';
import { fallbackTier, judge, type JudgedTier } from './decision.js';
import { chooseDecisionModel, type ChosenModel } from './decision-model.js';
import { classifierHost } from './host.js';

const DEADLINE_MS = 3000;
const TRY_MS = 1500;
const LISTING_MS = 1000;
const LISTING_KEPT_MS = 3_600_000;
const FAILED_LISTING_KEPT_MS = 60_000;

/** Decisions that begin together wait for the same list. */
export interface ModelListing {
  readonly models: Promise<readonly DecisionModel[]>;
  until: number;
}

type Ports = Needs<'classifier' | 'clock'> & {
  readonly state?: { readonly decisionModels: Map<string, ModelListing> };
};

/** An old list serves while a new one cannot be had. */
function modelsAt({ classifier, clock, state }: Ports, host: ClassifierHost): ModelListing['models'] {
  const kept = state?.decisionModels.get(host.baseUrl);
  if (kept && kept.until > clock.now()) return kept.models;
  const listing: ModelListing = {
    until: clock.now() + FAILED_LISTING_KEPT_MS,
    models: classifier.models(host, LISTING_MS).then((listed) => {
      if (listed._tag === 'Left') return kept?.models ?? [];
      listing.until = clock.now() + LISTING_KEPT_MS;
      return listed.right;
    }),
  };
  state?.decisionModels.set(host.baseUrl, listing);
  return listing.models;
}

/** The pinned model, else the best that the host lists. */
async function decisionModelAt(ports: Ports, { model }: AutoRoute, host: ClassifierHost): Promise<ChosenModel> {
  if (model !== undefined) return { id: model };
  const scores = await ports.classifier.scores();
  // With no scores the list cannot change the choice.
  if (!scores) return chooseDecisionModel(host.baseUrl, [], []);
  return chooseDecisionModel(host.baseUrl, await modelsAt(ports, host), scores.systems);
}

const mayClear = ({ kind, status = 0 }: ClassifierFailure): boolean =>
  kind !== 'refused' || status === 429 || status >= 500;

export interface Question {
  readonly settings: AutoRoute;
  readonly around: Surroundings;
  readonly role: Role;
  readonly lists: RoleTiers;
  readonly task: string;
}

export type TierChoice = JudgedTier & Pick<Decision, 'model' | 'status' | 'inputTokens' | 'outputTokens' | 'cost'>;

/** Always gives a tier, within three seconds: the classifier's failure never stops the work. */
export async function askClassifier(
  ports: Ports,
  { settings, around, role, lists, task }: Question,
): Promise<TierChoice> {
  const { classifier, clock } = ports;
  const deadline = clock.now() + DEADLINE_MS;
  const fallBack = (fallback: FallbackReason): TierChoice => ({
    tier: fallbackTier(lists),
    fallback,
    inputTokens: 0,
    outputTokens: 0,
    cost: 0,
  });
  const host = classifierHost(settings, around);
  if (host._tag === 'Left') return fallBack(host.left.kind);
  if (task === '') return fallBack('empty-task');

  const { id: model } = await decisionModelAt(ports, settings, host.right);
  const ask = (): ReturnType<typeof classifier.ask> =>
    classifier.ask(
      host.right,
      { model, role, task, tiers: tiersOf(lists) },
      Math.max(1, Math.min(TRY_MS, deadline - clock.now())),
    );
  let answer = await ask();
  if (answer._tag === 'Left' && mayClear(answer.left) && clock.now() < deadline) answer = await ask();
  if (answer._tag === 'Left') return { ...fallBack(answer.left.kind), model, status: answer.left.status };

  const {
    inputTokens,
    outputTokens,
    reportedUsd = isLoopback(new URL(settings.baseUrl)) ? 0 : undefined,
  } = answer.right;
  const cost = reportedUsd === undefined ? undefined : toNanos(reportedUsd);
  return { ...judge(answer.right, lists, settings.minConfidence), model, inputTokens, outputTokens, cost };
}
