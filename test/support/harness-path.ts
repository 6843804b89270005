import { join } from 'node:path';
import { ROOT } from './sandbox.js';

const HARNESSES = join(ROOT, 'fixtures', 'harnesses', 'node_modules');

/** Puts the pinned harnesses on a sandbox's PATH, with a Node that is new enough for pi. */
export function withHarnesses(box) {
  box.env.PATH = [join(HARNESSES, '.bin'), join(HARNESSES, '.node', 'bin'), box.env.PATH].join(':');
  return box;
}
