import { stringify } from 'csv-stringify/sync';
import type { Usage } from '../../../app/reports/report-usage.js';
import type { UsageRow } from '../../../domain/money/usage-report.js';

const withParents = (row: UsageRow, parent?: string): (UsageRow & { parent?: string })[] => [
  { ...row, parent },
  ...(row.children ?? []).flatMap((child) => withParents(child, row.key)),
];

/** A row with a `parent` is a part of that row, so only rows without one add up to the total. */
export const usageCsv = ({ by, rows, total }: Usage): string =>
  stringify(
    rows.flatMap((row) => withParents(row)),
    {
      header: true,
      columns: [
        { key: 'key', header: by },
        ...(by === 'task' ? ['parent', 'agent', 'startedAt'] : []),
        ...Object.keys(total),
      ],
      escape_formulas: true,
      // Without an exponent, which small amounts would otherwise get.
      cast: { number: (value) => value.toFixed(9).replace(/\.?0+$/, '') },
      eof: false,
    },
  );
