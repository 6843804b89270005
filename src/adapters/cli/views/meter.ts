import type { Meter } from '../../../app/reports/spend-today.js';
import { compact, duration } from '../../../app/wording/words.js';
import { formatUsd } from '../../../domain/money/amounts.js';
import type { Terminal } from '../../terminal/terminal.js';

/** `$1.20 of $5.00 on this machine, resets in 3 h`, where `whose` is `on this machine`. */
export function meterText(
  { spentUsd, reservedUsd, capUsd, unpricedTokens = 0, isCapUnknown, resetsAt }: Meter,
  whose: string,
  now: number,
  { paint }: Terminal,
): string {
  const spent = `${formatUsd(spentUsd)}${capUsd === undefined ? '' : ` of ${formatUsd(capUsd)}`} ${whose}`;
  const unpriced = unpricedTokens > 0 && `${compact(unpricedTokens)} unpriced tokens`;
  if (capUsd === undefined) return [spent, unpriced, !isCapUnknown && 'no cap'].filter(Boolean).join(', ');
  const notes = [
    unpriced && `${unpriced} not counted`,
    spentUsd >= capUsd && paint('red', 'cap reached'),
    reservedUsd > 0 && `${formatUsd(reservedUsd)} reserved`,
    `resets in ${duration(Date.parse(resetsAt) - now)}`,
  ];
  return [spent, ...notes].filter(Boolean).join(', ');
}
