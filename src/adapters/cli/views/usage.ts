import type { Volume } from '../../../app/reports/claude-usage.js';
import type { Usage } from '../../../app/reports/report-usage.js';
import { claudeShareNote, estimatedNote, savingNote, shareRows } from '../../../app/reports/share-rows.js';
import {
  compact,
  costInWords,
  count,
  covered,
  percent,
  priced,
  shortId,
  tokensIn,
  utcMinute,
} from '../../../app/wording/words.js';
import { formatUsd } from '../../../domain/money/amounts.js';
import type { UsageRow } from '../../../domain/money/usage-report.js';
import type { UsageTotals } from '../../../domain/money/usage-totals.js';
import { columns } from '../../terminal/table.js';
import type { Terminal } from '../../terminal/terminal.js';
import { classifierLine } from './decisions.js';
import { savingCells } from './shares.js';

type Column<Totals = UsageTotals> = readonly [heading: string, cell: (totals: Totals) => string];

export const ROWS_SHOWN = 100;

const unlessZero = (amount: number): string => (amount > 0 ? compact(amount) : '');

const REQUESTS: Column<Volume> = ['requests', ({ requests }) => requests.toLocaleString('en-US')];
const SLIPS: readonly Column[] = [
  ['failed', ({ failedAttempts }) => unlessZero(failedAttempts)],
  ['mends', ({ mends }) => unlessZero(mends)],
];
const TOKENS: readonly Column<Volume>[] = [
  ['input', (totals) => compact(tokensIn(totals))],
  ['cached', ({ cacheHitRate }) => (cacheHitRate === null ? '' : percent(cacheHitRate))],
  ['output', ({ outputTokens }) => compact(outputTokens)],
];
const EFFORT: readonly Column[] = [
  ['reasoning', ({ reasoningTokens }) => compact(reasoningTokens)],
  ['tasks', ({ tasks }) => unlessZero(tasks)],
  ['per task', (totals) => costInWords(totals.pricedUsdPerTask ?? 0, totals.coveredUsdPerTask ?? 0, 0)],
];
const MONEY: readonly Column<Volume>[] = [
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
  return [[`${branch}${agent} ${shortId(key)}`, row], ...below];
}

function estimateNote({ tiers, saving }: Usage): string | false {
  if (saving) return savingNote(saving);
  if (!tiers) return false;
  const { claudeEstimateUsd, claudeEstimateShare } = tiers;
  const part = claudeEstimateShare < 1 ? ` for ${percent(claudeEstimateShare)} of these tokens` : '';
  return claudeEstimateUsd === null
    ? "No estimate of the cost on Claude: it needs the session's model and `sonata catalog update`."
    : `Estimate: the sessions' Claude models would have cost ${formatUsd(claudeEstimateUsd)}${part}, at list prices.`;
}

function notesOn(usage: Usage): (string | false)[] {
  const { total, by, rows, unlisted = 0, classifier, claude } = usage;
  const { estimatedAttempts, unpricedTokens } = total;
  return [
    rows.length + unlisted > ROWS_SHOWN &&
      `${ROWS_SHOWN} of ${count(rows.length + unlisted, 'row')} are shown. The total has them all, as do --json and --csv.`,
    classifier !== undefined && classifierLine(classifier),
    by === 'task' && rows.length > 0 && "A task's figures include the agents below it.",
    claude !== undefined && claudeShareNote(claude.tokenShare),
    Boolean(claude?.total.unpricedTokens) &&
      "Claude's tokens are unpriced where the catalog lacked their model. `sonata catalog update` prices later ones.",
    estimateNote(usage),
    estimatedAttempts > 0 && estimatedNote(estimatedAttempts),
    total.mends > 0 && 'A mend is a slip in a reply, such as loose JSON, that sonata put right without asking again.',
    unpricedTokens > 0 &&
      'Unpriced tokens count against no cap. Give their model a `price`, or its gateway a `pricing_provider`.',
  ];
}

function rowCells({ by, rows, total }: Usage): string[][] {
  // Days and tasks run oldest first, and the rest dearest first.
  const listed = by === 'day' || by === 'task' ? rows.slice(-ROWS_SHOWN) : rows.slice(0, ROWS_SHOWN);
  const all = [REQUESTS, ...SLIPS, ...TOKENS, ...(by === 'effort' ? EFFORT : []), ...MONEY];
  return cellsOf<UsageTotals>(by, all, [...listed.flatMap((row) => labelled(row)), ['total', total]]);
}

/** The headings and the rows, without a column that would be empty. */
function cellsOf<Totals>(subject: string, all: readonly Column<Totals>[], rows: [string, Totals][]): string[][] {
  const shown = all.filter(([, cell]) => rows.some(([, totals]) => cell(totals) !== ''));
  return [
    [subject, ...shown.map(([name]) => name)],
    ...rows.map(([label, totals]) => [label, ...shown.map(([, cell]) => cell(totals))]),
  ];
}

export function usageView(usage: Usage, { paint }: Terminal): string {
  const { since, project, session, rows, saving, isTeam } = usage;
  const period = Date.parse(since) === 0 ? '' : ` since ${utcMinute(since)}`;
  const scope =
    (isTeam ? ' of the team' : '') +
    period +
    (project ? ` in ${project}` : '') +
    (session ? ` in session ${session}` : '');
  const shares = shareRows(usage);
  if (rows.length + shares.length === 0) return `No usage${scope}.`;

  function table(cells: string[][]): string {
    const alignRight = cells[0]?.map((_, index) => index).slice(1);
    const [heading = '', ...body] = columns(cells, { alignRight }).split('\n');
    return [paint('bold', heading), ...body].join('\n');
  }
  const notes = notesOn(usage).filter((note) => note !== false);
  return [
    `Usage${scope}`,
    rows.length > 0 ? table(rowCells(usage)) : "No usage of sonata's models.",
    shares.length > 0 && table(cellsOf('who', [REQUESTS, ...TOKENS, ...MONEY], shares)),
    saving && table(savingCells(saving)),
    notes.map((note) => paint('dim', note)).join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}
