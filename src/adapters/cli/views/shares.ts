import type { Saving } from '../../../app/reports/saving.js';
import { savingRows, signedUsd } from '../../../app/reports/share-rows.js';

/** The heading, the parts and their sum, without a column that would be empty. */
export function savingCells(saving: Saving): string[][] {
  const rows = [...savingRows(saving), ['Saved', saving] as const];
  const kinds = (
    [
      ['priced', 'pricedUsd', ''],
      ['covered', 'coveredUsd', ' sub'],
    ] as const
  ).filter(([, field]) => rows.some(([, amounts]) => amounts[field] !== 0));
  return [
    ['saving', ...kinds.map(([name]) => name)],
    ...rows.map(([name, amounts]) => [
      name,
      ...kinds.map(([, field, mark]) =>
        amounts[field] === 0 && amounts !== saving ? '' : signedUsd(amounts[field]) + mark,
      ),
    ]),
  ];
}
