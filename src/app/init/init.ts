import { isLeft, map } from 'fp-ts/lib/Either.js';
import type { Budget, Result } from '../../ports/index.js';
import { agentSummaries, type AgentSummary } from './agent-changes.js';
import { carryOut, described, initConsent, type Change, type Host } from './changes.js';
import { firstPrompt } from './first-prompt.js';
import { makePlan } from './make-plan.js';
import { configOf, draftOf, isShadowed, type InitPorts, type InitRequest, type Plan, type Session } from './plan.js';
import { agreedPlan } from './screen/agreed-plan.js';
import type { ShortPath } from './screen/parts.js';
import { startPlan } from './steps/scope.js';

export interface InitSummary {
  readonly config: string;
  readonly agents: readonly AgentSummary[];
  /** Names the source of the scores, if there are any. */
  readonly credit?: string;
  readonly budget: Budget;
  readonly isRouted: boolean;
  readonly changes: readonly Change[];
  /** What is missing or was left alone, each with its fix. */
  readonly notes: readonly string[];
  /** Something to ask of Claude, which names one of the agents. */
  readonly firstPrompt: string;
  /** This project has a config of its own, so the agents are for other projects. */
  readonly isShadowed: boolean;
}

const summaryOf = (plan: Plan, credit: string | undefined): InitSummary => ({
  config: draftOf(plan).path,
  agents: agentSummaries(configOf(plan)),
  credit,
  budget: configOf(plan).budget,
  isRouted: plan.routing !== undefined,
  changes: described(plan.changes),
  notes: plan.notes,
  firstPrompt: firstPrompt(configOf(plan)),
  isShadowed: isShadowed(plan),
});

async function unaskedPlan(session: Session): Promise<Result<Plan>> {
  const start = await startPlan(session);
  return isLeft(start) ? start : makePlan(start.right, session);
}

/** Takes a folder from nothing, or from an earlier run, to working agents. Only caches and logins are written early. */
export async function init(
  ports: InitPorts,
  request: InitRequest,
  host: Host<InitSummary> & { readonly shortPath: ShortPath },
): Promise<Result<InitSummary>> {
  const mayAsk = ports.prompts.isInteractive && !request.yes;
  const session: Session = { ...ports, request, mayAsk, once: (_key, work) => work() };
  const plan = mayAsk ? await agreedPlan(session, host.shortPath) : await unaskedPlan(session);
  if (isLeft(plan)) return plan;
  const summary = summaryOf(plan.right, (await ports.catalog.scores())?.credit);
  const consent = initConsent(mayAsk || request.yes === true);
  return map(() => summary)(await carryOut(ports, host, { summary, changes: plan.right.changes }, consent));
}
