import { barY, gridY, pointerX, ruleY, text, tip, type PlotOptions } from '@observablehq/plot';
import type { VNode } from 'preact';
import type { Spend } from '../../../app/reports/report-spend.js';
import { estimatedNote } from '../../../app/reports/share-rows.js';
import { compact, count, utcMinute } from '../../../app/wording/words.js';
import { formatUsd } from '../../../domain/money/amounts.js';
import type { UsageRow } from '../../../domain/money/usage-report.js';
import { PERIODS } from '../api.js';
import { Chart } from './chart.js';
import { useChoice } from './choices.js';
import { useReport } from './connection.js';
import { Card, Choice, Empty, Loaded, NOTHING, Table, Tile, TodayTile } from './parts.js';
import { SharesCards } from './shares.js';

const KINDS = {
  priced: { name: 'Priced', field: 'pricedUsd', format: formatUsd, meaning: 'Billed by your gateways' },
  covered: { name: 'Covered', field: 'coveredUsd', format: formatUsd, meaning: 'Subscription work, at list prices' },
  unpriced: { name: 'Unpriced', field: 'unpricedTokens', format: compact, meaning: 'Tokens with no known price' },
} as const;
type Kind = keyof typeof KINDS;
const KIND_NAMES = Object.keys(KINDS) as Kind[];

const dayName = (day: string): string =>
  new Date(day).toLocaleDateString('en-US', { month: 'short', day: 'numeric', timeZone: 'UTC' });

/** The bars are the whole machine's, so a project's cap says that it binds only a part of them. */
const CAPS = {
  machine: { name: 'daily cap', frameAnchor: 'right', dx: 0 },
  project: { name: "this project's daily cap", frameAnchor: 'left', dx: 6 },
} as const;

function drawDays({ days, kind, today }: Pick<Spend, 'days' | 'today'> & { kind: Kind }, width: number): PlotOptions {
  const { field, format } = KINDS[kind];
  const every = Math.ceil(days.length / (width / 80));
  const caps = today.flatMap(({ scope, capUsd }) => (kind === 'priced' && capUsd ? { ...CAPS[scope], capUsd } : []));
  const bars = { x: 'key', y: field };
  return {
    ...{ height: 260, marginLeft: 58, marginTop: 24 },
    x: {
      ...{ type: 'band', label: null, padding: 0.25, tickSize: 0, tickPadding: 10, tickFormat: dayName },
      ticks: days.map(({ key }) => key).filter((_, index) => (days.length - 1 - index) % every === 0),
    },
    y: { label: null, ticks: 4, tickSize: 0, tickFormat: format, nice: true },
    marks: [
      gridY({ ticks: 4 }),
      barY(days, { ...bars, fill: `var(--${kind})`, ry1: 3 }),
      ruleY(caps, { y: 'capUsd', stroke: 'var(--bad)', strokeDasharray: '5 4' }),
      ...caps.map(({ name, capUsd, ...place }) =>
        text([`${name} ${formatUsd(capUsd)}`], {
          ...place,
          y: capUsd,
          dy: -9,
          fill: 'var(--bad)',
          stroke: 'var(--card)',
        }),
      ),
      tip(
        days,
        pointerX({
          ...bars,
          title: (day: UsageRow) => `${dayName(day.key)}: ${format(day[field])}\n${count(day.requests, 'call')}`,
        }),
      ),
    ],
  };
}

function Breakdown({
  by,
  rows,
  kind,
}: {
  readonly by: string;
  readonly rows: readonly UsageRow[];
  readonly kind: Kind;
}): VNode {
  const { field } = KINDS[kind];
  const most = Math.max(...rows.map((row) => row[field]));
  return (
    <Table label={`Spend by ${by.toLowerCase()}`}>
      <thead>
        <tr>
          <th>{by}</th>
          <td class="wide" />
          <th>Calls</th>
          {KIND_NAMES.map((name) => (
            <th key={name}>{KINDS[name].name}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={row.key}>
            <th scope="row">{row.key}</th>
            <td class="wide share">
              {row[field] > 0 && <progress class={kind} value={row[field]} max={most} aria-hidden />}
            </td>
            <td>{row.requests.toLocaleString('en-US')}</td>
            {Object.values(KINDS).map((each) => (
              <td key={each.name}>{row[each.field] > 0 ? each.format(row[each.field]) : NOTHING}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </Table>
  );
}

function Period({ spend }: { readonly spend: Spend }): VNode {
  const { today, total, days, models, roles } = spend;
  const [chosen, setKind] = useChoice('kind', KIND_NAMES);
  const hasDays = days.length > 1;
  const kind = (hasDays ? chosen : undefined) ?? KIND_NAMES.find((name) => total[KINDS[name].field] > 0) ?? 'priced';
  const { name, field } = KINDS[kind];
  const largestFirst = (rows: readonly UsageRow[]): UsageRow[] => rows.toSorted((a, b) => b[field] - a[field]);
  return (
    <>
      <div class="tiles">
        {Object.entries(KINDS).map(([key, each]) => (
          <Tile key={key} label={each.name} value={<span class={key}>{each.format(total[each.field])}</span>}>
            {each.meaning}
          </Tile>
        ))}
        {today.map((entry) => (
          <TodayTile key={entry.file} spend={entry} now={Date.now()} />
        ))}
      </div>
      {total.estimatedAttempts > 0 && <p class="faint">{estimatedNote(total.estimatedAttempts)}</p>}
      {models.length === 0 ? (
        <section class="card">
          <Empty title="No calls in this period">
            Every call that an agent makes is counted here. Set `daily_usd` under `[budget]` to cap a day.
          </Empty>
        </section>
      ) : (
        <>
          {hasDays && (
            <Card
              title="By day"
              aside={
                <Choice
                  label="Kind of spend"
                  options={KIND_NAMES}
                  value={kind}
                  onChange={setKind}
                  nameOf={(key) => KINDS[key].name}
                />
              }
            >
              {total[field] > 0 ? (
                <Chart
                  label={`${name} spend by day. The table below has its figures.`}
                  data={{ days, kind, today }}
                  draw={drawDays}
                />
              ) : (
                <Empty>{`Nothing was ${kind} in this period.`}</Empty>
              )}
              <details>
                <summary class="faint">As a table</summary>
                <Breakdown by="Day" rows={days.toReversed()} kind={kind} />
              </details>
            </Card>
          )}
          <div class="halves">
            <Card title="By model">
              <Breakdown by="Model" rows={largestFirst(models)} kind={kind} />
            </Card>
            <Card title="By role">
              <Breakdown by="Role" rows={largestFirst(roles)} kind={kind} />
            </Card>
          </div>
        </>
      )}
      <SharesCards shares={spend} />
    </>
  );
}

export function SpendView(): VNode {
  const [since = '7d', setSince] = useChoice('since', PERIODS);
  const reading = useReport('spend', { since });
  return (
    <>
      <div class="toolbar">
        <p class="faint">
          All projects on this machine{reading.report && ` since ${utcMinute(reading.report.since)}`}, as in{' '}
          <code>sonata usage --since {since}</code>
        </p>
        <Choice
          label="Period"
          options={PERIODS}
          value={since}
          onChange={setSince}
          nameOf={(period) => (period === 'today' ? 'Today' : `${parseInt(period, 10)} days`)}
        />
      </div>
      <Loaded reading={reading}>{(spend) => <Period spend={spend} />}</Loaded>
    </>
  );
}
