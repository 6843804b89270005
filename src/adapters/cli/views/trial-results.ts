import type { SuggestedList, TrialResults } from '../../../app/agents/trial-results.js';
import { TRIAL_FIGURE_COLUMNS, trialTable } from '../../../app/agents/trial-table.js';
import { ORDERS_STAND, TASKS_DIFFER, TRIALS_TITLE } from '../../../app/wording/trials.js';
import { columns } from '../../terminal/table.js';
import type { Terminal } from '../../terminal/terminal.js';

export const ordersView = (lists: readonly SuggestedList[]): string =>
  columns(
    lists.map(({ name, order }) => [name, order.join(', ')]),
    { indent: 4 },
  );

export function trialResultsView(trials: TrialResults, now: number, { paint }: Terminal): string {
  const { suggestions, hasSameTasks } = trials;
  return [
    paint('bold', TRIALS_TITLE),
    columns(trialTable(trials, now), { indent: 4, alignRight: TRIAL_FIGURE_COLUMNS }),
    ...(hasSameTasks ? [] : [paint('dim', TASKS_DIFFER)]),
    ...(suggestions.length > 0
      ? ['They suggest these orders, which `sonata agents --adopt-trials` saves:', ordersView(suggestions)]
      : [paint('dim', ORDERS_STAND)]),
  ].join('\n');
}
