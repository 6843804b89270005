import { isLeft, right } from 'fp-ts/lib/Either.js';
import { grantsOf, rolesOf } from '../../domain/config/roles.js';
import { generatedAgents } from '../../domain/delegation/agents.js';
import { KNOWN_ROLES } from '../../domain/known/roles.js';
import type { AgentFile, Config, LoadedConfig, Needs, Result } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { agentFileText } from './agent-file.js';

export interface SyncedAgent {
  readonly name: string;
  readonly path: string;
  readonly outcome: 'written' | 'unchanged' | 'hand-written' | 'stale' | 'deleted';
}

export interface SyncedAgents {
  readonly folder: string;
  readonly agents: readonly SyncedAgent[];
}

/** What syncing comes to for one agent. `text` is what it is to be written with. */
export interface PlannedAgent extends SyncedAgent {
  readonly text?: string;
}

export interface AgentPlan {
  readonly folder: string;
  /** What the folder holds now. */
  readonly files: readonly AgentFile[];
  readonly agents: readonly PlannedAgent[];
}

/** Which of the agents that no tier calls for are deleted. */
export interface Pruning {
  /** All of them or none. Otherwise only those that the config had `before` an edit, since others now replace them. */
  readonly prune?: boolean;
  readonly before?: Config;
}

async function refuseUnranked({ configFiles }: Needs<'configFiles'>, source: LoadedConfig): Promise<Result<void>> {
  const { config, path } = source;
  const role = rolesOf(config).find((each) => !KNOWN_ROLES.has(each) && !config.tiers[each]);
  if (role === undefined) return right(undefined);
  const line = (await configFiles.findLines(path))(['roles', role]);
  const fix = `Add [tiers.${role}] with the lists simple and complex, or run \`sonata init\` to rank them.`;
  return fail('bad-config', `${path}${line ? `:${line}` : ''}: roles.${role}: has no models to run on. ${fix}`);
}

/** What it takes to bring the agent files at a config's scope in line with its tiers. Writes nothing. */
export async function planAgents(
  ports: Needs<'agentFiles' | 'configFiles'>,
  loaded: LoadedConfig,
  { prune, before }: Pruning = {},
): Promise<Result<AgentPlan>> {
  const { agentFiles, configFiles } = ports;
  const machine = loaded.scope === 'machine' ? right(loaded) : await configFiles.machine();
  const folder = agentFiles.folder(loaded);
  const listed = await agentFiles.list(folder);
  if (isLeft(listed)) return listed;
  const files = listed.right;
  const wanted = generatedAgents(loaded.config);
  const agents: PlannedAgent[] = [];

  for (const agent of wanted) {
    const { name } = agent;
    const path = agentFiles.pathOf(folder, name);
    // Names that differ only in case are one file on some disks, and a repository travels between disks.
    const rivals = files.filter((file) => file.path.toLowerCase() === path.toLowerCase() || file.name === name);
    const handWritten = rivals.find((file) => !file.isOwned);
    const role = await agentFiles.role(agent.role, loaded);
    if (isLeft(role)) return role;
    const grants = grantsOf(agent, loaded.config, isLeft(machine) ? undefined : machine.right.config);
    const text = agentFileText(agent, wanted, role.right, grants);
    if (handWritten) agents.push({ name, path: handWritten.path, outcome: 'hand-written' });
    else if (rivals.some((file) => file.text === text)) agents.push({ name, path, outcome: 'unchanged' });
    else agents.push({ name, path, outcome: 'written', text });
  }

  const ranked = await refuseUnranked(ports, loaded);
  if (isLeft(ranked)) return ranked;

  const isStale = ({ isOwned, path }: AgentFile): boolean => isOwned && !agents.some((agent) => agent.path === path);
  const former = before ? generatedAgents(before).map(({ name }) => name) : [];
  for (const { name = '', path } of files.filter(isStale))
    agents.push({ name, path, outcome: (prune ?? former.includes(name)) ? 'deleted' : 'stale' });
  return right({ folder, files, agents });
}

export async function syncAgents(
  ports: Needs<'agentFiles' | 'configFiles'>,
  loaded: LoadedConfig,
  pruning: Pruning,
): Promise<Result<SyncedAgents>> {
  const plan = await planAgents(ports, loaded, pruning);
  if (isLeft(plan)) return plan;
  const agents: SyncedAgent[] = [];
  for (const { text, ...agent } of plan.right.agents) {
    const written = text === undefined ? undefined : await ports.agentFiles.write(agent.path, text);
    const done = agent.outcome === 'deleted' ? await ports.agentFiles.remove(agent.path) : written;
    if (done && isLeft(done)) return done;
    agents.push(agent);
  }
  return right({ folder: plan.right.folder, agents });
}
