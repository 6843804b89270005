import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { ConfigCopy, WorkTrees } from '../../ports/index.js';
import { hideSecrets } from '../config/hide-secrets.js';
import { readSmallFile } from '../config/small-file.js';
import { configsAround } from '../shell/config-writes.js';
import { CONFIG_NAME, type Paths } from '../system/paths.js';
import { runFile } from './folders.js';
import { unlessUnreadable } from './snapshot.js';

interface State {
  /** Where the file leads, if it is a link. */
  readonly link?: string;
  readonly base64?: string;
}

const stateOf = ({ state }: ConfigCopy): State => JSON.parse(state || '{}') as State;
const bytesOf = (copy: ConfigCopy): Buffer => Buffer.from(stateOf(copy).base64 ?? '', 'base64');

function copyOf(path: string): ConfigCopy {
  const bytes = unlessUnreadable(() => readSmallFile(path));
  const state: State = { link: unlessUnreadable(() => readlinkSync(path)), base64: bytes?.toString('base64') };
  return {
    path,
    // Copies are taken several times a second, and seldom shown.
    get text() {
      return hideSecrets(bytes?.toString() ?? '');
    },
    state: (bytes ?? state.link) ? JSON.stringify(state) : '',
  };
}

function restore(present: ConfigCopy, wanted: ConfigCopy): void {
  const [{ path }, { link, base64 }] = [wanted, stateOf(wanted)];
  mkdirSync(dirname(path), { recursive: true });
  // A write through a link that the model has made would land on some other file.
  if (link !== stateOf(present).link || base64 === undefined) {
    rmSync(path, { force: true });
    if (link !== undefined) symlinkSync(link, path);
  }
  if (base64 !== undefined) writeFileAtomic.sync(path, bytesOf(wanted));
}

const MOST_FOLDERS = 20_000;

/** Leaves out hidden folders, packages and other checkouts. */
function foldersWithConfig(directory: string): string[] | undefined {
  const folders = [directory];
  const found: string[] = [];
  for (const folder of folders) {
    const entries = unlessUnreadable(() => readdirSync(folder, { withFileTypes: true })) ?? [];
    if (folder !== directory && entries.some(({ name }) => name === '.git')) continue;
    if (entries.some(({ name }) => name.toLowerCase() === CONFIG_NAME)) found.push(folder);
    for (const entry of entries)
      if (entry.isDirectory() && !/^(\.|node_modules$)/.test(entry.name)) folders.push(join(folder, entry.name));
    if (folders.length > MOST_FOLDERS) return undefined;
  }
  return found;
}

export const configCopies = ({
  home,
  state,
}: Paths): Pick<WorkTrees, 'configs' | 'configFolders' | 'replaceConfig' | 'keepConfig'> => ({
  configs: (directories) =>
    Promise.resolve([...new Set(directories.flatMap((directory) => configsAround(directory, home)))].map(copyOf)),
  configFolders: (directory) => Promise.resolve(foldersWithConfig(directory)),
  replaceConfig(present, wanted) {
    const isUnchanged = copyOf(present.path).state === present.state;
    if (isUnchanged) restore(present, wanted);
    return Promise.resolve(isUnchanged);
  },
  async keepConfig(id, copy) {
    const path = runFile(state, id, `config-${createHash('sha256').update(copy.state).digest('hex').slice(0, 8)}.toml`);
    await writeFileAtomic(path, bytesOf(copy), { mode: 0o600 });
    return path;
  },
});
