// What it takes to remove sonata's files from one project, or from the machine. It reads no config.
import { isLeft, right } from 'fp-ts/lib/Either.js';
import type { Needs, Place, Result, SettingsFeature, SetupPaths } from '../../ports/index.js';
import type { PendingChange } from '../init/changes.js';
import { guidanceChange, withoutGuidance, type Findings } from '../init/guidance.js';
import { isOwnedSkill } from '../init/loop-skill.js';

export type UndoPorts = Needs<'agentFiles' | 'clientSettings' | 'prompts' | 'setupFiles'>;

export type Search = (ports: UndoPorts, place: Place) => Promise<Result<Partial<Findings>>>;

export interface Kept {
  readonly path: string;
  readonly what: string;
}

const FEATURE_NAMES: Readonly<Record<SettingsFeature, string>> = {
  routing: 'routing and hooks',
  'allow-list': 'allow-list',
  'status-line': 'status line',
};

export function deletion({ setupFiles }: UndoPorts, path: string): PendingChange {
  async function make(): Promise<Result<void>> {
    const removed = await setupFiles.remove(path);
    await setupFiles.removeEmptyFolders(path);
    return removed;
  }
  return { action: 'delete', path, make };
}

export const undoSettings: Search = async ({ clientSettings, setupFiles }, { settings: path }) => {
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

export const undoGuidance: Search = async (ports, { guidance }) =>
  right(
    await guidanceChange(ports, guidance, (text) => (text === undefined ? right(undefined) : withoutGuidance(text))),
  );

export const undoSkill: Search = async (ports, { skill }) => {
  const text = await ports.setupFiles.read(skill);
  return isLeft(text) ? text : right({ changes: isOwnedSkill(text.right ?? '') ? [deletion(ports, skill)] : [] });
};

export const undoAgents: Search = async (ports, place) => {
  const agents = await ports.agentFiles.list(place.agents);
  if (isLeft(agents)) return agents;
  return right({ changes: agents.right.filter(({ isOwned }) => isOwned).map(({ path }) => deletion(ports, path)) });
};

export const keptState = async ({ setupFiles }: UndoPorts, paths: SetupPaths): Promise<Kept[]> => [
  { path: paths.keys, what: 'gateway keys' },
  { path: paths.logins, what: 'logins' },
  { path: paths.trust, what: 'trusted hosts' },
  ...((await setupFiles.exists(paths.team))
    ? [{ path: paths.team, what: "team's URL, until `sonata team leave`" }]
    : []),
  { path: paths.ledger, what: 'usage ledger' },
  { path: paths.caches, what: 'ranking and pricing caches' },
  { path: paths.copies, what: 'work of unfinished trials' },
];
