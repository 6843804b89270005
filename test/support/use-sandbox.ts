import { afterEach } from '@jest/globals';
import { Sandbox } from './sandbox.js';

const open = [];
afterEach(() => Promise.all(open.splice(0).map((box) => box.dispose())));

/** A sandbox that is disposed of when the test ends, however it ends. */
export function sandbox() {
  const box = new Sandbox();
  open.push(box);
  return box;
}
