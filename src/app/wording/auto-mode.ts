import type { UsageTotals } from '../../domain/money/usage-totals.js';
import { CLIENT_VERDICTS_END, haveClientVerdictsEnded } from '../client/auto-mode.js';
import { costInWords, count } from './words.js';

export const CHOOSE_JUDGE = 'Run `sonata init` to choose a judge: a model that takes over that safety decision.';

export const WITHOUT_VERDICT = "an agent's command that needs a check waits for you, or unattended is refused";

type Checks = Pick<UsageTotals, 'requests' | 'pricedUsd' | 'coveredUsd' | 'unpricedTokens'>;

function spentOn({ requests, pricedUsd, coveredUsd, unpricedTokens }: Checks): string {
  const figures = [count(requests, 'check'), costInWords(pricedUsd, coveredUsd, unpricedTokens)];
  return ` In the past day: ${figures.filter(Boolean).join(', ')}.`;
}

/** How auto mode fares with no judge. `checks` are those of the past day. */
export function withoutJudge(now: number, checks?: Checks): string {
  if (haveClientVerdictsEnded(now))
    return `no judge, and Claude Code's own classifier ended on ${CLIENT_VERDICTS_END}. So ${WITHOUT_VERDICT}`;
  const cost = "each safety check is a Claude call of about 146 KB, your own conversation's too";
  return `no judge, so ${cost}.${checks ? spentOn(checks) : ''} From ${CLIENT_VERDICTS_END}, ${WITHOUT_VERDICT}`;
}
