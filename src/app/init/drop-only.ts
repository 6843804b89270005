import { isLeft, isRight, map } from 'fp-ts/lib/Either.js';
import type { Needs, Result } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { dropModels } from '../agents/drop-models.js';
import { planAgents } from '../agents/sync-agents.js';
import type { RoutingPorts } from '../client/client-variables.js';
import { refreshRouting } from '../client/route-on.js';
import { olderShape } from '../wording/older-shape.js';
import { agentChanges, agentSummaries, type AgentSummary } from './agent-changes.js';
import { carryOut, described, initConsent, type Change, type Host, type PendingChange } from './changes.js';
import type { InitRequest } from './plan.js';

export interface DropSummary {
  readonly config: string;
  readonly dropped: readonly string[];
  readonly agents: readonly AgentSummary[];
  readonly changes: readonly Change[];
  readonly notes: readonly string[];
}

type DropRequest = Pick<InitRequest, 'directory' | 'drop' | 'yes' | 'scope' | 'prune'>;
type DropPorts = Needs<'agentFiles' | 'configEditor' | 'prompts' | 'setupFiles'> & RoutingPorts;

const PART_OF_A_DROP: readonly string[] = ['directory', 'drop', 'yes', 'scope', 'prune', 'rankings'];

/** Whether the command line asks for a drop and for nothing else. */
export const isDropOnly = (request: InitRequest): boolean =>
  request.drop !== undefined &&
  Object.entries<unknown>({ ...request, ...request.rankings }).every(
    ([name, value]) => value === undefined || PART_OF_A_DROP.includes(name),
  );

/** `init --drop` by itself. It adds nothing, reaches no gateway, and asks only whether to write. */
export async function dropOnly(
  ports: DropPorts,
  { directory, drop = [], yes = false, scope, prune }: DropRequest,
  host: Host<DropSummary>,
): Promise<Result<DropSummary>> {
  const { configEditor, configFiles } = ports;
  const keys = [...new Set(drop)];
  if (keys.length === 0)
    return fail('bad-input', '--drop needs the key of a model, as `sonata agents --list` shows it.');
  const machine = await configFiles.machine();
  const loaded = scope === 'machine' ? machine : await configFiles.forDirectory(directory);
  if (isLeft(loaded)) return loaded;
  if (scope && scope !== loaded.right.scope)
    return fail('bad-input', 'This project has no config of its own. Leave out --config-scope.');
  const opened = await configEditor.open(loaded.right);
  if (isLeft(opened)) return opened;
  if (opened.right.config.legacy) return fail('conflict', olderShape(opened.right.path));

  const dropped = dropModels(ports, opened.right, keys, isRight(machine) ? machine.right.config.claude : undefined);
  if (isLeft(dropped)) return dropped;
  const { draft, notes } = dropped.right;
  const planned = await planAgents(ports, draft, { prune, before: opened.right.config });
  if (isLeft(planned)) return planned;
  const changes: PendingChange[] = [
    { action: 'update', path: draft.path, what: `without ${keys.join(', ')}`, make: () => configEditor.save(draft) },
    ...agentChanges(ports, planned.right),
  ];
  const agents = agentSummaries(draft.config);
  const summary = { config: draft.path, dropped: keys, agents, changes: described(changes), notes };
  const written = await carryOut(ports, host, { summary, changes }, initConsent(yes));
  // The window that Claude Code is told follows from the models.
  return isLeft(written) ? written : map(() => summary)(await refreshRouting(ports, directory));
}
