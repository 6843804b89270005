import { stringify } from 'csv-stringify/sync';
import { chunksOf } from 'fp-ts/lib/ReadonlyArray.js';
import type { Usage } from '../../../app/reports/report-usage.js';
import type { UsageRow } from '../../../domain/money/usage-report.js';

const withParents = (row: UsageRow, parent?: string): (UsageRow & { parent?: string })[] => [
  { ...row, parent },
  ...(row.children ?? []).flatMap((child) => withParents(child, row.key)),
];

/** Until it is joined, a line takes many times its length in memory, and a team has tasks by the hundred thousand. */
const ROWS_AT_ONCE = 1000;

/** A row with a `parent` is a part of that row, so only rows without one add up to the total. */
export function usageCsv({ by, rows, total }: Usage): string {
  const lines = (some: readonly UsageRow[], header = false): string =>
    stringify(
      some.flatMap((row) => withParents(row)),
      {
        header,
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
  const [first = [], ...rest] = chunksOf(ROWS_AT_ONCE)(rows);
  return [lines(first, true), ...rest.map((some) => lines(some))].join('\n');
}
