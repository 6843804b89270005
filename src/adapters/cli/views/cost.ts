import { compact } from '../../../app/wording/words.js';
import { formatUsd } from '../../../domain/money/amounts.js';

export const priced = (usd: number): string => (usd > 0 ? formatUsd(usd) : '');
export const covered = (usd: number): string => (usd > 0 ? `${formatUsd(usd)} sub` : '');

/** The three kinds side by side, never added: `$0.12, $0.40 sub, 3K unpriced`. */
export const costInWords = (pricedUsd: number, coveredUsd: number, unpricedTokens: number): string =>
  [priced(pricedUsd), covered(coveredUsd), unpricedTokens > 0 && `${compact(unpricedTokens)} unpriced`]
    .filter(Boolean)
    .join(', ');
