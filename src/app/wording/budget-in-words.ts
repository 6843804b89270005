import { formatUsd } from '../../domain/money/amounts.js';
import type { Budget } from '../../ports/index.js';

/** Empty when there is no cap. */
export const budgetInWords = ({ dailyUsd, taskUsd }: Budget): string =>
  [dailyUsd && `${formatUsd(dailyUsd)} a day`, taskUsd && `${formatUsd(taskUsd)} a task`].filter(Boolean).join(', ');
