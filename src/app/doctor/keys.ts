import { isLeft, isRight, right } from 'fp-ts/lib/Either.js';
import { shellWord } from '../../domain/config/shell-word.js';
import { surroundingsOf } from '../../domain/config/surroundings.js';
import type { Result, StateFile } from '../../ports/index.js';
import type { Check } from './check.js';
import { failure, failureFrom, run, type Finding } from './finding.js';
import { keyFindings } from './key-findings.js';

export const checkKeys: Check = async (ports, { source }) => {
  const around = source && (await surroundingsOf(ports, source));
  return around && isRight(around) ? keyFindings(around.right) : [];
};

function faultsOf(name: string, { path, isShared }: StateFile, read: Result<unknown>, remake: string): Finding[] {
  const file = shellWord(path);
  const fix = `Restore it, or run \`mv ${file} ${shellWord(`${path}.old`)}\` and then \`${remake}\`.`;
  return [
    isLeft(read) && { ...failureFrom(name, read.left.message, fix), fix },
    isShared && failure(name, `${path} is open to other users`, run(`chmod 600 ${file}`)),
  ].filter((finding) => finding !== false);
}

export const checkSecretFiles: Check = async ({ credentials, probes }) => {
  const files = [
    ['keys', () => credentials.keys(), 'sonata auth add <gateway>'],
    // What it holds is checked with each gateway.
    ['logins', () => Promise.resolve(right(undefined)), 'sonata auth login <gateway>'],
    ['trust', () => credentials.trust(), 'sonata auth trust <gateway> <host>'],
    ['token', () => credentials.routerToken(), 'sonata sync'],
  ] as const;
  const findings: Finding[] = [];
  for (const [name, read, remake] of files) {
    const file = await probes.stateFile(name);
    // Asking for a token that is not there would make one.
    if (file.exists) findings.push(...faultsOf(`${name} file`, file, await read(), remake));
  }
  return findings;
};
