import { commandsFor } from '../../../app/dispatch/approve-command.js';
import type { RunSummary } from '../../../app/dispatch/summary.js';
import { shownExactly } from '../../../app/dispatch/text.js';
import type { Alert } from '../../../app/reports/report-attention.js';
import { ASKS, capInWords, isLong } from '../../../app/wording/alerts.js';
import { isReached } from '../../../app/wording/meters.js';
import { duration } from '../../../app/wording/words.js';
import { CONFIRM_COMMAND } from '../../../domain/money/caps.js';
import { columns } from '../../terminal/table.js';
import { printable, type Terminal } from '../../terminal/terminal.js';

function runText({ id, model, project, approval, silentSeconds = 0 }: RunSummary): string[] {
  const run = printable(`Run ${id} (${model}, in ${project})`);
  const commands = columns(commandsFor({ id, approval }), { indent: 2 });
  if (!approval) return [`${run} has been silent for ${duration(silentSeconds * 1000)}.`, commands];
  const { kind, text } = approval;
  if (isLong(text)) return [`${run} asks for something too long to show here.`, `  To read it: sonata tail ${id}`];
  return [`${run} asks ${ASKS[kind]}:`, shownExactly(text), commands];
}

export function alertView(alert: Alert, { paint }: Terminal): string {
  if ('run' in alert)
    return `${paint('yellow', alert.kind === 'approval' ? 'Approval:' : 'Stalled:')} ${runText(alert.run).join('\n')}`;
  if (alert.kind === 'cap') return `${paint(isReached(alert) ? 'red' : 'yellow', 'Cap:')} ${capInWords(alert)}`;
  return alert.kind === 'unconfirmed'
    ? `${paint('yellow', 'Budget:')} ${alert.message} If the change is yours, run \`${CONFIRM_COMMAND}\`.`
    : `${paint('red', 'Problem:')} ${alert.message}`;
}
