import { isLeft, right } from 'fp-ts/lib/Either.js';
import type { Needs, Problem, Result } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import type { RoutingPorts } from '../client/client-variables.js';
import { listedAgents, type ListedAgent } from './agent-listing.js';
import { rerankLists, type Reranked } from './rerank-lists.js';
import { sync, type Synced } from './sync.js';

export interface EditedAgents {
  /** The agents as they were found. */
  readonly agents: readonly ListedAgent[];
  readonly isChanged: boolean;
  /** Absent when the user quit without writing. */
  readonly synced?: Synced;
}

function withUnwrittenLists({ kind, message }: Problem, { edits }: Reranked): Result<never> {
  const lists = edits.map(({ path, value }) => `  ${path.join('.')} = ${JSON.stringify(value)}`);
  return fail(kind, [message, ...(lists.length > 0 ? ['These lists were not written:', ...lists] : [])].join('\n'));
}

/** The editor of `[tiers]`. It opens a config that has a bare candidate, since it is a way to repair that. */
export async function editAgents(
  ports: Needs<'agentFiles' | 'catalog' | 'configEditor' | 'prompts'> & RoutingPorts,
  directory: string,
): Promise<Result<EditedAgents>> {
  const { catalog, configEditor, configFiles, prompts } = ports;
  const loaded = await configFiles.forDirectory(directory);
  if (isLeft(loaded)) return loaded;
  const opened = await configEditor.open(loaded.right);
  if (isLeft(opened)) return opened;
  const { path, config } = opened.right;
  const scores = { scores: await catalog.scores(), catalog: await catalog.models() };
  const untouched = { agents: listedAgents({ ...scores, config }), isChanged: false };

  if (config.legacy) prompts.say(`${path} has the older shape. Run \`sonata init\` to migrate it, then re-rank here.`);
  if (config.legacy || untouched.agents.length === 0) return right(untouched);

  const reranked = await rerankLists(ports, opened.right, scores);
  if (isLeft(reranked)) return reranked;
  if (!reranked.right) return right(untouched);
  const saved = await configEditor.save(reranked.right.draft);
  if (isLeft(saved)) return withUnwrittenLists(saved.left, reranked.right);

  const isChanged = reranked.right.edits.length > 0;
  const synced = await sync(ports, directory, { prune: false });
  if (!isLeft(synced)) return right({ ...untouched, isChanged, synced: synced.right });
  const preface = isChanged
    ? `Wrote ${path}, but the agents are not up to date. Fix this, then run \`sonata sync\`.\n`
    : '';
  return fail(synced.left.kind, preface + synced.left.message);
}
