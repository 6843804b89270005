// Compares the configs with what is recorded of them.
import { right } from 'fp-ts/lib/Either.js';
import type { CapState, Catalog, LoadedConfig, Needs, Result, SpendRules, WatchedRules } from '../../ports/index.js';
import { machineConfigBeside, type Rulebook } from '../config/surroundings.js';
import { afterAgentsEdit, afterConfigSwap, afterPersonsEdit, areSameRules, configWith, rulesOf } from './kept-rules.js';
import { cheaperModels, loosenings } from './loosened.js';
import { isTrustedOnMoney, type TermsContext } from './terms.js';

export type CapPorts = Needs<'capRecords' | 'clock' | 'configFiles' | 'credentials'> & {
  readonly catalog: Pick<Catalog, 'models'>;
};

/** An agent that was interrupted sends no last request. This is longer than Claude Code lets a command run. */
const AT_WORK_MS = 15 * 60_000;

/** The configs that apply in a folder now. Without a folder, the machine's. */
export interface View extends TermsContext {
  readonly folder?: string;
}

async function unpricedViewOf(ports: CapPorts, folder: string | undefined): Promise<Result<View>> {
  const { configFiles, credentials } = ports;
  const source = await (folder === undefined ? configFiles.machine() : configFiles.forDirectory(folder));
  if (source._tag === 'Left') return source;
  const [machine, grants] = [await machineConfigBeside(ports, source.right), await credentials.trust()];
  if (machine._tag === 'Left') return machine;
  if (grants._tag === 'Left') return grants;
  return right({ folder, source: source.right, machine: machine.right, grants: grants.right, catalog: undefined });
}

export async function viewOf(ports: CapPorts, folder: string | undefined): Promise<Result<View>> {
  const view = await unpricedViewOf(ports, folder);
  return view._tag === 'Left' ? view : right({ ...view.right, catalog: await ports.catalog.models() });
}

export const projectIn = ({ source }: View): string | undefined =>
  source.scope === 'project' ? source.path : undefined;

/** The rules that were kept for the project config at `path`, or for a folder that has none. */
export function keptRulebook({ configFiles }: CapPorts, state: CapState, view: View, path?: string): Rulebook {
  const asConfig = (place: Pick<LoadedConfig, 'path' | 'scope'>, rules: SpendRules): LoadedConfig =>
    configWith(view.source.config, place, rules);
  const machineRules = state.machine?.kept ?? rulesOf(view.machine, true);
  const machine = asConfig({ path: configFiles.machinePath, scope: 'machine' }, machineRules);
  const rules = path === undefined ? undefined : state.projects.get(path)?.kept;
  if (path === undefined || !rules) return { source: machine, machine, grants: view.grants };
  const grants = { ...view.grants, projects: rules.isTrusted ? [path] : [] };
  return { source: asConfig({ path, scope: 'project' }, rules), machine, grants };
}

/** `state` with the edits that `view` shows, or itself when there are none. `asker` is the worker that is looking. */
export function withEdits(ports: CapPorts, state: CapState, view: View, asker?: string): CapState {
  const { capRecords, configFiles } = ports;
  const { folder, source, machine } = view;
  const project = projectIn(view);

  const wasAtWork = (paths: readonly string[], isConcerned: (folders: readonly string[]) => boolean): boolean => {
    const changedAt = capRecords.changedAt(paths);
    return capRecords
      .workers()
      .some(({ id, at, folders }) => isConcerned(folders) && (id === asker || changedAt < at + AT_WORK_MS));
  };
  const under = (configs: readonly string[]) => (folders: readonly string[]) =>
    folders.some((each) => state.folders.get(each)?.kept.some((path) => configs.includes(path)));
  const edited = (watched: WatchedRules | undefined, now: SpendRules, path?: string): WatchedRules => {
    if (!watched) return { seen: now, kept: now };
    if (areSameRules(watched.seen, now)) return watched;
    const isMachine = path === undefined;
    if (!wasAtWork([path ?? configFiles.machinePath], isMachine ? () => true : under([path])))
      return afterPersonsEdit(watched, now);
    const views = isMachine && machine ? [view, { ...view, source: machine }] : [view];
    const isCheaper = views.some(
      (each) => cheaperModels(each, keptRulebook(ports, state, each, projectIn(each))).length > 0,
    );
    return afterAgentsEdit(watched, now, isCheaper);
  };

  const ofMachine = edited(state.machine, rulesOf(machine, true));
  let next = ofMachine === state.machine ? state : { ...state, machine: ofMachine };
  if (project !== undefined) {
    const watched = state.projects.get(project);
    const ofProject = edited(watched, rulesOf(source, isTrustedOnMoney(view)), project);
    if (ofProject !== watched) next = { ...next, projects: new Map(state.projects).set(project, ofProject) };
  }
  const before = folder === undefined ? undefined : state.folders.get(folder);
  if (folder === undefined || before?.seen === project) return next;
  const paths = [before?.seen, project].filter((path) => path !== undefined);
  const swapped = afterConfigSwap(before, project, wasAtWork(paths, under(before?.kept ?? [])));
  return { ...next, folders: new Map(state.folders).set(folder, swapped) };
}

/** Records the edits that `view` shows, and gives the state with them. */
export function look(ports: CapPorts, view: View, asker?: string): Result<CapState> {
  const state = ports.capRecords.read();
  if (state._tag === 'Left') return state;
  const next = withEdits(ports, state.right, view, asker);
  if (next !== state.right) ports.capRecords.save(next);
  return right(next);
}

export interface Held extends Rulebook {
  /** What awaits the user's word. */
  readonly changes: readonly string[];
}

const isSettled = (watched: WatchedRules | undefined): boolean => !watched || areSameRules(watched.seen, watched.kept);

/** The project configs, or undefined for none, whose kept rules differ from what applies in the folder now. */
function unsettledIn(state: CapState, view: View): (string | undefined)[] {
  const project = projectIn(view);
  const kept = view.folder === undefined ? [] : (state.folders.get(view.folder)?.kept ?? []);
  const isAsWritten = isSettled(state.machine) && (project === undefined || isSettled(state.projects.get(project)));
  return [...(isAsWritten ? [] : [project]), ...kept.filter((path) => path !== project)];
}

/** The earlier rules that still bind in a folder, because they were loosened while agents were at work. */
export function heldIn(ports: CapPorts, state: CapState, view: View): Held[] {
  return unsettledIn(state, view).flatMap((path) => {
    const rulebook = keptRulebook(ports, state, view, path);
    const changes = loosenings(view, rulebook);
    return changes.length > 0 ? [{ ...rulebook, changes, isUnconfirmed: true }] : [];
  });
}

export const changesIn = (held: readonly Held[]): string[] => [...new Set(held.flatMap(({ changes }) => changes))];

/** For reports, which record nothing. */
export async function heldNow(ports: CapPorts, folder: string): Promise<Held[]> {
  const state = ports.capRecords.read();
  if (state._tag === 'Left') return [];
  const found = await unpricedViewOf(ports, folder);
  if (found._tag === 'Left') return [];
  // The status line asks often, and the catalog is large.
  const isAsRecorded = withEdits(ports, state.right, found.right) === state.right;
  const isIdle = isAsRecorded || ports.capRecords.workers().length === 0;
  if (isIdle && unsettledIn(state.right, found.right).length === 0) return [];
  const view = { ...found.right, catalog: await ports.catalog.models() };
  return heldIn(ports, withEdits(ports, state.right, view), view);
}
