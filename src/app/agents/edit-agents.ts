import { isLeft, right } from 'fp-ts/lib/Either.js';
import { quote } from '../../domain/config/problem.js';
import { didYouMean } from '../../domain/config/suggest.js';
import { tierAgents } from '../../domain/delegation/agents.js';
import { inTheirPlaces } from '../../domain/ranking/in-their-places.js';
import type { ConfigDraft, Needs, Problem, Result } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import type { RoutingPorts } from '../client/client-variables.js';
import { olderShape } from '../wording/older-shape.js';
import { editableLists, listedAgents, type ListedAgent } from './agent-listing.js';
import { rerankLists, withOrders, type Reranked } from './rerank-lists.js';
import { sync, type Synced } from './sync.js';
import { trialOutcomes, type TrialResultPorts } from './trial-outcomes.js';
import { trialResults, type SuggestedList } from './trial-results.js';

export interface EditedAgents {
  /** The agents as they were found. */
  readonly agents: readonly ListedAgent[];
  readonly isChanged: boolean;
  /** The keys of the models that were removed. */
  readonly dropped?: readonly string[];
  /** Absent when the user quit without writing. */
  readonly synced?: Synced;
}

export interface AdoptedOrders {
  /** The lists that changed. */
  readonly adopted: readonly SuggestedList[];
  /** Absent when none did. */
  readonly synced?: Synced;
}

type EditPorts = Needs<'agentFiles' | 'catalog' | 'configEditor' | 'prompts'> & RoutingPorts & TrialResultPorts;

function withUnwrittenLists({ kind, message }: Problem, { edits }: Reranked): Result<never> {
  const lists = edits.map(
    ({ path, value }) => `  ${path.join('.')}${value === undefined ? ' (to drop)' : ` = ${JSON.stringify(value)}`}`,
  );
  return fail(kind, [message, ...(lists.length > 0 ? ['These lists were not written:', ...lists] : [])].join('\n'));
}

async function openConfig({ configEditor, configFiles }: EditPorts, directory: string): Promise<Result<ConfigDraft>> {
  const loaded = await configFiles.forDirectory(directory);
  return isLeft(loaded) ? loaded : configEditor.open(loaded.right);
}

async function write(
  ports: EditPorts,
  directory: string,
  opened: ConfigDraft,
  reranked: Reranked,
): Promise<Result<Synced>> {
  const saved = await ports.configEditor.save(reranked.draft);
  if (isLeft(saved)) return withUnwrittenLists(saved.left, reranked);
  const synced = await sync(ports, directory, { before: opened.config });
  if (!isLeft(synced) || reranked.edits.length === 0) return synced;
  const preface = `Wrote ${reranked.draft.path}, but the agents are not up to date. Fix this, then run \`sonata sync\`.`;
  return fail(synced.left.kind, `${preface}\n${synced.left.message}`);
}

async function saveOrders(
  ports: EditPorts,
  directory: string,
  opened: ConfigDraft,
  adopted: readonly SuggestedList[],
): Promise<Result<AdoptedOrders>> {
  const reranked = withOrders(ports, opened, adopted);
  if (isLeft(reranked)) return reranked;
  const synced = await write(ports, directory, opened, reranked.right);
  return isLeft(synced) ? synced : right({ adopted, synced: synced.right });
}

/** The editor of `[tiers]`. It opens a config that has a bare candidate, since it is a way to repair that. */
export async function editAgents(ports: EditPorts, directory: string): Promise<Result<EditedAgents>> {
  const { catalog, prompts } = ports;
  const opened = await openConfig(ports, directory);
  if (isLeft(opened)) return opened;
  const { path, config } = opened.right;
  const scores = { scores: await catalog.scores(), catalog: await catalog.models() };
  const untouched = { agents: listedAgents({ ...scores, config }), isChanged: false };

  if (config.legacy) prompts.say(olderShape(path));
  if (config.legacy || untouched.agents.length === 0) return right(untouched);

  const outcomes = await trialOutcomes(ports, directory);
  if (isLeft(outcomes)) prompts.say(`Trial results are left out. ${outcomes.left.message}`);
  const reranked = await rerankLists(ports, opened.right, scores, isLeft(outcomes) ? [] : outcomes.right);
  if (isLeft(reranked)) return reranked;
  if (!reranked.right) return right(untouched);
  const synced = await write(ports, directory, opened.right, reranked.right);
  if (isLeft(synced)) return synced;
  const { draft, edits } = reranked.right;
  const dropped = [...config.models.keys()].filter((key) => !draft.config.models.has(key));
  return right({ ...untouched, isChanged: edits.length > 0, dropped, synced: synced.right });
}

/** Puts the candidates of `order` in that order, in the places that they hold in the agent's list. */
export async function rankAgent(
  ports: EditPorts,
  directory: string,
  name: string,
  order: readonly string[],
): Promise<Result<AdoptedOrders>> {
  const opened = await openConfig(ports, directory);
  if (isLeft(opened)) return opened;
  const { path, config } = opened.right;
  if (config.legacy) return fail('conflict', olderShape(path));
  const all = editableLists({ config, scores: undefined, catalog: undefined });
  // The name of a role whose lists are equal stands for each of them.
  const isOneAgent = tierAgents(config).some((agent) => agent.name === name && !agent.tier);
  const lists = all.filter((list) => (isOneAgent ? list.role : list.name) === name);
  const saved = lists[0]?.candidates.map(({ key }) => key);
  if (!saved) {
    const names = all.map((list) => list.name);
    return fail(
      'bad-input',
      `${path} has no list ${quote(name)}.${didYouMean(name, names) || ' `sonata agents --list` shows them.'}`,
    );
  }
  const stray = order.find((key) => !saved.includes(key));
  if (stray !== undefined)
    return fail('bad-input', `--order: ${name} has no candidate ${quote(stray)}. It has ${saved.join(', ')}.`);
  const repeated = order.find((key, place) => order.indexOf(key) < place);
  if (repeated !== undefined) return fail('bad-input', `--order names ${quote(repeated)} twice. Name each once.`);

  const ranked = inTheirPlaces(saved, order);
  const adopted = lists.map(({ name: list, role, tier }) => ({ name: list, role, tier, order: ranked }));
  return saveOrders(ports, directory, opened.right, adopted);
}

/** Saves the orders that this repository's trials suggest. */
export async function adoptTrials(ports: EditPorts, directory: string): Promise<Result<AdoptedOrders>> {
  const opened = await openConfig(ports, directory);
  if (isLeft(opened)) return opened;
  const { path, config } = opened.right;
  if (config.legacy) return fail('conflict', olderShape(path));
  const outcomes = await trialOutcomes(ports, directory);
  if (isLeft(outcomes)) return outcomes;
  const adopted = trialResults(config, outcomes.right)?.suggestions;
  if (!adopted)
    return fail('not-found', `No model of ${path} has been tried in this repository. Run \`sonata trial\` first.`);
  return adopted.length === 0 ? right({ adopted }) : saveOrders(ports, directory, opened.right, adopted);
}
