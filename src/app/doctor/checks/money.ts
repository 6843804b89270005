import { isLeft, isRight } from 'fp-ts/lib/Either.js';
import { shellWord } from '../../../domain/config/shell-word.js';
import { machineConfigBeside } from '../../../domain/config/surroundings.js';
import { formatUsd } from '../../../domain/money/amounts.js';
import { CONFIRM_COMMAND } from '../../../domain/money/caps.js';
import { spendToday, unconfirmedNotice, type DailySpend } from '../../reports/spend-today.js';
import { isReached, reachedInWords } from '../../wording/meters.js';
import type { Check } from '../check.js';
import { failure, failureFrom, fine, note, run, type Finding } from '../finding.js';
import { priceFindings } from '../price-findings.js';

const unpricedIn = ({ unpricedTokens = 0 }: Partial<DailySpend> = {}): string =>
  unpricedTokens > 0 ? `; ${unpricedTokens.toLocaleString('en-US')} unpriced tokens count against no cap` : '';

function reachedCap(spend: DailySpend): Finding[] {
  const fix = `Wait, or raise \`daily_usd\` under [budget] in ${spend.file ?? ''}.`;
  return isReached(spend) ? [note('budget', `the ${reachedInWords(spend)}${unpricedIn(spend)}`, fix)] : [];
}

export const checkBudget: Check = async (ports, { directory }) => {
  const records = ports.capRecords.read();
  if (isLeft(records)) return [failureFrom('budget', records.left.message, 'Move the file aside.')];
  const notice = await unconfirmedNotice(ports, directory);
  return notice ? [note('budget', notice, `If the change is yours, run \`${CONFIRM_COMMAND}\`. If not, undo it.`)] : [];
};

export const checkLedger: Check = async (ports, { source, directory }) => {
  const { path, exists, unwritable } = await ports.probes.stateFile('ledger');
  if (unwritable) {
    const detail = `${unwritable} cannot be written, so work that costs money is refused`;
    return [failure('ledger', detail, `Make it yours and writable, as with \`chmod u+w ${shellWord(unwritable)}\`.`)];
  }
  // Opening it would make one.
  if (!exists) return [fine('ledger', 'no call has been recorded yet')];
  const spend = await spendToday(ports, source, directory);
  if (isLeft(spend)) {
    const { message } = spend.left;
    const command = `mv ${shellWord(path)} ${shellWord(`${path}.old`)}`;
    return [
      failureFrom(
        'ledger',
        message.replace('move it aside', () => `run \`${command}\``),
        run(command),
      ),
    ];
  }
  const spent = formatUsd(spend.right[0]?.spentUsd ?? 0);
  return [
    fine('ledger', `${spent} spent today on this machine${unpricedIn(spend.right[0])}`),
    ...spend.right.flatMap(reachedCap),
  ];
};

export const checkPrices: Check = async (ports, { source }) => {
  if (!source) return [];
  const [machine, grants] = [await machineConfigBeside(ports, source), await ports.credentials.trust()];
  return priceFindings({
    source,
    machine: isRight(machine) ? machine.right : undefined,
    grants: isRight(grants) ? grants.right : { origins: new Map(), projects: [] },
    catalog: await ports.catalog.models(),
    team: ports.store.teamCaps?.(),
  });
};
