import { alertsInBrief } from '../wording/alerts.js';
import { spendInWords, type CappedSpend } from '../wording/meters.js';
import { compact } from '../wording/words.js';
import type { StatusLine } from './report-status-line.js';

function spendText(spend: CappedSpend, when = ''): string {
  const { spent, ofCap, counted } = spendInWords(spend);
  return spent + ofCap + when + (counted ? ` (${counted})` : '');
}

export function statusLineText({ alerts, active, spend, team }: StatusLine): string {
  const models = active.map(({ model, agents }) => (agents > 1 ? `${model} ×${agents}` : model)).join(', ');
  return [
    // First, since a narrow terminal cuts the line's end.
    alerts.length > 0 ? `sonata: ${alertsInBrief(alerts)} (see \`sonata status\`)` : `sonata ${models || 'idle'}`,
    alerts.length > 0 && models,
    spend && spendText(spend, ' today'),
    spend !== undefined && spend.unpricedTokens > 0 && `${compact(spend.unpricedTokens)} unpriced`,
    ...(team?.meters ?? []).map((meter) => `${meter.scope === 'team' ? 'team' : 'you'} ${spendText(meter)}`),
    team?.isOld
      ? 'team figure is old: see `sonata team status`'
      : team?.hasRouter === false && 'team figure as last seen: no router runs',
  ]
    .filter(Boolean)
    .join(' · ');
}
