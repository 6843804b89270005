import { expect, test } from '@jest/globals';
import { versionFinding } from '../../../src/adapters/harnesses/inspection.js';

test.each([
  ['tool 1.10.0', 'ok'],
  ['tool 1.9.12', 'fail'],
  ['1.100.0 (Tool)', 'note'],
  ['no version here', 'fail'],
])('against 1.10.0, the answer "%s" is rated %s', (stdout, status) => {
  const release = { command: 'tool', npmPackage: 'tool', version: '1.10.0' };
  expect(versionFinding(release, { isInstalled: true, succeeded: true, stdout, stderr: '' }).status).toBe(status);
});

test.each([
  ['tool 2.0.0-alpha.3', '2.0.0', 'fail'],
  ['tool 2.0.0-rc.10', '2.0.0-rc.9', 'note'],
  ['tool 2.0.0-linux_x64', '2.0.0', 'ok'],
])('%j against the tested %s is rated %s', (stdout, version, status) => {
  const answer = { isInstalled: true, succeeded: true, stdout, stderr: '' };
  expect(versionFinding({ command: 'tool', npmPackage: 'tool', version }, answer).status).toBe(status);
});
