// Where sonata has written Claude Code's files, so that `sonata uninstall` can find them all.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join, relative } from 'node:path';
import * as t from 'io-ts';
import { parseJson } from '../system/outside-data.js';
import type { Paths } from '../system/paths.js';
import { readIfPresent } from '../system/read-file.js';
import { writePrivateFile } from '../system/write-file.js';
import { userFolder } from './locations.js';

/** A project's top folder, or for the machine Claude Code's own, which `CLAUDE_CONFIG_DIR` may move. */
const PlaceRecord = t.type({ scope: t.keyof({ project: null, machine: null }), folder: t.string });
export type PlaceRecord = t.TypeOf<typeof PlaceRecord>;

const IN_USER_FOLDER = /^(settings\.json|CLAUDE\.md|agents\/.*|skills\/.*)$/is;
const IN_PROJECT = /^(.*?)\/(CLAUDE\.md|\.claude\/(settings\.local\.json|agents\/[^/]+|skills\/[^/]+\/[^/]+))$/is;

const recordsIn = (state: string): string => join(state, 'places');

/** A file for each, so that no two commands need a lock. */
const recordPath = (state: string, { scope, folder }: PlaceRecord): string =>
  join(recordsIn(state), `${createHash('sha256').update(`${scope} ${folder}`).digest('hex').slice(0, 32)}.json`);

function placeOf(file: string, home: string): PlaceRecord | undefined {
  if (IN_USER_FOLDER.test(relative(userFolder(home), file))) return { scope: 'machine', folder: userFolder(home) };
  const folder = IN_PROJECT.exec(file)?.[1];
  return folder === undefined ? undefined : { scope: 'project', folder: folder || '/' };
}

/** Never fails: a state folder that cannot be written is no reason to leave a project's files out of date. */
export async function recordPlaceOf({ home, state }: Paths, file: string): Promise<void> {
  const place = placeOf(file, home);
  if (!place || existsSync(recordPath(state, place))) return;
  await writePrivateFile(recordPath(state, place), JSON.stringify(place)).catch(() => undefined);
}

export const forgetProject = (state: string, folder: string): Promise<void> =>
  rm(recordPath(state, { scope: 'project', folder }), { force: true });

export const jsonFilesIn = (folder: string): string[] =>
  (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.endsWith('.json'))
    .map((name) => join(folder, name));

export const recordedPlaces = (state: string): PlaceRecord[] =>
  jsonFilesIn(recordsIn(state))
    .map((file) => parseJson(readIfPresent(file) ?? ''))
    .filter(PlaceRecord.is);
