import { map } from 'fp-ts/lib/Either.js';
import {
  changesIn,
  heldIn,
  projectIn,
  configsIn,
  withEdits,
  type CapPorts,
  type FolderConfigs,
} from '../../domain/money/config-edits.js';
import { afterConfigSwap } from '../../domain/money/kept-rules.js';
import type { CapState, Result, WatchedRules } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { RUN_VARIABLE, type Environment } from '../dispatch/environment.js';

const accepted = ({ seen }: WatchedRules): WatchedRules => ({ seen, kept: seen });

function withAccepted({ machine, projects, folders }: CapState, configs: FolderConfigs): CapState {
  const project = projectIn(configs);
  return {
    machine: machine && accepted(machine),
    projects: new Map([...projects].map(([path, rules]) => [path, path === project ? accepted(rules) : rules])),
    folders: new Map(
      [...folders].map(([folder, was]) => [
        folder,
        folder === configs.folder ? afterConfigSwap(was, project, false) : was,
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
  const here = await configsIn(ports, directory);
  if (here._tag === 'Left') return here;

  // A session may have been started in any folder of the project.
  const views = [here.right];
  const root = await ports.configFiles.mainRoot(directory);
  for (const folder of recorded.right.folders.keys()) {
    const isInProject = `${await ports.configFiles.mainRoot(folder)}/`.startsWith(`${root}/`);
    const configs = isInProject ? await configsIn(ports, folder) : undefined;
    if (configs?._tag === 'Right') views.push(configs.right);
  }
  const state = views.reduce((sofar, configs) => withEdits(ports, sofar, configs), recorded.right);
  const confirmed = changesIn(views.flatMap((configs) => heldIn(ports, state, configs)));
  return map(() => ({ confirmed }))(ports.capRecords.save(views.reduce(withAccepted, state)));
}
