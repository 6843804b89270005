import { test } from '@jest/globals';

/** A `test` that needs something which only Linux has. Elsewhere not-run-reporter.mjs names it at the end of the run. */
export const linuxOnly = (reason) => (name, body, timeout) =>
  process.platform === 'linux' ? test(name, body, timeout) : test.todo(`${name} (${reason})`);
