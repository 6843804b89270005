// What the page and its handler agree on.
import type { RunSummary } from '../../app/dispatch/summary.js';
import type { Attention } from '../../app/reports/report-attention.js';
import type { Models } from '../../app/reports/report-models.js';
import type { Now } from '../../app/reports/report-now.js';
import type { Spend } from '../../app/reports/report-spend.js';

export const KEY_HEADER = 'x-sonata-view-key';

/** As `sonata usage --since` takes them. */
export const PERIODS = ['today', '7d', '30d', '90d'] as const;

export interface Reports {
  readonly attention: Pick<Attention, 'alerts'>;
  readonly now: Now;
  readonly spend: Spend;
  readonly models: Models;
  readonly run: RunSummary & { readonly log: string };
}

/** How long a report is good for. The page asks this often, and the router reads no more often, however many ask. */
export const FRESH_MS: Readonly<Record<keyof Reports, number>> = {
  attention: 1500,
  now: 1500,
  run: 1500,
  spend: 10_000,
  models: 10_000,
};
