import { formatUsd } from '../../domain/money/amounts.js';

/** A day's spend, and what its cap has counted of it. */
export interface CappedSpend {
  /** What the calls cost, as `sonata usage --since today` gives it. */
  readonly spentUsd: number;
  /** What a cap goes by. Where a project and the machine price a call differently, it takes the higher. */
  readonly countedUsd: number;
  /** The cap in force. */
  readonly capUsd?: number;
}

export const isReached = ({ countedUsd, capUsd = Infinity }: CappedSpend): boolean => countedUsd >= capUsd;

export const reachedInWords = ({ capUsd = 0 }: CappedSpend): string =>
  `daily cap of ${formatUsd(capUsd)} is reached, so metered models are refused until 00:00 UTC`;

const NEAR_SHARE = 0.8;

/** Also once it is reached. A cap of nothing is a choice, and no news until something is spent. */
export const isNear = ({ countedUsd, capUsd = Infinity }: CappedSpend): boolean => countedUsd / capUsd >= NEAR_SHARE;

/** `ofCap` follows the spend where the cap counts the same. Otherwise `counted` gives the cap's own figure. */
export function spendInWords({ spentUsd, countedUsd, capUsd }: CappedSpend): {
  spent: string;
  ofCap: string;
  counted?: string;
} {
  const [spent, counted] = [formatUsd(spentUsd), formatUsd(countedUsd)];
  if (capUsd === undefined) return { spent, ofCap: '' };
  const ofCap = ` of ${formatUsd(capUsd)}`;
  return counted === spent ? { spent, ofCap } : { spent, ofCap: '', counted: `cap counts ${counted}${ofCap}` };
}
