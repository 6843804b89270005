import { isLevel } from '../../domain/config/effort.js';
import type { Level, ScoreBoard } from '../../ports/index.js';

export type FetchedScores = Omit<ScoreBoard, 'fetchedAt'>;

/** The level that a source's label states: `low`, `Extra High`, `Reasoning, Max Effort`, `Non-reasoning`. */
export function levelIn(label: string): Level | undefined {
  const words = label
    .toLowerCase()
    .replace(/(extra|x)[ _-]high/, 'xhigh')
    .replace(/non?[ -](reasoning|thinking)/, 'none')
    .split(/[^a-z]+/);
  return words.find(isLevel);
}

export const isScore = (value: unknown): value is number => typeof value === 'number' && value >= 0 && value <= 100;

/** Sources write 0 for a cost that they did not measure. */
export const costOf = (value: number | null | undefined): number | undefined =>
  typeof value === 'number' && value > 0 && value < Infinity ? value : undefined;
