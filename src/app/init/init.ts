import { isLeft, map } from 'fp-ts/lib/Either.js';
import { tierAgents } from '../../domain/delegation/agents.js';
import type { Budget, Result } from '../../ports/index.js';
import { carryOut, described, type Change, type Host } from './changes.js';
import { configOf, draftOf, inOrder, type InitPorts, type InitRequest, type Plan, type Step } from './plan.js';
import { chooseAutoRoute } from './steps/auto-route.js';
import { chooseBudget, noteUncappedWork } from './steps/budget.js';
import { fetchCatalog, fillInFacts } from './steps/catalog.js';
import { dropGivenModels } from './steps/drop.js';
import { markNewFiles, planAgentFiles, planConfigs, planGuidance, planSkill } from './steps/files.js';
import { addHarnessModels, discoverHarnessModels } from './steps/harnesses.js';
import { connectGateways } from './steps/keys.js';
import { nameLocalServers, readLocalWindows } from './steps/local-servers.js';
import { connectLogins, setGivenSources } from './steps/logins.js';
import { migrate } from './steps/migrate.js';
import { chooseModels } from './steps/models.js';
import { choosePort } from './steps/port.js';
import { chooseProviders } from './steps/providers.js';
import { startPlan } from './steps/scope.js';
import { chooseRouting, planAllowList, planRouting, planStatusLine, setRouter } from './steps/settings.js';
import { chooseTakeovers } from './steps/takeovers.js';
import { chooseTiers } from './steps/tiers.js';

/** Each of these may edit the config. */
const DECISIONS: readonly Step[] = [
  migrate,
  setRouter,
  choosePort,
  discoverHarnessModels,
  chooseProviders,
  setGivenSources,
  connectGateways,
  nameLocalServers,
  connectLogins,
  fetchCatalog,
  fillInFacts,
  chooseModels,
  readLocalWindows,
  addHarnessModels,
  chooseTiers,
  chooseAutoRoute,
  chooseTakeovers,
  dropGivenModels,
  chooseBudget,
  noteUncappedWork,
  chooseRouting,
];

/** These work out which files the finished config calls for. */
const CONSEQUENCES: readonly Step[] = [
  planConfigs,
  planAgentFiles,
  planSkill,
  planGuidance,
  planAllowList,
  planStatusLine,
  planRouting,
  markNewFiles,
];

export interface InitSummary {
  readonly config: string;
  readonly agents: readonly { readonly name: string; readonly candidates: readonly string[] }[];
  /** Names the source of the scores, if there are any. */
  readonly credit?: string;
  readonly budget: Budget;
  readonly isRouted: boolean;
  readonly changes: readonly Change[];
  /** What is missing or was left alone, each with its fix. */
  readonly notes: readonly string[];
}

const summaryOf = (plan: Plan, credit: string | undefined): InitSummary => ({
  config: draftOf(plan).path,
  agents: tierAgents(configOf(plan)).map(({ name, candidates }) => ({
    name,
    candidates: candidates.map(({ key }) => key),
  })),
  credit,
  budget: configOf(plan).budget,
  isRouted: plan.routing !== undefined,
  changes: described(plan.changes),
  notes: plan.notes,
});

/** Takes a folder from nothing, or from an earlier run, to working agents. Only caches and logins are written early. */
export async function init(
  ports: InitPorts,
  request: InitRequest,
  host: Host<InitSummary>,
): Promise<Result<InitSummary>> {
  const isGiven = request.yes === true;
  const session = { ...ports, request, mayAsk: ports.prompts.isInteractive && !isGiven };
  const start = await startPlan(session);
  const plan = isLeft(start) ? start : await inOrder([...DECISIONS, ...CONSEQUENCES])(start.right, session);
  if (isLeft(plan)) return plan;
  const summary = summaryOf(plan.right, (await ports.catalog.scores())?.credit);
  const consent = { command: 'init', isGiven, question: 'Write all this?', initial: true } as const;
  return map(() => summary)(await carryOut(ports, host, { summary, changes: plan.right.changes }, consent));
}
