import { formatUsd } from '../../domain/money/amounts.js';
import { compact } from '../wording/words.js';
import type { StatusLine } from './report-status-line.js';

export function statusLineText({ active, spend, hasUnconfirmed, hasProblem }: StatusLine): string {
  const models = active.map(({ model, agents }) => (agents > 1 ? `${model} ×${agents}` : model)).join(', ');
  const cap = spend?.capUsd === undefined ? '' : ` of ${formatUsd(spend.capUsd)}`;
  return [
    `sonata ${models || 'idle'}`,
    spend && `${formatUsd(spend.spentUsd)}${cap} today`,
    spend?.capUsd !== undefined && spend.spentUsd >= spend.capUsd && 'cap reached',
    spend !== undefined && spend.unpricedTokens > 0 && `${compact(spend.unpricedTokens)} unpriced`,
    hasUnconfirmed && 'budget change unconfirmed: see `sonata status`',
    hasProblem && 'problem: see `sonata status`',
  ]
    .filter(Boolean)
    .join(' · ');
}
