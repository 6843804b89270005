import { sleep } from '../../ports/clock.js';
import type { Clock } from '../../ports/index.js';

const POLL_MS = 100;

/** The wait between two looks at a run's files. */
export const pause = (clock: Clock): Promise<void> => sleep(clock, POLL_MS);

const STEP_MS = 1000;

/** Like `Clock.after`, but a machine's sleep counts as a second at most. On macOS one long timer would count it all. */
export function afterAwake(clock: Clock, ms: number, action: () => void): () => void {
  const step = (left: number): (() => void) =>
    clock.after(Math.min(left, STEP_MS), () => {
      if (left > STEP_MS) cancel = step(left - STEP_MS);
      else action();
    });
  let cancel = step(ms);
  return () => cancel();
}

/** Tells whether that many seconds have gone by while the machine was awake. */
export class Deadline {
  isPast: boolean;
  readonly drop: () => void;

  constructor(clock: Clock, seconds: number) {
    this.isPast = seconds <= 0;
    this.drop = afterAwake(clock, seconds * 1000, () => (this.isPast = true));
  }
}
