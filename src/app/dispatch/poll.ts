import type { Clock } from '../../ports/index.js';
import { sleep } from '../sleep.js';

const POLL_MS = 100;

/** The wait between two looks at a run's files. */
export const pause = (clock: Clock): Promise<void> => sleep(clock, POLL_MS);
