import type { Meter } from '../../../app/reports/spend-today.js';
import { isReached, spendInWords } from '../../../app/wording/meters.js';
import { compact, duration } from '../../../app/wording/words.js';
import { formatUsd } from '../../../domain/money/amounts.js';
import type { Terminal } from '../../terminal/terminal.js';

/** `$1.20 of $5.00 on this machine, resets in 3 h`, where `whose` is `on this machine`. */
export function meterText(meter: Meter, whose: string, now: number, { paint }: Terminal): string {
  const { reservedUsd, capUsd, unpricedTokens = 0, isCapUnknown, resetsAt } = meter;
  const words = spendInWords(meter);
  const spent = `${words.spent}${words.ofCap} ${whose}`;
  const unpriced = unpricedTokens > 0 && `${compact(unpricedTokens)} unpriced tokens`;
  if (capUsd === undefined) return [spent, unpriced, !isCapUnknown && 'no cap'].filter(Boolean).join(', ');
  const notes = [
    words.counted,
    unpriced && `${unpriced} not counted`,
    isReached(meter) && paint('red', 'cap reached'),
    reservedUsd > 0 && `${formatUsd(reservedUsd)} reserved`,
    `resets in ${duration(Date.parse(resetsAt) - now)}`,
  ];
  return [spent, ...notes].filter(Boolean).join(', ');
}
