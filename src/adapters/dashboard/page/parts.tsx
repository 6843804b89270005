import { createContext, type ComponentChildren, type VNode } from 'preact';
import { useContext, useId } from 'preact/hooks';
import type { Meter } from '../../../app/reports/spend-today.js';
import { isNear, isReached, spendInWords } from '../../../app/wording/meters.js';
import { clockTime, compact, duration } from '../../../app/wording/words.js';
import { formatUsd } from '../../../domain/money/amounts.js';
import type { UsageTotals } from '../../../domain/money/usage-totals.js';
import type { ListedCandidate } from '../../../ports/index.js';
import type { Reading } from './connection.js';

interface Parent {
  readonly children?: ComponentChildren;
}

export const NOTHING = <span class="faint">–</span>;

export const ago = (time: number, now: number): string => `${duration(now - time)} ago`;

/** Sonata's messages put commands between backticks. */
const withCode = (text: string): ComponentChildren =>
  text.split(/`([^`\n]+)`/).map((piece, index) => (index % 2 ? <code key={index}>{piece}</code> : piece));

export const Notice = ({ tone, children }: { readonly tone: 'bad' | 'warn'; readonly children: string }): VNode => (
  <p class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'note'}>
    {withCode(children)}
  </p>
);

export const Empty = ({ title, children }: { readonly title?: string; readonly children: string }): VNode => (
  <div class={title ? 'empty large' : 'empty'}>
    {title && <strong>{title}</strong>}
    <p>{withCode(children)}</p>
  </div>
);

export const Card = ({
  title,
  aside,
  children,
}: Parent & { readonly title: string; readonly aside?: ComponentChildren }): VNode => (
  <section class="card" aria-label={title}>
    <header>
      <h2>{title}</h2>
      <div class="aside">{aside}</div>
    </header>
    {children}
  </section>
);

export const Tile = ({
  label,
  value,
  children,
}: Parent & { readonly label: string; readonly value: ComponentChildren }): VNode => (
  <section class="tile" aria-label={label}>
    <h2>{label}</h2>
    <p class="figure">{value}</p>
    <div class="note">{children}</div>
  </section>
);

/** A table that is wider than the window scrolls, also by keyboard. */
export const Table = ({ label, children }: Parent & { readonly label: string }): VNode => (
  <div class="scroller" tabIndex={0} role="group" aria-label={label}>
    <table>{children}</table>
  </div>
);

/** The messages that stand at the top of the page. */
export const Announced = createContext<readonly string[]>([]);

export function Loaded<Report>({
  reading,
  children,
}: {
  readonly reading: Reading<Report>;
  readonly children: (report: Report) => VNode;
}): VNode {
  const { link, report, keptFrom, problem } = reading;
  const announced = useContext(Announced);
  if (report)
    return (
      <>
        {keptFrom !== undefined && <p class="faint">What you see is from {clockTime(keptFrom)}.</p>}
        {children(report)}
      </>
    );
  if (problem?.kind === 'no-config')
    return (
      <section class="card">
        <Empty title="No models yet">Run `sonata init` to choose models and rank them.</Empty>
      </section>
    );
  if (problem && announced.includes(problem.message)) return <Empty>This shows once the problem above is fixed.</Empty>;
  if (problem) return <Notice tone="bad">{problem.message}</Notice>;
  return <Empty>{link === 'down' ? 'This was not read before the router stopped answering.' : 'Reading…'}</Empty>;
}

interface ChoiceProps<Value> {
  readonly label: string;
  readonly options: readonly Value[];
  readonly value: Value;
  readonly onChange: (value: Value) => void;
  readonly nameOf?: (value: Value) => string;
}

export function Choice<Value extends string>({
  label,
  options,
  value,
  onChange,
  nameOf = String,
}: ChoiceProps<Value>): VNode {
  const name = useId();
  return (
    <div class="choice" role="radiogroup" aria-label={label}>
      {options.map((option) => (
        <label key={option}>
          <input type="radio" name={name} checked={option === value} onChange={() => onChange(option)} />
          {nameOf(option)}
        </label>
      ))}
    </div>
  );
}

export function Candidate({ name }: { readonly name: string }): VNode {
  const [, key = name, effort] = /^(.+)@(\w+)$/.exec(name) ?? [];
  return (
    <span class="candidate">
      {key}
      {effort && <span class="effort">@{effort}</span>}
    </span>
  );
}

/** A tier's order. */
export const Places = ({
  candidates,
}: {
  readonly candidates: readonly Pick<ListedCandidate, 'key' | 'harnessOnly'>[];
}): VNode => (
  <ol>
    {candidates.map(({ key, harnessOnly }) => (
      <li key={key}>
        <Candidate name={key} />
        {harnessOnly && <span class="pill">harness only</span>}
      </li>
    ))}
  </ol>
);

/** The three kinds side by side, never added. */
export function Cost({ pricedUsd = 0, coveredUsd = 0, unpricedTokens = 0 }: Partial<UsageTotals>): VNode {
  return (
    <span class="cost">
      {(pricedUsd > 0 || coveredUsd + unpricedTokens === 0) && <span>{formatUsd(pricedUsd)}</span>}
      {coveredUsd > 0 && (
        <span class="covered">
          {formatUsd(coveredUsd)} <small>covered</small>
        </span>
      )}
      {unpricedTokens > 0 && (
        <span class="unpriced">
          {compact(unpricedTokens)} <small>unpriced</small>
        </span>
      )}
    </span>
  );
}

const TODAY_LABELS = {
  machine: 'Spent today',
  project: 'Today in this project',
  team: 'Today in the team',
  member: 'Your day in the team',
};

export function TodayTile({
  spend,
  now,
  isOld,
}: {
  readonly spend: Meter & { readonly scope: keyof typeof TODAY_LABELS };
  readonly now: number;
  readonly isOld?: boolean;
}): VNode {
  const { scope, project, countedUsd, reservedUsd, capUsd, unpricedTokens = 0, isCapUnknown, resetsAt } = spend;
  const label = TODAY_LABELS[scope] + (isOld ? ', as last seen' : '');
  const { spent, ofCap, counted } = spendInWords(spend);
  const where = project !== undefined && <p class="path">{project}</p>;
  if (capUsd === undefined)
    return (
      <Tile label={label} value={spent}>
        {unpricedTokens > 0 && `${compact(unpricedTokens)} unpriced tokens · `}
        {isCapUnknown ? 'The config is broken, so its cap is unknown' : `No daily cap for this ${scope}`}
        {where}
      </Tile>
    );
  const tone = isReached(spend) ? 'bad' : 'warn';
  const notes = [
    counted && `The ${counted}`,
    isReached(spend) && 'Cap reached',
    reservedUsd > 0 && `${formatUsd(reservedUsd)} reserved`,
    unpricedTokens > 0 && `${compact(unpricedTokens)} unpriced tokens not counted`,
    `resets in ${duration(Date.parse(resetsAt) - now)}`,
  ];
  return (
    <Tile
      label={label}
      value={
        <>
          {spent}
          <small>{ofCap}</small>
        </>
      }
    >
      <progress
        class={isNear(spend) || isReached(spend) ? tone : ''}
        aria-label="Share of the cap"
        value={countedUsd}
        max={capUsd}
      />
      {notes.filter(Boolean).join(' · ')}
      {where}
    </Tile>
  );
}
