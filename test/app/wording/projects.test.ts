import { expect, test } from '@jest/globals';
import { projectNames } from '../../../src/app/wording/projects.js';

test('a project is named by as few folders as tell it from the others', () => {
  const paths = ['/a/x/shop', '/b/x/shop', '/b/y/shop', '/shop', '/b/blog', '/b/blog', '/'];
  expect(paths.map(projectNames(paths))).toEqual(['a/x/shop', 'b/x/shop', 'y/shop', '/shop', 'blog', 'blog', '/']);
});
