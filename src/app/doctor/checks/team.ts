import { isLeft } from 'fp-ts/lib/Either.js';
import { formatUsd } from '../../../domain/money/amounts.js';
import { ownMeters, teamToday, type ShownMeter } from '../../team/team-today.js';
import { isReached, reachedInWords } from '../../wording/meters.js';
import { count } from '../../wording/words.js';
import type { Check } from '../check.js';
import { failureFrom, fine, note, type Finding } from '../finding.js';

function reachedCap(meter: ShownMeter): Finding[] {
  const fix = "Wait, or ask the team's admin to raise it with `sonata team cap`.";
  return isReached(meter) ? [note('team', `the ${meter.scope}'s ${reachedInWords(meter)}`, fix)] : [];
}

export const checkTeam: Check = async (ports) => {
  const read = await teamToday(ports, 'fresh');
  if (isLeft(read)) return [failureFrom('team', read.left.message, 'Run `sonata team join --as NAME` again.')];
  if (!read.right) return [];
  const { database, member, team, unsent, problem } = read.right;
  const meters = ownMeters(read.right);
  if (problem === undefined)
    return [
      fine('team', `joined as ${member} at ${database}; the team has spent ${formatUsd(team.spentUsd)} today`),
      ...meters.flatMap(reachedCap),
    ];
  const found = failureFrom('team', problem, "Ask the team's admin whether the database is up.");
  const effects = [
    meters.some(({ capUsd }) => capUsd !== undefined) && 'metered models are refused meanwhile, as there is a cap',
    unsent > 0 && `${count(unsent, 'row')} still to send`,
  ];
  return [{ ...found, detail: [found.detail.replace(/\.$/, ''), ...effects].filter(Boolean).join('; ') }];
};
