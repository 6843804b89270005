import type { Clock } from '../../ports/index.js';

const POLL_MS = 100;

/** The wait between two looks at a run's files. */
export const pause = (clock: Clock): Promise<void> => new Promise((resolve) => clock.after(POLL_MS, resolve));
