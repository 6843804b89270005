import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { AgentFiles } from '../../ports/index.js';
import type { Installation } from '../system/installation.js';
import type { Paths } from '../system/paths.js';
import { writeSharedFile } from '../system/write-file.js';
import { bodyOf, frontmatterField, readAgentFolder, readMarkdown } from './agent-folder.js';
import { tryFile } from './file-problems.js';
import { userFolder } from './locations.js';
import { recordPlaceOf } from './places.js';

export const createAgentFiles = (paths: Paths, { root }: Installation): AgentFiles => ({
  role(role) {
    const text = readMarkdown(join(root, 'roles', `${role}.md`));
    return Promise.resolve({ description: frontmatterField(text, 'description') ?? '', prompt: bodyOf(text) });
  },
  folder: ({ path, scope }) =>
    join(scope === 'project' ? join(dirname(path), '.claude') : userFolder(paths.home), 'agents'),
  pathOf: (folder, name) => join(folder, `${name}.md`),
  list: (folder) => tryFile(folder, () => readAgentFolder(folder)),
  write: (path, text) => tryFile(path, () => recordPlaceOf(paths, path).then(() => writeSharedFile(path, text))),
  remove: (path) => tryFile(path, () => rm(path, { force: true })),
});
