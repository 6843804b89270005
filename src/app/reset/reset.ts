import { isLeft, map, right } from 'fp-ts/lib/Either.js';
import type { Result, Scope, SetupPaths } from '../../ports/index.js';
import { isRouted } from '../client/client-env.js';
import { carryOut, described, type Change, type Host, type PendingChange } from '../init/changes.js';
import type { Findings } from '../init/guidance.js';
import {
  deletion,
  keptState,
  undoAgents,
  undoGuidance,
  undoSettings,
  undoSkill,
  type Kept,
  type Search,
  type UndoPorts,
} from './undo.js';

export interface ResetRequest {
  readonly directory: string;
  readonly scope: Scope;
  readonly yes: boolean;
}

export interface ResetSummary {
  readonly changes: readonly Change[];
  readonly kept: readonly Kept[];
  readonly notes: readonly string[];
}

type Step = (ports: UndoPorts, paths: SetupPaths, scope: Scope) => Promise<Result<Partial<Findings>>>;

const atScope =
  (search: Search): Step =>
  (ports, paths, scope) =>
    search(ports, paths[scope]);

/** In the home folder, a project's agents and skills would be the machine's. */
const unlessShared =
  (search: Search): Step =>
  async (ports, paths, scope) =>
    scope === 'project' && paths.isHome ? right({}) : search(ports, paths[scope]);

const agentsAndConfig: Step = async (ports, paths, scope) => {
  const { config, hasConfig } = paths[scope];
  if (scope === 'project' && paths.borrowsConfig)
    return right({ notes: [`${config} and its agents belong to the main checkout. Run \`sonata reset\` there.`] });
  const agents = await unlessShared(undoAgents)(ports, paths, scope);
  if (isLeft(agents)) return agents;
  return right({ changes: [...(agents.right.changes ?? []), ...(hasConfig ? [deletion(ports, config)] : [])] });
};

const otherScope: Step = async ({ clientSettings }, { machine, projectRoot }, scope) => {
  const layers = await clientSettings.layers(projectRoot);
  // Only notes depend on these settings, so broken ones do not stop a reset.
  const routedAt = (wanted: 'local' | 'user'): string[] =>
    (isLeft(layers) ? [] : layers.right)
      .filter(({ level, variables }) => level === wanted && isRouted(variables))
      .map(({ source }) => source);
  if (scope === 'machine')
    return right({
      notes: routedAt('local').map((file) => `${file} still routes its project. Run \`sonata reset\` there.`),
    });
  return right({
    notes: [
      ...(machine.hasConfig ? [`${machine.config} stays. \`sonata reset --global\` removes it.`] : []),
      ...routedAt('user').map((file) => `${file} still routes every project. \`sonata route off --global\` ends that.`),
    ],
  });
};

/** The config goes last, so that routing never outlives it. */
const STEPS: readonly Step[] = [
  atScope(undoSettings),
  atScope(undoGuidance),
  unlessShared(undoSkill),
  agentsAndConfig,
  otherScope,
];

/** Removes what init wrote at one scope. It reads no config, since it is the way out of a broken one. */
export async function reset(
  ports: UndoPorts,
  { directory, scope, yes }: ResetRequest,
  host: Host<ResetSummary>,
): Promise<Result<ResetSummary>> {
  const paths = await ports.setupFiles.paths(directory);
  if (isLeft(paths)) return paths;
  const changes: PendingChange[] = [];
  const notes: string[] = [];
  for (const step of STEPS) {
    const found = await step(ports, paths.right, scope);
    if (isLeft(found)) return found;
    changes.push(...(found.right.changes ?? []));
    notes.push(...(found.right.notes ?? []));
  }
  const kept = [...(await keptState(ports, paths.right)), { path: paths.right.runs, what: 'run store' }];
  const summary = { changes: described(changes), kept, notes };
  const consent = { command: 'reset', isGiven: yes, question: 'Remove all this?', initial: false } as const;
  return map(() => summary)(await carryOut(ports, host, { summary, changes }, consent));
}
