import { map } from 'fp-ts/lib/Either.js';
import { afterConfigSwap } from '../../domain/money/kept-rules.js';
import { changesIn, heldIn, projectIn, viewOf, withEdits, type CapPorts, type View } from '../../domain/money/look.js';
import type { CapState, Result, WatchedRules } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { RUN_VARIABLE, type Environment } from '../dispatch/environment.js';

const accepted = ({ seen }: WatchedRules): WatchedRules => ({ seen, kept: seen });

function withAccepted({ machine, projects, folders }: CapState, view: View): CapState {
  const project = projectIn(view);
  return {
    machine: machine && accepted(machine),
    projects: new Map([...projects].map(([path, rules]) => [path, path === project ? accepted(rules) : rules])),
    folders: new Map(
      [...folders].map(([folder, was]) => [
        folder,
        folder === view.folder ? afterConfigSwap(was, project, false) : was,
      ]),
    ),
  };
}

/** Puts in force what the machine config and this project's configs say now. Gives what that loosens. */
export async function confirmBudget(
  ports: CapPorts,
  directory: string,
  env: Environment,
): Promise<Result<{ readonly confirmed: readonly string[] }>> {
  if (env[RUN_VARIABLE]) return fail('conflict', "A run cannot confirm a cap. That is the user's decision.");
  const recorded = ports.capRecords.read();
  if (recorded._tag === 'Left') return recorded;
  const here = await viewOf(ports, directory);
  if (here._tag === 'Left') return here;

  // A session may have been started in any folder of the project.
  const views = [here.right];
  const root = await ports.configFiles.mainRoot(directory);
  for (const folder of recorded.right.folders.keys()) {
    const isInProject = `${await ports.configFiles.mainRoot(folder)}/`.startsWith(`${root}/`);
    const view = isInProject ? await viewOf(ports, folder) : undefined;
    if (view?._tag === 'Right') views.push(view.right);
  }
  const state = views.reduce((sofar, view) => withEdits(ports, sofar, view), recorded.right);
  const confirmed = changesIn(views.flatMap((view) => heldIn(ports, state, view)));
  return map(() => ({ confirmed }))(ports.capRecords.save(views.reduce(withAccepted, state)));
}
