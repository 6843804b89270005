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
