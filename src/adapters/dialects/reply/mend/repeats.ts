/** A model may mean the same call two or three times. More is a loop. */
const MOST_MEANT = 3;

/**
 * The calls that only repeat earlier ones, in a loop. A new call starts the count again, since the same test may well
 * be run after each of many edits.
 */
export function loopedCalls<Call extends { readonly name: string; readonly input: object }>(
  calls: readonly Call[],
): Set<Call> {
  const looped = new Set<Call>();
  if (calls.length <= MOST_MEANT) return looped;
  const seen = new Set<string>();
  const repeats = new Map<string, Call[]>();
  let newest = '';
  const endRun = (): void => {
    // Unless the newest call is in the loop, the others have yet to run after it, so they keep one turn.
    const runs = [...repeats.values()].map((run) => (repeats.has(newest) ? run : run.slice(1)));
    if (runs.some((run) => run.length >= MOST_MEANT)) for (const call of runs.flat()) looped.add(call);
    repeats.clear();
  };
  for (const call of calls) {
    const key = JSON.stringify([call.name, call.input]);
    if (seen.has(key)) repeats.set(key, [...(repeats.get(key) ?? []), call]);
    else {
      endRun();
      newest = key;
    }
    seen.add(key);
  }
  endRun();
  return looped;
}
