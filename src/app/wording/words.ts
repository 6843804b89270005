import { ALIAS_PREFIX } from '../../domain/config/agent-name.js';
import { formatUsd } from '../../domain/money/amounts.js';
import type { UsageTotals } from '../../domain/money/usage-totals.js';

export const count = (amount: number, noun: string): string =>
  `${amount.toLocaleString('en-US')} ${noun}${amount === 1 ? '' : 's'}`;

/** `950`, `12.3K`, `4.5M`. */
export const compact = (amount: number): string =>
  amount.toLocaleString('en-US', { notation: 'compact', maximumFractionDigits: 1 });

/** The largest unit that fits: `40 s`, `3 min`, `5 h`, `2 days`. */
export function duration(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  if (seconds < 100) return `${seconds} s`;
  if (seconds < 6000) return `${Math.round(seconds / 60)} min`;
  return seconds < 172_800 ? `${Math.round(seconds / 3600)} h` : count(Math.round(seconds / 86_400), 'day');
}

export const clockTime = (time: number): string => new Date(time).toTimeString().slice(0, 8);

export const agentName = (alias: string): string => alias.replace(ALIAS_PREFIX, '');

/** Input as a table shows it: fresh and cached together. */
export const tokensIn = (totals: Pick<UsageTotals, 'inputTokens' | 'cacheReadTokens' | 'cacheWriteTokens'>): number =>
  totals.inputTokens + totals.cacheReadTokens + totals.cacheWriteTokens;

export const percent = (share: number): string => (share > 0 && share < 0.005 ? '<1%' : `${Math.round(share * 100)}%`);

export const priced = (usd: number): string => (usd > 0 ? formatUsd(usd) : '');
export const covered = (usd: number): string => (usd > 0 ? `${formatUsd(usd)} sub` : '');

/** The three kinds side by side, never added: `$0.12, $0.40 sub, 3K unpriced`. */
export const costInWords = (pricedUsd: number, coveredUsd: number, unpricedTokens: number): string =>
  [priced(pricedUsd), covered(coveredUsd), unpricedTokens > 0 && `${compact(unpricedTokens)} unpriced`]
    .filter(Boolean)
    .join(', ');

/** Empty for a run whose harness has reported no usage, which is not the same as a run that cost nothing. */
export const runCost = ({ pricedUsd, coveredUsd = 0, unpricedTokens = 0 }: Partial<UsageTotals>): string =>
  pricedUsd === undefined ? '' : costInWords(pricedUsd, coveredUsd, unpricedTokens) || formatUsd(0);

/** Enough of an agent's or a session's id to match a row of the page with one of the CLI. */
export const shortId = (id: string): string => id.slice(0, 8);

/** `2030-01-15 09:30 UTC`, from an ISO time. */
export const utcMinute = (time: string): string => `${time.slice(0, 16).replace('T', ' ')} UTC`;
