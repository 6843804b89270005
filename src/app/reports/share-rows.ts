// The rows that `sonata usage` and the page both show.
import { formatUsd } from '../../domain/money/amounts.js';
import { count, percent } from '../wording/words.js';
import type { ClaudeKind, Volume } from './claude-usage.js';
import type { Shares } from './report-shares.js';
import type { Amounts, Saving, SavingCost } from './saving.js';

const CLAUDE_KINDS: Readonly<Record<ClaudeKind, string>> = {
  main: 'Claude, main thread',
  subagent: 'Claude, its own agents',
  relay: 'Claude, relays',
  safety: 'Claude, permission checks',
  side: 'Claude, titles and searches',
};

const COSTS: Readonly<Record<SavingCost, string>> = {
  tiers: 'The tiers',
  handovers: "Claude's briefs, and reading reports",
  relays: 'Relays',
  judge: 'The judge',
  safety: "Claude's permission checks",
  autoRoute: 'Choosing tiers',
};

const entriesOf = <Key extends string>(names: Readonly<Record<Key, string>>): [Key, string][] =>
  Object.entries(names) as [Key, string][];

/** None while the tiers did everything. */
export function shareRows({ tiers, judge, standIn, claude }: Shares): [name: string, volume: Volume][] {
  if (!judge && !standIn && !claude) return [];
  const own = entriesOf(CLAUDE_KINDS).filter(([kind]) => claude?.byKind[kind].requests);
  const rows: [string, Volume | undefined][] = [
    ['The tiers', tiers],
    ['The judge', judge],
    ['Stand-in for Claude', standIn],
    ...own.map(([kind, name]): [string, Volume | undefined] => [name, claude?.byKind[kind]]),
  ];
  return rows.filter((row): row is [string, Volume] => row[1] !== undefined);
}

export const claudeShareNote = (tokenShare: number): string =>
  `Claude had ${percent(tokenShare)} of all tokens. Its own calls are outside sonata's total and the caps.`;

export const estimatedNote = (attempts: number): string =>
  `The tokens of ${count(attempts, 'attempt')} are estimated, since the gateway gave no count.`;

/** The lines of the sum, without its result. */
export function savingRows({ onClaude, costs }: Saving): [name: string, amounts: Amounts][] {
  const spent = entriesOf(COSTS).filter(([cost]) => costs[cost].pricedUsd + costs[cost].coveredUsd > 0);
  return [
    ['The same work on Claude', onClaude],
    ...spent.map(([cost, name]): [string, Amounts] => [
      name,
      { pricedUsd: -costs[cost].pricedUsd, coveredUsd: -costs[cost].coveredUsd },
    ]),
  ];
}

export const signedUsd = (usd: number): string => (usd < 0 ? '-' : '') + formatUsd(Math.abs(usd));

export const savingNote = ({ share }: Saving): string =>
  "The saving is an estimate at list prices, with money and a plan's allowance summed apart." +
  (share < 1 ? ` It covers ${percent(share)} of the tiers' tokens: the rest lack a price or a Claude session.` : '');
