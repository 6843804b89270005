import { Fragment, type VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { RunState, RunSummary } from '../../../app/dispatch/summary.js';
import { withNothingHidden } from '../../../app/dispatch/text.js';
import { duration, runCost } from '../../../app/wording/words.js';
import { useReport } from './connection.js';
import { ago, Loaded } from './parts.js';

const TONES: Readonly<Record<RunState, string>> = {
  ...{ RUNNING: 'good', PROGRESS: 'good', PAUSED: 'warn', STALLED: 'warn' },
  ...{ DONE: 'accent', FAILED: 'bad', CANCELLED: '' },
};

export const stateInWords = (state: RunState): string => (state === 'PAUSED' ? 'needs approval' : state.toLowerCase());

export const needsUser = ({ state }: RunSummary): boolean => TONES[state] === 'warn';

export const StatePill = ({ state }: { readonly state: RunState }): VNode => (
  <span class={`pill ${TONES[state]}`}>{stateInWords(state)}</span>
);

export const Quoted = ({ text }: { readonly text: string }): VNode => <pre tabIndex={0}>{withNothingHidden(text)}</pre>;

function RunDetails({ id }: { readonly id: string }): VNode {
  return (
    <Loaded reading={useReport('run', { id })}>
      {({ attempts, report, branch, log }) => (
        <div class="run">
          {attempts.map(({ model, harness, cause }, index) => (
            <p key={index} class="bad toned">
              {model} via {harness} failed: {cause}
            </p>
          ))}
          <h3>{report === undefined ? 'Latest output' : 'Report'}</h3>
          <Quoted text={report ?? (log || 'Nothing yet.')} />
          <p class="faint">
            {branch && (
              <>
                Its work is on <code>{branch}</code>.{' '}
              </>
            )}
            The whole log: <code>sonata log {id}</code>
          </p>
        </div>
      )}
    </Loaded>
  );
}

interface RunProps {
  readonly run: RunSummary;
  readonly projectName: string;
  readonly now: number;
}

export function RunRow({ run, projectName, now }: RunProps): VNode {
  const { id, state, title, role, model, ranInstead, harness, startedAt, endedAt, step, unchanged } = run;
  const [isOpen, setIsOpen] = useState(false);
  const facts = [id, projectName, role, `${ranInstead ?? model} via ${harness}`];
  const figures = [runCost(run), unchanged && 'changed no file'].filter(Boolean);
  return (
    <details onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
      <summary>
        <span class="grow">
          <strong>{title}</strong>
          <span class="under faint">
            {facts.join(' · ')}
            {figures.map((text, index) => (
              <Fragment key={index}>
                {' · '}
                <span class="unbroken">{text}</span>
              </Fragment>
            ))}
          </span>
          {step && <span class="under step">{step}</span>}
        </span>
        <span class="faint">
          {endedAt ? ago(Date.parse(endedAt), now) : `for ${duration(now - Date.parse(startedAt))}`}
        </span>
        <StatePill state={state} />
      </summary>
      {isOpen && <RunDetails id={id} />}
    </details>
  );
}
