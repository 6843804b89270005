import { isLeft, map, right } from 'fp-ts/lib/Either.js';
import { isRouted } from '../domain/client/client-env.js';
import { withoutGuidance } from '../domain/setup/guidance.js';
import { isOwnedSkill } from '../domain/setup/loop-skill.js';
import type { Needs, Result, Scope, SettingsFeature, SetupPaths } from '../ports/index.js';
import { carryOut, described, type Change, type Host, type PendingChange } from './init/changes.js';
import { guidanceChange, type Findings } from './init/guidance-change.js';

type Ports = Needs<'agentFiles' | 'clientSettings' | 'prompts' | 'setupFiles'>;

export interface ResetRequest {
  readonly directory: string;
  readonly scope: Scope;
  readonly yes: boolean;
}

export interface ResetSummary {
  readonly changes: readonly Change[];
  readonly kept: readonly { readonly path: string; readonly what: string }[];
  readonly notes: readonly string[];
}

type Search = (ports: Ports, paths: SetupPaths, scope: Scope) => Promise<Result<Partial<Findings>>>;

const FEATURE_NAMES: Readonly<Record<SettingsFeature, string>> = {
  routing: 'routing and hooks',
  'allow-list': 'allow-list',
  'status-line': 'status line',
};

function deletion({ setupFiles }: Ports, path: string): PendingChange {
  async function make(): Promise<Result<void>> {
    const removed = await setupFiles.remove(path);
    await setupFiles.removeEmptyFolders(path);
    return removed;
  }
  return { action: 'delete', path, make };
}

/** In the home folder, a project's agents and skills would be the machine's. */
const isMachinesFolder = ({ isHome }: SetupPaths, scope: Scope): boolean => scope === 'project' && isHome;

const settings: Search = async ({ clientSettings, setupFiles }, { projectRoot }, scope) => {
  const path = clientSettings.file(scope === 'project' ? projectRoot : undefined);
  const contents = await setupFiles.settings(path);
  if (isLeft(contents)) return contents;
  const changes = contents.right.features.toReversed().map((feature): PendingChange => ({
    action: contents.right.isAllOurs ? 'delete' : 'update',
    path,
    what: FEATURE_NAMES[feature],
    make: () => clientSettings.put(path, feature, []),
  }));
  return right({ changes });
};

const guidance: Search = async (ports, paths, scope) =>
  right(
    await guidanceChange(ports, paths[scope].guidance, (text) =>
      text === undefined ? right(undefined) : withoutGuidance(text),
    ),
  );

const skill: Search = async (ports, paths, scope) => {
  if (isMachinesFolder(paths, scope)) return right({});
  const path = paths[scope].skill;
  const text = await ports.setupFiles.read(path);
  return isLeft(text) ? text : right({ changes: isOwnedSkill(text.right ?? '') ? [deletion(ports, path)] : [] });
};

const agentsAndConfig: Search = async (ports, paths, scope) => {
  const { config, hasConfig } = paths[scope];
  if (scope === 'project' && paths.borrowsConfig)
    return right({ notes: [`${config} and its agents belong to the main checkout. Run \`sonata reset\` there.`] });
  const folder = ports.agentFiles.folder({ path: config, scope });
  const agents = isMachinesFolder(paths, scope) ? right([]) : await ports.agentFiles.list(folder);
  if (isLeft(agents)) return agents;
  const owned = agents.right.filter(({ isOwned }) => isOwned).map(({ path }) => path);
  return right({ changes: [...owned, ...(hasConfig ? [config] : [])].map((path) => deletion(ports, path)) });
};

const otherScope: Search = async ({ clientSettings }, { machine, projectRoot }, scope) => {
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
const SEARCHES: readonly Search[] = [settings, guidance, skill, agentsAndConfig, otherScope];

const keptIn = (paths: SetupPaths): ResetSummary['kept'] => [
  { path: paths.keys, what: 'gateway keys' },
  { path: paths.logins, what: 'logins' },
  { path: paths.trust, what: 'trusted hosts' },
  { path: paths.ledger, what: 'usage ledger' },
  { path: paths.caches, what: 'ranking and pricing caches' },
  { path: paths.runs, what: 'run store' },
];

/** Removes what init wrote at one scope. It reads no config, since it is the way out of a broken one. */
export async function reset(
  ports: Ports,
  { directory, scope, yes }: ResetRequest,
  host: Host<ResetSummary>,
): Promise<Result<ResetSummary>> {
  const paths = await ports.setupFiles.paths(directory);
  if (isLeft(paths)) return paths;
  const changes: PendingChange[] = [];
  const notes: string[] = [];
  for (const search of SEARCHES) {
    const found = await search(ports, paths.right, scope);
    if (isLeft(found)) return found;
    changes.push(...(found.right.changes ?? []));
    notes.push(...(found.right.notes ?? []));
  }
  const summary = { changes: described(changes), kept: keptIn(paths.right), notes };
  const consent = { command: 'reset', isGiven: yes, question: 'Remove all this?', initial: false } as const;
  return map(() => summary)(await carryOut(ports, host, { summary, changes }, consent));
}
