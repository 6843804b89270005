import { formatUsd } from '../../domain/money/amounts.js';
import type { SharedSpend } from '../team/team-today.js';
import { compact } from '../wording/words.js';
import type { StatusLine } from './report-status-line.js';

const ofCap = ({ spentUsd, capUsd }: SharedSpend): string =>
  formatUsd(spentUsd) + (capUsd === undefined ? '' : ` of ${formatUsd(capUsd)}`);

const isReached = ({ spentUsd, capUsd = Infinity }: SharedSpend): boolean => spentUsd >= capUsd;

export function statusLineText({ active, spend, team, hasUnconfirmed, hasProblem }: StatusLine): string {
  const models = active.map(({ model, agents }) => (agents > 1 ? `${model} ×${agents}` : model)).join(', ');
  return [
    `sonata ${models || 'idle'}`,
    spend && `${ofCap(spend)} today`,
    spend && isReached(spend) && 'cap reached',
    spend !== undefined && spend.unpricedTokens > 0 && `${compact(spend.unpricedTokens)} unpriced`,
    ...(team?.meters ?? []).map(
      (meter) => `${meter.scope === 'team' ? 'team' : 'you'} ${ofCap(meter)}${isReached(meter) ? ', cap reached' : ''}`,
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
