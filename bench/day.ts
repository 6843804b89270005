// What a working day through `createRouter` loses beside a router that knows the future. DAY_SEEDS="7 8" runs other
// days. 32 agents take 480 turns each, with prompts of 20,000 to 80,000 tokens, on three models, each about three times
// as dear as the last. Once a day each model is down, hung, trickling, slow, and rate limited with and without a hint,
// for 1 to 30 minutes. One call in 50 thinks in silence for up to five minutes, and 3 in 1,000 come back empty. The
// bills include cancelled calls, and no cap is set. The baseline does not seek the lowest bill, so a day can cost less
// than it.
import { foreseenDay, routedDay } from './day/simulate.js';
import { World } from './day/world.js';
import type { Figure } from './measure.js';

/** The policy was tuned on seeds 1, 2 and 101 to 103, so these are others. */
const SEEDS = (process.env.DAY_SEEDS ?? '201 202 203').split(' ').map(Number);

export async function dayFigures(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const seed of SEEDS) {
    const world = new World(seed);
    const [routed, foreseen] = [await routedDay(world), foreseenDay(world)];
    figures.push(
      {
        name: `Day ${seed}: agents' waiting`,
        unit: 'min',
        value: routed.minutes,
        baseline: foreseen.minutes,
        target: 1.1,
      },
      { name: `Day ${seed}: spent`, unit: 'USD', value: routed.usd, baseline: foreseen.usd, target: 1.15 },
    );
  }
  return figures;
}
