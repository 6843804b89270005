import { homedir } from 'node:os';
import type { Finding } from '../../../app/doctor/finding.js';
import type { Change } from '../../../app/init/changes.js';
import type { DropSummary } from '../../../app/init/drop-only.js';
import type { InitSummary } from '../../../app/init/init.js';
import type { ResetSummary } from '../../../app/reset/reset.js';
import type { UninstallSummary } from '../../../app/reset/uninstall.js';
import { budgetInWords } from '../../../app/wording/budget-in-words.js';
import { groupBy } from '../../../domain/money/tally.js';
import { columns } from '../../terminal/table.js';
import type { Terminal } from '../../terminal/terminal.js';

const MOST_CANDIDATES = 3;

const sections = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join('\n\n');

/** From the current folder where it can be, else from home. */
export function shortPath(path: string): string {
  const [here, home] = [`${process.cwd()}/`, `${homedir()}/`];
  if (here !== home && path.startsWith(here)) return path.slice(here.length);
  return path.startsWith(home) ? `~/${path.slice(home.length)}` : path;
}

/** Breaks at spaces. The later lines are indented to stand under the first one's text. */
function wrapped(lead: string, text: string, width: number): string {
  const lines =
    text.match(new RegExp(String.raw`\S.{0,${Math.max(20, width - lead.length - 2)}}(?=\s|$)|\S+`, 'g')) ?? [];
  return lead + lines.join(`\n${' '.repeat(lead.length)}`);
}

function changesView(changes: readonly Change[], { paint, columns: width }: Terminal): string {
  const lines = [...groupBy(changes, ({ path }) => path)].map(([path, parts]) => {
    const action = parts[0]?.action ?? 'update';
    const what = parts.flatMap((part) => part.what ?? []).join('; ');
    const line = wrapped(`  ${action}  `, shortPath(path) + (what && `  (${what})`), width);
    return line.replace(action, paint(action === 'delete' ? 'red' : 'green', action));
  });
  return [paint('bold', 'Files'), ...lines].join('\n');
}

const notesView = (notes: readonly string[], { paint, columns: width }: Terminal): string | false =>
  notes.length > 0 && [paint('yellow', 'Notes'), ...notes.map((note) => wrapped('  - ', note, width))].join('\n');

/** Agents with the same list share an entry. */
function agentsView(
  { agents, credit }: Pick<InitSummary, 'agents' | 'credit'>,
  { paint, columns: width }: Terminal,
): string {
  const entries = [...groupBy(agents, ({ candidates }) => candidates.join()).values()].flatMap((alike) => {
    const candidates = alike[0]?.candidates ?? [];
    const more = candidates.length > MOST_CANDIDATES ? [`${candidates.length - MOST_CANDIDATES} more`] : [];
    return [
      wrapped('  ', alike.map(({ name }) => name).join(', '), width),
      wrapped('      ', [...candidates.slice(0, MOST_CANDIDATES), ...more].join(' > '), width),
    ];
  });
  return [paint('bold', 'Agents'), ...entries, ...(credit ? [paint('dim', wrapped('  ', credit, width))] : [])].join(
    '\n',
  );
}

const budgetView = ({ budget }: InitSummary, { paint }: Terminal): string =>
  `${paint('bold', 'Spend cap')}\n  ${budgetInWords(budget) || 'none in this config (--daily-usd sets one)'}`;

export const initPlanView = (summary: InitSummary, terminal: Terminal): string =>
  `\n${sections(
    agentsView(summary, terminal),
    budgetView(summary, terminal),
    summary.changes.length > 0 && changesView(summary.changes, terminal),
    notesView(summary.notes, terminal),
  )}\n`;

export function initView(summary: InitSummary & { readonly firstCall?: Finding }, terminal: Terminal): string {
  const { changes, config, isRouted, isShadowed, firstCall, firstPrompt } = summary;
  const { paint, columns: width } = terminal;
  const outcome =
    changes.length === 0
      ? `Nothing to change: ${shortPath(config)} and its files are up to date.`
      : `${paint('green', 'Done.')} \`sonata doctor\` checks the set-up, and \`sonata reset\` undoes it.`;
  const verdict = firstCall?.ok ? 'The test call worked: the model' : 'The test call failed:';
  return sections(
    outcome,
    firstCall && wrapped('', `${verdict} ${firstCall.detail}. ${firstCall.fix ?? ''}`, width),
    `${firstCall?.ok === false ? 'Once that is put right, try' : 'Try'} it in a new session${isShadowed ? ', in a project with no sonata.toml' : ''}:\n  ${paint('bold', `${isRouted ? 'claude' : 'sonata code'} "${firstPrompt}"`)}`,
  );
}

export const dropPlanView = (summary: DropSummary, terminal: Terminal): string =>
  `${sections(agentsView(summary, terminal), changesView(summary.changes, terminal), notesView(summary.notes, terminal))}\n`;

export const dropView = ({ dropped, config }: DropSummary): string =>
  `Dropped ${dropped.join(', ')} from ${shortPath(config)}. Its gateways and their keys stay.`;

export function resetPlanView({ changes, kept, notes }: ResetSummary, terminal: Terminal): string {
  const rows = kept.map(({ path, what }) => [what, shortPath(path)]);
  return `${sections(
    changes.length > 0 && changesView(changes, terminal),
    rows.length > 0 && `${terminal.paint('bold', 'Kept')}\n${columns(rows, { indent: 2 })}`,
    notesView(notes, terminal),
  )}\n`;
}

export const resetView = ({ changes }: ResetSummary): string =>
  changes.length === 0
    ? "Nothing of sonata's was found at this scope."
    : 'Done. A session that is already open keeps using the router until you restart it.';

export function uninstallPlanView(summary: UninstallSummary, terminal: Terminal): string {
  const notes = [
    ...summary.failures,
    ...summary.notes,
    ...(summary.stopsRouter ? ['The router will be stopped.'] : []),
  ];
  return resetPlanView({ ...summary, notes }, terminal);
}

export function uninstallView({ changes, stopsRouter, failures }: UninstallSummary): string {
  if (failures.length > 0)
    return [
      'Not everything was removed:',
      ...failures.map((failure) => `  ${failure}`),
      'Correct that, and run this command again.',
    ].join('\n');
  if (changes.length === 0 && !stopsRouter) return "Nothing of sonata's was found in Claude Code's files.";
  return 'Done. Restart any open Claude Code session. If the package is still there, `npm uninstall --global sonata` removes it.';
}
