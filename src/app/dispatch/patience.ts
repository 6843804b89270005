// How long a candidate may be silent before its model's first answer, by what its earlier runs showed.
import type { Surroundings } from '../../domain/config/surroundings.js';
import type { Candidate, Needs } from '../../ports/index.js';
import { runnerOf } from './cool-downs.js';
import type { Runner } from './runner.js';

type Ports = Needs<'runs'>;

const RUNS_KEPT = 20;
const RUNNERS_KEPT = 200;
const LEAST_SECONDS = 45;
const TIMES_ITS_RECORD = 3;
const LONGEST_THOUGHT_SECONDS = 600;

export async function patienceSeconds(
  { runs }: Ports,
  around: Surroundings,
  { candidate, harness }: Runner,
): Promise<number> {
  const pace = (await runs.paces().catch(() => [])).find(({ runner }) => runner === runnerOf(around, candidate));
  if (pace) return Math.max(LEAST_SECONDS, TIMES_ITS_RECORD * Math.max(...pace.silentSeconds));
  return harness.mayWorkUnseen ? Infinity : LONGEST_THOUGHT_SECONDS;
}

/** Adds a run's longest silence before the first answer to its candidate's record. */
export function noteSilence(
  { runs }: Ports,
  around: Surroundings,
  candidate: Candidate,
  seconds: number,
): Promise<void> {
  const runner = runnerOf(around, candidate);
  return runs.changePaces((all) => {
    const last = all.find((pace) => pace.runner === runner);
    const silentSeconds = [...(last?.silentSeconds ?? []), seconds].slice(-RUNS_KEPT);
    return [...all.filter((pace) => pace !== last), { runner, silentSeconds }].slice(-RUNNERS_KEPT);
  });
}
