// How long a candidate may be silent before its model's first answer, by what its earlier runs showed.
import { pinnedLevel } from '../../domain/config/effort.js';
import type { Surroundings } from '../../domain/config/surroundings.js';
import type { Candidate, Needs } from '../../ports/index.js';
import { runnerOf } from './cool-downs.js';
import type { Runner } from './runner.js';

type Ports = Needs<'runs'>;

const RUNS_KEPT = 20;
const RUNNERS_KEPT = 200;
const LEAST_SECONDS = 45;
const TIMES_ITS_RECORD = 3;
/** Under the default stall timeout, so that `dispatch` is still waiting when the next candidate starts. */
const UNKNOWN_SECONDS = 90;
const LONGEST_THOUGHT_SECONDS = 600;
const DEEP_LEVELS: ReadonlySet<string | undefined> = new Set(['high', 'xhigh', 'max']);

export async function patienceSeconds(
  { runs }: Ports,
  around: Surroundings,
  { candidate, harness }: Runner,
): Promise<number> {
  const isOwn = ({ runner }: { readonly runner: string }): boolean => runner === runnerOf(around, candidate);
  const [paces, coolDowns] = await Promise.all([runs.paces().catch(() => []), runs.coolDowns().catch(() => [])]);
  const pace = paces.find(isOwn);
  if (pace) return Math.max(LEAST_SECONDS, TIMES_ITS_RECORD * Math.max(...pace.silentSeconds));
  if (harness.mayWorkUnseen) return Infinity;
  if (DEEP_LEVELS.has(pinnedLevel(candidate))) return LONGEST_THOUGHT_SECONDS;
  // A model that always thinks for longer would otherwise never get a record.
  return Math.min(LONGEST_THOUGHT_SECONDS, UNKNOWN_SECONDS * (1 + (coolDowns.find(isOwn)?.count ?? 0)));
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
