import { left, right, type Either } from 'fp-ts/lib/Either.js';
import type { Candidate, Effort, Level } from '../../ports/index.js';
import { didYouMean } from './suggest.js';

/** From least to most reasoning. */
export const LEVELS: readonly Level[] = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'];
export const EFFORTS: readonly Effort[] = ['default', ...LEVELS];

export const isEffort = (text: string): text is Effort => (EFFORTS as readonly string[]).includes(text);
export const isLevel = (text: string): text is Level => (LEVELS as readonly string[]).includes(text);

/** Reads `key` or `key@effort`. The failure is a sentence for the user. */
export function parseCandidate(text: string): Either<string, Candidate> {
  const at = text.lastIndexOf('@');
  if (at < 0) return right({ key: text });
  const effort = text.slice(at + 1);
  if (isEffort(effort)) return right({ key: text.slice(0, at), effort });
  return left(`"${effort}" is not an effort level.${didYouMean(effort, EFFORTS)} Use one of ${EFFORTS.join(', ')}.`);
}

export const formatCandidate = ({ key, effort }: { readonly key: string; readonly effort?: string }): string =>
  effort ? `${key}@${effort}` : key;

/** The key of `key` or `key@effort`, whatever the effort is. */
export const withoutEffort = (text: string): string => text.split('@')[0] ?? text;

export const pinnedLevel = ({ effort }: Candidate): Level | undefined => (effort === 'default' ? undefined : effort);

/**
 * The supported level nearest to `wanted`. A tie goes up, and reasoning that was asked for is never switched off,
 * since a weaker answer costs more than the tokens saved.
 */
export function nearestLevel(wanted: Level, supported: readonly Level[]): Level | undefined {
  const distance = (level: Level): number => Math.abs(LEVELS.indexOf(level) - LEVELS.indexOf(wanted) - 0.1);
  return supported
    .filter((level) => level !== 'none' || wanted === 'none')
    .sort((a, b) => distance(a) - distance(b))[0];
}
