import { right } from 'fp-ts/lib/Either.js';
import type { CustomHarness, Harness, HarnessFinding } from '../../../ports/index.js';
import { findProgram } from '../../system/find-program.js';
import { problemIn } from './command-line.js';

/** Stands for the model of a harness that can neither be told one nor say which it runs. */
export const UNKNOWN_MODEL = 'its own default model';

const missing = ({ command }: CustomHarness): string => `${command[0] ?? ''} is not installed, or not on the PATH`;
const howToFind = (name: string): string => `Install it, or give its absolute path in [harnesses.${name}] command.`;

export const notFound = (name: string, declared: CustomHarness): string => `${missing(declared)}. ${howToFind(name)}`;

function checkCommand(name: string, declared: CustomHarness): HarnessFinding {
  const problem = problemIn(declared.command);
  if (problem) return { name: 'command', status: 'fail', detail: problem };
  const path = findProgram(declared.command[0] ?? '', process.env);
  return path
    ? { name: 'command', status: 'ok', detail: path }
    : { name: 'command', status: 'fail', detail: missing(declared), fix: howToFind(name) };
}

/** What every declared harness has in common. Its program is started for a run only, as its options are unknown. */
export const declaredHarness = (name: string, declared: CustomHarness): Omit<Harness, 'run'> => ({
  usage: 'unobserved',
  // Even by ACP, it is the agent that chooses when to ask.
  refusalOf: (access) =>
    access === 'full'
      ? undefined
      : `sonata cannot hold back the edits and commands of ${name}, a declared harness. It runs only a writing role, in bypassPermissions mode.`,
  isInstalled: () => Promise.resolve(findProgram(declared.command[0] ?? '', process.env) !== undefined),
  check: () => Promise.resolve([checkCommand(name, declared)]),
  discover: () => Promise.resolve(right([])),
});
