import { CLIENT_VERDICTS_END, haveClientVerdictsEnded } from '../client/auto-mode.js';

export const CHOOSE_JUDGE = 'Run `sonata init` to choose a judge: a model that takes over that safety decision.';

export const WITHOUT_VERDICT =
  "you are asked about each of an agent's commands that needs a check, and unattended it is refused";

/** How auto mode fares with no judge. `measured` is what the checks have cost, where the ledger knows. */
export function withoutJudge(now: number, measured?: string): string {
  if (haveClientVerdictsEnded(now))
    return `no judge, and Claude Code's own classifier ended on ${CLIENT_VERDICTS_END}, so ${WITHOUT_VERDICT}`;
  const cost = `a Claude call of about 146 KB, your own conversation's too${measured ? ` (${measured})` : ''}`;
  return `no judge, so each safety check is ${cost}. From ${CLIENT_VERDICTS_END}, ${WITHOUT_VERDICT}`;
}
