import { formatUsd } from '../../domain/money/amounts.js';
import { isReached, type CappedSpend } from './meters.js';
import { count } from './words.js';

export interface NearCap extends Required<CappedSpend> {
  readonly kind: 'cap';
  readonly scope: keyof typeof CAPS;
}

const CAPS = { machine: 'machine cap', project: 'project cap', team: 'team cap', member: 'your team cap' };
const OWNERS = { machine: "This machine's", project: "This project's", team: "The team's", member: 'Your own' };

const BRIEFLY = {
  approval: (times: number) => `${count(times, 'approval')} waiting`,
  stall: (times: number) => `${count(times, 'run')} stalled`,
  config: () => 'config broken',
  unconfirmed: () => 'budget change unconfirmed',
  problem: () => 'problem',
};

/** Rounded down, so that only a cap that is reached says 100%. */
const standing = (cap: NearCap): string =>
  isReached(cap) ? 'reached' : `at ${Math.floor((100 * cap.countedUsd) / cap.capUsd + 1e-9)}%`;

export const capInWords = (cap: NearCap): string =>
  `${OWNERS[cap.scope]} daily cap${cap.scope === 'member' ? ' in the team' : ''} is ${standing(cap)}: ` +
  `it counts ${formatUsd(cap.countedUsd)} of ${formatUsd(cap.capUsd)}. ` +
  `${isReached(cap) ? 'Metered' : 'At the cap, metered'} models are refused until 00:00 UTC.`;

/** For a tab's title and the status line: `2 approvals waiting, machine cap at 85%`. */
export function alertsInBrief(alerts: readonly (NearCap | { readonly kind: keyof typeof BRIEFLY })[]): string {
  const phrases = alerts.map((alert) =>
    alert.kind === 'cap'
      ? `${CAPS[alert.scope]} ${standing(alert)}`
      : BRIEFLY[alert.kind](alerts.filter(({ kind }) => kind === alert.kind).length),
  );
  return [...new Set(phrases)].join(', ');
}

const MOST_SHOWN = { lines: 12, characters: 1000 };

/** Too long to stand among other news. No command may answer an approval that is shown only in part. */
export const isLong = (text: string): boolean =>
  text.length > MOST_SHOWN.characters || text.split('\n').length > MOST_SHOWN.lines;

export const ASKS = { command: 'to run this command', edit: 'to make this edit', other: 'for this' };
