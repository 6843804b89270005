import { symlinkSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { isWorkingFile } from '../../../src/adapters/harnesses/tree-paths.js';
import { sandbox } from '../../support/use-sandbox.js';

test('a working file is inside the tree, and guarded neither by its name nor by where it leads', () => {
  const box = sandbox();
  box.write('project/env', '');
  const links = { '.envrc': 'env', hooks: '.git', up: '..', dangling: 'nowhere' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, box.path(`project/${name}`));
  const working = ['env', 'new/file', '..notes', box.path('project/file')];
  const others = ['.envrc', 'a/.MCP.json', 'hooks/config', 'up/file', 'dangling', '../file'];

  expect([...working, ...others].filter((path) => isWorkingFile(box.project, path))).toEqual(working);
});
