// Compares the configs with what is recorded of them.
import { right } from 'fp-ts/lib/Either.js';
import type {
  CapState,
  Catalog,
  LoadedConfig,
  Needs,
  Result,
  SpendRules,
  Store,
  WatchedRules,
} from '../../ports/index.js';
import { machineConfigBeside, type SpendPolicy } from '../config/surroundings.js';
import { hasTeamCap } from './caps.js';
import { afterAgentsEdit, afterConfigSwap, afterPersonsEdit, areSameRules, configWith, rulesOf } from './kept-rules.js';
import { cheaperModels, loosenings } from './loosened.js';
import { isTrustedOnMoney, type TermsContext } from './terms.js';

export type CapPorts = Needs<'capRecords' | 'clock' | 'configFiles' | 'credentials'> & {
  readonly catalog: Pick<Catalog, 'models'>;
  readonly store: Pick<Store, 'teamCaps'>;
};

/** An agent that was interrupted sends no last request. This is longer than Claude Code lets a command run. */
const AT_WORK_MS = 15 * 60_000;

/** The configs that apply in a folder now. Without a folder, the machine's. */
export interface FolderConfigs extends TermsContext {
  readonly folder?: string;
}

async function configsWithoutCatalog(ports: CapPorts, folder: string | undefined): Promise<Result<FolderConfigs>> {
  const { configFiles, credentials } = ports;
  const source = await (folder === undefined ? configFiles.machine() : configFiles.forDirectory(folder));
  if (source._tag === 'Left') return source;
  const [machine, grants] = [await machineConfigBeside(ports, source.right), await credentials.trust()];
  if (machine._tag === 'Left') return machine;
  if (grants._tag === 'Left') return grants;
  return right({ folder, source: source.right, machine: machine.right, grants: grants.right, catalog: undefined });
}

export async function configsIn(ports: CapPorts, folder: string | undefined): Promise<Result<FolderConfigs>> {
  const configs = await configsWithoutCatalog(ports, folder);
  return configs._tag === 'Left' ? configs : right({ ...configs.right, catalog: await ports.catalog.models() });
}

export const projectIn = ({ source }: FolderConfigs): string | undefined =>
  source.scope === 'project' ? source.path : undefined;

/** The rules that were kept for the project config at `path`, or for a folder that has none. */
export function keptPolicy(
  { configFiles }: CapPorts,
  state: CapState,
  configs: FolderConfigs,
  path?: string,
): SpendPolicy {
  const asConfig = (place: Pick<LoadedConfig, 'path' | 'scope'>, rules: SpendRules): LoadedConfig =>
    configWith(configs.source.config, place, rules);
  const machineRules = state.machine?.kept ?? rulesOf(configs.machine, true);
  const machine = asConfig({ path: configFiles.machinePath, scope: 'machine' }, machineRules);
  const rules = path === undefined ? undefined : state.projects.get(path)?.kept;
  if (path === undefined || !rules) return { source: machine, machine, grants: configs.grants };
  const grants = { ...configs.grants, projects: rules.isTrusted ? [path] : [] };
  return { source: asConfig({ path, scope: 'project' }, rules), machine, grants };
}

/** `state` with the edits that `configs` show, or itself when there are none. `asker` is the worker that asks. */
export function withEdits(ports: CapPorts, state: CapState, configs: FolderConfigs, asker?: string): CapState {
  const { capRecords, configFiles } = ports;
  const { folder, source, machine } = configs;
  const project = projectIn(configs);

  const wasAtWork = (paths: readonly string[], isConcerned: (folders: readonly string[]) => boolean): boolean => {
    const changedAt = capRecords.changedAt(paths);
    return capRecords
      .workers()
      .some(({ id, at, folders }) => isConcerned(folders) && (id === asker || changedAt < at + AT_WORK_MS));
  };
  const under = (paths: readonly string[]) => (folders: readonly string[]) =>
    folders.some((each) => state.folders.get(each)?.kept.some((path) => paths.includes(path)));
  const edited = (watched: WatchedRules | undefined, now: SpendRules, path?: string): WatchedRules => {
    if (!watched) return { seen: now, kept: now };
    if (areSameRules(watched.seen, now)) return watched;
    const isMachine = path === undefined;
    if (!wasAtWork([path ?? configFiles.machinePath], isMachine ? () => true : under([path])))
      return afterPersonsEdit(watched, now);
    const affected = isMachine && machine ? [configs, { ...configs, source: machine }] : [configs];
    const isCheaper = affected.some(
      (each) => cheaperModels(each, keptPolicy(ports, state, each, projectIn(each))).length > 0,
    );
    return afterAgentsEdit(watched, now, isCheaper);
  };

  const ofMachine = edited(state.machine, rulesOf(machine, true));
  let next = ofMachine === state.machine ? state : { ...state, machine: ofMachine };
  if (project !== undefined) {
    const watched = state.projects.get(project);
    const ofProject = edited(watched, rulesOf(source, isTrustedOnMoney(configs)), project);
    if (ofProject !== watched) next = { ...next, projects: new Map(state.projects).set(project, ofProject) };
  }
  const before = folder === undefined ? undefined : state.folders.get(folder);
  if (folder === undefined || before?.seen === project) return next;
  const paths = [before?.seen, project].filter((path) => path !== undefined);
  const swapped = afterConfigSwap(before, project, wasAtWork(paths, under(before?.kept ?? [])));
  return { ...next, folders: new Map(state.folders).set(folder, swapped) };
}

/** Records the edits that `configs` show, and gives the state with them. */
export function recordEdits(ports: CapPorts, configs: FolderConfigs, asker?: string): Result<CapState> {
  const state = ports.capRecords.read();
  if (state._tag === 'Left') return state;
  const next = withEdits(ports, state.right, configs, asker);
  if (next !== state.right) ports.capRecords.save(next);
  return right(next);
}

export interface Held extends SpendPolicy {
  /** What awaits the user's word. */
  readonly changes: readonly string[];
}

const isSettled = (watched: WatchedRules | undefined): boolean => !watched || areSameRules(watched.seen, watched.kept);

/** The project configs, or undefined for none, whose kept rules differ from what applies in the folder now. */
function unsettledIn(state: CapState, configs: FolderConfigs): (string | undefined)[] {
  const project = projectIn(configs);
  const kept = configs.folder === undefined ? [] : (state.folders.get(configs.folder)?.kept ?? []);
  const isAsWritten = isSettled(state.machine) && (project === undefined || isSettled(state.projects.get(project)));
  return [...(isAsWritten ? [] : [project]), ...kept.filter((path) => path !== project)];
}

/** The earlier rules that still bind in a folder, because they were loosened while agents were at work. */
export function heldIn(ports: CapPorts, state: CapState, configs: FolderConfigs): Held[] {
  return unsettledIn(state, configs).flatMap((path) => {
    const policy = keptPolicy(ports, state, configs, path);
    const changes = loosenings(configs, policy, hasTeamCap(ports.store.teamCaps?.()));
    return changes.length > 0 ? [{ ...policy, changes, isUnconfirmed: true }] : [];
  });
}

export const changesIn = (held: readonly Held[]): string[] => [...new Set(held.flatMap(({ changes }) => changes))];

/** For reports, which record nothing. */
export async function heldNow(ports: CapPorts, folder: string): Promise<Held[]> {
  const state = ports.capRecords.read();
  if (state._tag === 'Left') return [];
  const found = await configsWithoutCatalog(ports, folder);
  if (found._tag === 'Left') return [];
  // The status line asks often, and the catalog is large.
  const isAsRecorded = withEdits(ports, state.right, found.right) === state.right;
  const isIdle = isAsRecorded || ports.capRecords.workers().length === 0;
  if (isIdle && unsettledIn(state.right, found.right).length === 0) return [];
  const configs = { ...found.right, catalog: await ports.catalog.models() };
  return heldIn(ports, withEdits(ports, state.right, configs), configs);
}
