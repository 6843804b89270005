import { isLeft, right } from 'fp-ts/lib/Either.js';
import type { Result, Scope, SetupPaths } from '../../../ports/index.js';
import { fail } from '../../../ports/problem.js';
import { agentModelKeys, isShadowed, type Plan, type Session } from '../plan.js';

function chooseScope({ request }: Session, { isHome, project }: SetupPaths, isMachineSetUp: boolean): Result<Scope> {
  if (isHome && request.scope === 'project')
    return fail('bad-input', 'This folder is no project. Run init in one, or use --config-scope global.');
  if (isHome || request.scope) return right(request.scope ?? 'machine');
  return right(isMachineSetUp && !project.hasConfig ? 'machine' : 'project');
}

/** Chooses the scope, and opens the configs that the plan starts from. */
export async function startPlan(session: Session): Promise<Result<Plan>> {
  const { configEditor, setupFiles, request } = session;
  const found = await setupFiles.paths(request.directory);
  if (isLeft(found)) return found;
  const paths = found.right;
  const machine = await configEditor.open({ path: paths.machine.config, scope: 'machine' });
  if (isLeft(machine)) return machine;
  const chosen = chooseScope(session, paths, agentModelKeys(machine.right.config).length > 0);
  if (isLeft(chosen)) return chosen;
  const scope = chosen.right;
  const project =
    scope === 'project' ? await configEditor.open({ path: paths.project.config, scope }) : right(undefined);
  if (isLeft(project)) return project;

  return right({
    paths,
    scope,
    drafts: { machine: machine.right, project: project.right },
    saved: (project.right ?? machine.right).config,
    providers: [],
    listings: new Map(),
    keySources: new Map(),
    servers: new Map(),
    added: [],
    changes: [],
    notes: isShadowed({ scope, paths })
      ? [`In this project ${paths.project.config} applies, and the machine config does not.`]
      : [],
  });
}
