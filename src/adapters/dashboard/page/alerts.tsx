import { Fragment, type VNode } from 'preact';
import { commandsFor } from '../../../app/dispatch/approve-command.js';
import type { RunSummary } from '../../../app/dispatch/summary.js';
import type { Alert } from '../../../app/reports/report-attention.js';
import { ASKS, capInWords, isLong } from '../../../app/wording/alerts.js';
import { isReached } from '../../../app/wording/meters.js';
import { count, duration } from '../../../app/wording/words.js';
import { CONFIRM_COMMAND } from '../../../domain/money/caps.js';
import { inProject } from './connection.js';
import { Notice } from './parts.js';
import { Quoted } from './runs.js';

/** A line would otherwise break after a flag's dashes. */
const Command = ({ label, children }: { readonly label: string; readonly children: string }): VNode => (
  <p>
    {label}{' '}
    <code class="command">
      {children.split(/(?<= )(--\w+)/).map((piece, index) =>
        index % 2 ? (
          <span key={index} class="unbroken">
            {piece}
          </span>
        ) : (
          <Fragment key={index}>{piece}</Fragment>
        ),
      )}
    </code>
  </p>
);

/** The commands come after the whole text, so that no part of it is out of sight when one is copied. */
function Question({ run }: { readonly run: RunSummary }): VNode {
  const text = run.approval?.text ?? run.step;
  const whole = (
    <div class="question">
      {text && <Quoted text={text} />}
      {commandsFor(run).map(([label, command]) => (
        <Command key={label} label={label}>
          {command}
        </Command>
      ))}
    </div>
  );
  if (!run.approval || !isLong(run.approval.text)) return whole;
  return (
    <details>
      <summary>It is long. Open it to read and answer it.</summary>
      {whole}
    </details>
  );
}

function RunAlert({ run }: { readonly run: RunSummary }): VNode {
  const { title, model, project, approval, queued, silentSeconds = 0 } = run;
  const behind = queued ? `, with ${count(queued, 'more approval')} waiting` : '';
  return (
    <div class="notice warn" role="note">
      <strong>
        {approval
          ? `A run asks ${ASKS[approval.kind]}${behind}`
          : `A run has been silent for ${duration(silentSeconds * 1000)}`}
      </strong>
      <p class="faint">
        <span>{title}</span> · {model} · {project}
      </p>
      <Question run={run} />
    </div>
  );
}

function AlertNotice({ alert }: { readonly alert: Alert }): VNode {
  if ('run' in alert) return <RunAlert run={alert.run} />;
  if (alert.kind === 'cap') return <Notice tone={isReached(alert) ? 'bad' : 'warn'}>{capInWords(alert)}</Notice>;
  if (alert.kind !== 'unconfirmed') return <Notice tone="bad">{alert.message}</Notice>;
  return (
    <div class="notice warn" role="note">
      {alert.message}
      <Command label="If the change is yours, run">{inProject(CONFIRM_COMMAND)}</Command>
    </div>
  );
}

export const Alerts = ({ alerts }: { readonly alerts: readonly Alert[] }): VNode | null =>
  alerts.length === 0 ? null : (
    <section class="alerts" aria-label="Needs you">
      {alerts.map((alert, index) => (
        // A new approval gets new elements, so that a selected command never turns into the next one's.
        <AlertNotice
          key={'run' in alert ? `${alert.run.id} ${alert.run.approval?.number ?? 0}` : index}
          alert={alert}
        />
      ))}
    </section>
  );
