import type { Usage } from '../../../app/reports/report-usage.js';
import { compact, costInWords, count, covered, percent, priced, tokensIn } from '../../../app/wording/words.js';
import { formatUsd } from '../../../domain/money/amounts.js';
import type { UsageRow } from '../../../domain/money/usage-report.js';
import type { UsageTotals } from '../../../domain/money/usage-totals.js';
import { columns } from '../../terminal/table.js';
import type { Terminal } from '../../terminal/terminal.js';
import { classifierLine } from './decisions.js';

type Column = readonly [heading: string, cell: (totals: UsageTotals) => string];

const ROWS_SHOWN = 100;

const unlessZero = (amount: number): string => (amount > 0 ? compact(amount) : '');

const VOLUME: readonly Column[] = [
  ['requests', ({ requests }) => requests.toLocaleString('en-US')],
  ['failed', ({ failedAttempts }) => unlessZero(failedAttempts)],
  ['mends', ({ mends }) => unlessZero(mends)],
  ['input', (totals) => compact(tokensIn(totals))],
  ['cached', ({ cacheHitRate }) => (cacheHitRate === null ? '' : percent(cacheHitRate))],
  ['output', ({ outputTokens }) => compact(outputTokens)],
];
const EFFORT: readonly Column[] = [
  ['reasoning', ({ reasoningTokens }) => compact(reasoningTokens)],
  ['tasks', ({ tasks }) => unlessZero(tasks)],
  ['per task', (totals) => costInWords(totals.pricedUsdPerTask ?? 0, totals.coveredUsdPerTask ?? 0, 0)],
];
const MONEY: readonly Column[] = [
  ['priced', ({ pricedUsd }) => priced(pricedUsd)],
  ['covered', ({ coveredUsd }) => covered(coveredUsd)],
  ['unpriced', ({ unpricedTokens }) => unlessZero(unpricedTokens) && `${compact(unpricedTokens)} tok`],
];

/** Each row with its label, and under a task the agents that it started. */
function labelled(row: UsageRow, branch = '', trunk = ''): [string, UsageRow][] {
  const { key, agent = 'agent', children } = row;
  if (!children) return [[key, row]];
  const below = children.flatMap((child, index) =>
    index === children.length - 1
      ? labelled(child, `${trunk}└ `, `${trunk}  `)
      : labelled(child, `${trunk}├ `, `${trunk}│ `),
  );
  return [[`${branch}${agent} ${key.slice(0, 8)}`, row], ...below];
}

function notesOn({ total, by, rows, classifier }: Usage): (string | false)[] {
  const { claudeEstimateUsd, claudeEstimateShare, estimatedAttempts, unpricedTokens } = total;
  const part = claudeEstimateShare < 1 ? ` for ${percent(claudeEstimateShare)} of these tokens` : '';
  return [
    rows.length > ROWS_SHOWN &&
      `${ROWS_SHOWN} of ${count(rows.length, 'row')} are shown. The total has them all, as do --json and --csv.`,
    classifier !== undefined && classifierLine(classifier),
    by === 'task' && "A task's figures include the agents below it.",
    claudeEstimateUsd === null
      ? "No estimate of the cost on Claude: it needs the session's model and `sonata catalog update`."
      : `Estimate: the sessions' Claude models would have cost ${formatUsd(claudeEstimateUsd)}${part}, at list prices.`,
    estimatedAttempts > 0 &&
      `The tokens of ${count(estimatedAttempts, 'attempt')} are estimated, since the gateway gave no count.`,
    total.mends > 0 && 'A mend is a slip in a reply, such as loose JSON, that sonata put right without asking again.',
    unpricedTokens > 0 &&
      'Unpriced tokens count against no cap. Give their model a `price`, or its gateway a `pricing_provider`.',
  ];
}

export function usageView(usage: Usage, { paint }: Terminal): string {
  const { since, by, project, session, rows, total } = usage;
  const period = Date.parse(since) === 0 ? '' : ` since ${since.slice(0, 16).replace('T', ' ')} UTC`;
  const scope = period + (project ? ` in ${project}` : '') + (session ? ` in session ${session}` : '');
  if (rows.length === 0) return `No usage${scope}.`;

  // Days and tasks run oldest first, and the rest dearest first.
  const listed = by === 'day' || by === 'task' ? rows.slice(-ROWS_SHOWN) : rows.slice(0, ROWS_SHOWN);
  const shown = [...VOLUME, ...(by === 'effort' ? EFFORT : []), ...MONEY].filter(([, cell]) => cell(total) !== '');
  const line = (label: string, totals: UsageTotals): string[] => [label, ...shown.map(([, cell]) => cell(totals))];
  const [heading = '', ...body] = columns(
    [
      [by, ...shown.map(([name]) => name)],
      ...listed.flatMap((row) => labelled(row)).map((entry) => line(...entry)),
      line('total', total),
    ],
    { alignRight: shown.map((_, index) => index + 1) },
  ).split('\n');
  const notes = notesOn(usage).filter((note) => note !== false);
  return [`Usage${scope}`, '', paint('bold', heading), ...body, '', ...notes.map((note) => paint('dim', note))].join(
    '\n',
  );
}
