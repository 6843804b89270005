import fc from 'fast-check';
import { runs } from './runs.js';

// A fixed seed makes a failure repeat. Set SEED to explore other inputs.
fc.configureGlobal({ seed: Number(process.env.SEED ?? 4100), numRuns: runs(100) });
