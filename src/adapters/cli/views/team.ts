import type { CapChange } from '../../../app/team/membership.js';
import { ownMeters, type SharedSpend, type TeamToday } from '../../../app/team/team-today.js';
import { isReached, spendInWords } from '../../../app/wording/meters.js';
import { oldFigures } from '../../../app/wording/team.js';
import { count, priced } from '../../../app/wording/words.js';
import { formatUsd } from '../../../domain/money/amounts.js';
import { columns } from '../../terminal/table.js';
import type { Terminal } from '../../terminal/terminal.js';
import { meterText } from './meter.js';

const SHARED = [
  ['Shared', "Your name. Each call's time, model, gateway, role, tier, tokens, cost and outcome,"],
  ['', "with the ids of its session and agent, and its repository's name. Trial results."],
  ['Never shared', "Prompts, replies, code, keys, gateways' messages and local paths."],
];

/** The team's meter and this member's, as rows of a status. */
export const teamRows = (today: TeamToday, now: number, terminal: Terminal): string[][] =>
  ownMeters(today).map((meter) => [
    'Today',
    meterText(meter, meter.scope === 'team' ? 'in the team' : `as ${today.member}`, now, terminal),
  ]);

export const teamProblem = ({ problem }: TeamToday, { paint }: Terminal): string | false =>
  problem !== undefined && `${paint('red', 'Problem:')} ${oldFigures(problem)}`;

const memberRow = (member: TeamToday['members'][number]): string[] => [
  member.name,
  formatUsd(member.spentUsd),
  priced(member.reservedUsd),
  member.capUsd === undefined ? '' : formatUsd(member.capUsd),
  [spendInWords(member).counted, isReached(member) && 'cap reached'].filter(Boolean).join(', '),
];

export function teamView(today: TeamToday, terminal: Terminal): string {
  const { database, member, members, unsent } = today;
  const headings = ['member', 'today', 'reserved', 'cap'].map((heading) => terminal.paint('bold', heading));
  return [
    columns([
      ['Database', database],
      ['Member', member],
      ...teamRows(today, Date.now(), terminal),
      ['Unsent', unsent > 0 ? `${count(unsent, 'row')}, kept until the database takes them` : 'nothing'],
    ]),
    teamProblem(today, terminal),
    members.length > 0 && columns([headings, ...members.map(memberRow)], { alignRight: [1, 2, 3] }),
  ]
    .filter(Boolean)
    .join('\n\n');
}

export const joinedView = (today: TeamToday, terminal: Terminal): string =>
  [
    `Joined the team at ${today.database} as ${today.member}. Calls are shared from now on, until \`sonata team leave\`.`,
    columns([...SHARED, ...teamRows(today, Date.now(), terminal)]),
  ].join('\n\n');

export function capView({ capped, capUsd, team, members, problem }: CapChange, { paint }: Terminal): string {
  const who = capped ?? 'The team';
  if (capUsd === undefined) return `${who} now has no daily cap.`;
  const done = `${who} now has a daily cap of ${formatUsd(capUsd)}`;
  const meter: SharedSpend | undefined = capped === undefined ? team : members?.find(({ name }) => name === capped);
  if (!team || !meter) return `${done}.\nToday's spend cannot be shown. ${problem ?? ''}`;
  const { spent, counted } = spendInWords(meter);
  return [
    `${done}, and has spent ${spent} today${counted ? ` (${counted})` : ''}.`,
    isReached(meter) && paint('red', 'The cap is reached, so metered models are refused until 00:00 UTC.'),
    capUsd > (team.capUsd ?? Infinity) && `The team's cap of ${formatUsd(team.capUsd ?? 0)} is lower, and binds too.`,
  ]
    .filter(Boolean)
    .join('\n');
}

export function leftView(unsent: number | undefined): string {
  const left = "Left the team, and forgot its URL. This machine's own ledger is whole.";
  if (unsent === 0) return left;
  const lost =
    unsent === undefined ? 'Its file was damaged, so any rows that were still waiting' : count(unsent, 'row');
  return `${left}\n${lost} could not be sent, so the team's figures lack that spend until you join it again under the same name.`;
}
