// Asking a harness about itself, outside any run.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { right } from 'fp-ts/lib/Either.js';
import { inheritedFrom } from '../../app/dispatch/environment.js';
import { HARNESSES, type BuiltInHarness } from '../../domain/known/harnesses.js';
import type { HarnessFinding, Result } from '../../ports/index.js';
import { fail, messageOf } from '../../ports/problem.js';
import { isOlder } from '../system/version.js';
import { Program, query, type Answer, type Launch } from './program.js';

const ANSWER_MS = 30_000;

/** The release of a harness that the contract suite runs. */
export interface Release {
  readonly command: string;
  readonly npmPackage: string;
  readonly version: string;
}

export function releaseOf(command: BuiltInHarness): Release {
  const { npmPackage, testedVersion } = HARNESSES[command];
  return { command, npmPackage, version: testedVersion };
}

/** With its prerelease, but not a suffix that names a platform or a commit. */
export const versionIn = (text: string): string | undefined =>
  /\d+\.\d+\.\d+(-(alpha|beta|rc|pre|dev|next|nightly)[a-z\d]*(\.[a-z\d]+)*)?/.exec(text)?.[0];

export const askVersion = (command: string): Promise<Answer> =>
  query({ command, args: ['--version'], cwd: '/', env: process.env });

export const isOnPath = async ({ command }: Release): Promise<boolean> => (await askVersion(command)).isInstalled;

export function versionFinding({ command, npmPackage, version: tested }: Release, answer: Answer): HarnessFinding {
  const name = 'version';
  const fix = `npm install -g ${npmPackage}@${tested}`;
  if (!answer.isInstalled) return { name, status: 'fail', detail: `${command} is not on the PATH`, fix };
  const version = answer.succeeded ? versionIn(answer.stdout + answer.stderr) : undefined;
  if (!version) return { name, status: 'fail', detail: `\`${command} --version\` gave no version`, fix };
  if (isOlder(version, tested))
    return { name, status: 'fail', detail: `${version} is older than ${tested}, which sonata is tested with`, fix };
  return version === tested
    ? { name, status: 'ok', detail: version }
    : { name, status: 'note', detail: `${version} is newer than ${tested}, which sonata is tested with` };
}

/** Starts a harness in an empty folder, where no repository has a say, for as long as `ask` takes. */
export async function inspect<A>(
  launchIn: (folder: string) => Launch,
  ask: (program: Program) => Promise<A>,
): Promise<Result<A>> {
  const folder = await mkdtemp(join(tmpdir(), 'sonata-'));
  const launch = launchIn(folder);
  const program = new Program({ ...launch, env: inheritedFrom(launch.env) });
  const silence = sleep(ANSWER_MS, `${launch.command} did not answer in ${ANSWER_MS / 1000} s`, { ref: false });
  const failure = Promise.race([program.exited, silence]).then((message) => fail('unavailable', message));
  try {
    return await Promise.race([ask(program).then((answer): Result<A> => right(answer)), failure]);
  } catch (error) {
    return fail('unavailable', messageOf(error));
  } finally {
    await program.stop();
    await rm(folder, { recursive: true, force: true });
  }
}
