import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { right } from 'fp-ts/lib/Either.js';
import { KNOWN_ROLES } from '../../domain/known/roles.js';
import type { AgentFiles } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { findLines } from '../config/config-files.js';
import type { Installation } from '../system/installation.js';
import type { Paths } from '../system/paths.js';
import { writeSharedFile } from '../system/write-file.js';
import { bodyOf, frontmatterField, readAgentFolder, readMarkdown } from './agent-folder.js';
import { tryFile } from './file-problems.js';
import { userFolder } from './locations.js';
import { recordPlaceOf } from './places.js';
import { readRolePrompt } from './role-prompt.js';

export const createAgentFiles = (paths: Paths, { root }: Installation): AgentFiles => ({
  async role(role, source) {
    const builtIn = KNOWN_ROLES.has(role) ? readMarkdown(join(root, 'roles', `${role}.md`)) : '';
    const written = source.config.roles?.get(role);
    const description = written?.description ?? frontmatterField(builtIn, 'description') ?? '';
    const prompt = written?.prompt ? readRolePrompt(written.prompt, source, paths.home) : right(bodyOf(builtIn));
    if (prompt._tag === 'Right' && prompt.right) return right({ description, prompt: prompt.right });
    const line = (await findLines(source.path))(['roles', role, 'prompt']);
    const reason = prompt._tag === 'Left' ? prompt.left : 'is missing. Declare the role again.';
    return fail('bad-config', `${source.path}${line ? `:${line}` : ''}: roles.${role}.prompt: ${reason}`);
  },
  folder: ({ path, scope }) =>
    join(scope === 'project' ? join(dirname(path), '.claude') : userFolder(paths.home), 'agents'),
  pathOf: (folder, name) => join(folder, `${name}.md`),
  list: (folder) => tryFile(folder, () => readAgentFolder(folder)),
  write: (path, text) => tryFile(path, () => recordPlaceOf(paths, path).then(() => writeSharedFile(path, text))),
  remove: (path) => tryFile(path, () => rm(path, { force: true })),
});
