import { isReached, spendInWords, type CappedSpend } from '../wording/meters.js';
import { compact } from '../wording/words.js';
import type { StatusLine } from './report-status-line.js';

function spendText(spend: CappedSpend, when = ''): string {
  const { spent, ofCap, counted } = spendInWords(spend);
  return spent + ofCap + when + (counted ? ` (${counted})` : '');
}

export function statusLineText({ active, spend, team, hasUnconfirmed, hasProblem }: StatusLine): string {
  const models = active.map(({ model, agents }) => (agents > 1 ? `${model} ×${agents}` : model)).join(', ');
  return [
    `sonata ${models || 'idle'}`,
    spend && spendText(spend, ' today'),
    spend && isReached(spend) && 'cap reached',
    spend !== undefined && spend.unpricedTokens > 0 && `${compact(spend.unpricedTokens)} unpriced`,
    ...(team?.meters ?? []).map(
      (meter) =>
        `${meter.scope === 'team' ? 'team' : 'you'} ${spendText(meter)}${isReached(meter) ? ', cap reached' : ''}`,
    ),
    team?.isOld
      ? 'team figure is old: see `sonata team status`'
      : team?.hasRouter === false && 'team figure as last seen: no router runs',
    hasUnconfirmed && 'budget change unconfirmed: see `sonata status`',
    hasProblem && 'problem: see `sonata status`',
  ]
    .filter(Boolean)
    .join(' · ');
}
