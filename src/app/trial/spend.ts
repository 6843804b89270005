import { toUsd } from '../../domain/money/amounts.js';
import type { Cost } from '../../ports/index.js';
import { costInWords } from '../wording/words.js';

export interface Spend {
  readonly pricedUsd: number;
  readonly coveredUsd: number;
  readonly unpricedTokens: number;
}

export const spendOf = ({ priced, covered, unpricedTokens }: Cost): Spend => ({
  pricedUsd: toUsd(priced),
  coveredUsd: toUsd(covered),
  unpricedTokens,
});

export function spendWords({ pricedUsd, coveredUsd, unpricedTokens }: Spend, hasUnknownPart = false): string {
  const parts = [costInWords(pricedUsd, coveredUsd, unpricedTokens), hasUnknownPart && 'an unknown amount'];
  return parts.filter(Boolean).join(' and ') || '$0.00';
}
