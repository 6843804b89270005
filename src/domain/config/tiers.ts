import type { Candidate, RoleTiers, Tier } from '../../ports/index.js';
import { formatCandidate } from './effort.js';

/** From the cheapest to the most capable. */
export const TIERS: readonly Tier[] = ['simple', 'normal', 'complex'];
export const isTier = (text: string): text is Tier => (TIERS as readonly string[]).includes(text);

export const tiersOf = (lists: RoleTiers): Tier[] => TIERS.filter((tier) => lists[tier]);

/** A role whose lists are all equal gets one agent, since there is nothing to choose. */
export function isCollapsed(lists: RoleTiers): boolean {
  const spell = (list: readonly Candidate[]): string => list.map(formatCandidate).join('\n');
  return tiersOf(lists).every((tier) => spell(lists[tier] ?? []) === spell(lists.complex));
}
