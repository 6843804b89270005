import { isLeft, right } from 'fp-ts/lib/Either.js';
import type { KnownPlaces, Needs, Place, Result, SetupPaths } from '../../ports/index.js';
import { askConsent, described, type Change, type Host, type PendingChange } from '../init/changes.js';
import { stopRouter } from '../router/control-router.js';
import { keptState, undoAgents, undoGuidance, undoSettings, undoSkill, type Kept, type UndoPorts } from './undo.js';

type Ports = UndoPorts & Needs<'routerProcess'>;

export interface UninstallSummary {
  readonly changes: readonly Change[];
  readonly stopsRouter: boolean;
  readonly kept: readonly Kept[];
  readonly notes: readonly string[];
  /** Why something of sonata's is still there. */
  readonly failures: readonly string[];
}

interface Plan {
  readonly changes: PendingChange[];
  readonly notes: string[];
  readonly failures: string[];
}

/** One place that cannot be read or written holds up no other. */
async function planRemovals(ports: Ports, places: readonly Place[]): Promise<Plan> {
  const plan: Plan = { changes: [], notes: [], failures: [] };
  const isNew = ({ path, what }: Change): boolean =>
    !plan.changes.some((old) => old.path === path && old.what === what);
  for (const place of places)
    for (const search of [undoSettings, undoGuidance, undoSkill, undoAgents]) {
      const found = await search(ports, place);
      if (isLeft(found)) plan.failures.push(found.left.message);
      else {
        // A project in the home folder shares the machine's files.
        plan.changes.push(...(found.right.changes ?? []).filter(isNew));
        plan.notes.push(...(found.right.notes ?? []));
      }
    }
  return plan;
}

/** These go last, and only where the token has gone: the worktrees of a repository share one exclude file. */
async function planExclusions({ setupFiles }: Ports, places: readonly Place[], plan: Plan): Promise<void> {
  const found = await Promise.all(
    places.map(async ({ settings }) => ({ settings, ...(await setupFiles.exclusion(settings)) })),
  );
  for (const { settings, file, isSonatas } of found) {
    if (file === undefined) continue;
    async function make(): Promise<Result<unknown>> {
      for (const other of found.filter((each) => each.file === file)) {
        const contents = await setupFiles.settings(other.settings);
        if (isLeft(contents) || contents.right.features.includes('routing')) return right(undefined);
      }
      return setupFiles.removeExclusion(settings);
    }
    if (isSonatas) plan.changes.push({ action: 'update', path: file, what: "sonata's rule", make });
    else if (plan.changes.some(({ path }) => path === settings))
      plan.notes.push(`The rule for the settings in ${file} may be your own, so it stays.`);
  }
}

const outOfReach = ({ missing, unplaced }: KnownPlaces): string[] => [
  ...missing.map((folder) => `${folder} is gone. If it has moved, run this command again in its new place.`),
  ...(unplaced > 0
    ? [
        `No record says where ${unplaced} more of the settings files that sonata changed are. Run this command in any project that is not listed.`,
      ]
    : []),
];

async function keptFiles(ports: Ports, paths: SetupPaths, places: readonly Place[]): Promise<Kept[]> {
  const configs = [...places.flatMap(({ config }) => config ?? []), paths.machine.config];
  const kept = [
    ...configs.map((path) => ({ path, what: 'config' })),
    ...places.flatMap(({ runs }) => (runs === undefined ? [] : { path: runs, what: 'run store' })),
    ...(await keptState(ports, paths)),
    { path: paths.uninstaller, what: 'this command, for when sonata is gone' },
  ];
  const isThere = await Promise.all(kept.map(({ path }) => ports.setupFiles.exists(path)));
  return kept.filter((_, index) => isThere[index]);
}

/** Takes sonata out of Claude Code everywhere. Configs are the user's, so they stay. */
export async function uninstall(
  ports: Ports,
  { directory, yes }: { readonly directory: string; readonly yes: boolean },
  host: Host<UninstallSummary>,
): Promise<Result<UninstallSummary>> {
  const paths = await ports.setupFiles.paths(directory);
  if (isLeft(paths)) return paths;
  const known = await ports.setupFiles.places(paths.right.projectRoot);
  if (isLeft(known)) return known;
  const { places } = known.right;
  const plan = await planRemovals(ports, places);
  await planExclusions(ports, places, plan);
  const summary = {
    changes: described(plan.changes),
    stopsRouter: (await ports.routerProcess.find()) !== undefined,
    kept: await keptFiles(ports, paths.right, places),
    notes: [...plan.notes, ...outOfReach(known.right)],
    failures: plan.failures,
  };
  host.show(summary);
  if (plan.changes.length === 0 && !summary.stopsRouter) return right(summary);
  const agreed = await askConsent(ports, { isGiven: yes, question: 'Remove all this?', initial: false });
  if (isLeft(agreed)) return agreed;

  return host.uninterrupted(async () => {
    const failures = new Set(plan.failures);
    for (const make of [...plan.changes.map((change) => change.make), () => stopRouter(ports)]) {
      const made = await make?.();
      if (made?._tag === 'Left') failures.add(made.left.message);
    }
    return right({ ...summary, failures: [...failures] });
  });
}
