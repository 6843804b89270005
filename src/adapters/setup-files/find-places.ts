// Finds every folder that may hold sonata's files.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { SKILL_NAME } from '../../app/init/loop-skill.js';
import type { KnownPlaces, Place } from '../../ports/index.js';
import { checkoutsOf, localSettings, userFolder } from '../claude-code/locations.js';
import { jsonFilesIn, recordedPlaces, type PlaceRecord } from '../claude-code/places.js';
import { readSession } from '../claude-code/session-files.js';
import { projectIn, readReceipt, receiptPath, routedProject } from '../claude-code/settings-receipts.js';
import { destinationOf } from '../system/destination.js';
import type { Paths } from '../system/paths.js';
import { readIfPresent } from '../system/read-file.js';

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return []; // Whoever uses the path meets the same failure, and reports it.
  }
}

/**
 * The path that a disk which ignores case would take `names` below `folder` for. Every disk gets that answer, since a
 * repository with two spellings of one name loses a file when it is checked out on such a disk.
 */
const asSpelled = (folder: string, ...names: string[]): string =>
  names.reduce((above, name) => {
    const present = namesIn(above);
    const twin = present.includes(name) ? name : present.find((other) => other.toLowerCase() === name.toLowerCase());
    return join(above, twin ?? name);
  }, folder);

export function placeAt({ scope, folder }: PlaceRecord): Place {
  const claude = scope === 'project' ? join(folder, '.claude') : folder;
  return {
    folder,
    settings: scope === 'project' ? localSettings(folder) : join(folder, 'settings.json'),
    agents: join(claude, 'agents'),
    skill: asSpelled(join(claude, 'skills'), SKILL_NAME, 'SKILL.md'),
    guidance: asSpelled(folder, 'CLAUDE.md'),
    ...(scope === 'project' && { config: join(folder, 'sonata.toml'), runs: join(folder, '.sonata') }),
  };
}

function settingsOf(project: string): string {
  try {
    return readIfPresent(localSettings(project)) ?? '';
  } catch {
    return ''; // Undoing the project says why they cannot be read.
  }
}

/** `here` is the project that the command is run in. */
export function findPlaces({ home, state }: Paths, here: string): KnownPlaces {
  const recorded = recordedPlaces(state);
  const foldersOf = (wanted: PlaceRecord['scope']): string[] =>
    recorded.filter(({ scope }) => scope === wanted).map(({ folder }) => folder);
  const receipts = jsonFilesIn(join(state, 'settings'));
  const receiptOf = (settings: string): string => receiptPath(state, destinationOf(settings));

  // A session may have run in a project that has moved, or that no record names.
  const visited = jsonFilesIn(join(state, 'sessions')).flatMap((file) => readSession(file)?.directory ?? []);
  const met = [...new Set(visited)]
    .filter(existsSync)
    .flatMap((folder) => [folder, ...checkoutsOf(folder)])
    .filter((folder) => routedProject(settingsOf(folder)) ?? receipts.includes(receiptOf(localSettings(folder))));

  const named = receipts.flatMap((file) => projectIn(readReceipt(file)) ?? []);
  const projects = [...new Set([here, ...foldersOf('project'), ...named, ...met])].sort();
  const formerHomes = projects.map((folder) => routedProject(settingsOf(folder)));
  const places = [
    ...[...new Set([userFolder(home), ...foldersOf('machine')])].map((folder) => placeAt({ scope: 'machine', folder })),
    ...projects.map((folder) => placeAt({ scope: 'project', folder })),
  ];
  const placed = places.map(({ settings }) => receiptOf(settings));
  return {
    places: places.filter(({ folder }) => existsSync(folder)),
    missing: projects.filter((folder) => !existsSync(folder) && !formerHomes.includes(folder)),
    unplaced: receipts.filter((file) => !placed.includes(file)).length,
  };
}
