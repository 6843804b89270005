// Who gives auto mode's verdicts. Claude Code expects them inside each reply, and of themselves only Anthropic's have them.
import type { Variables } from '../../ports/index.js';
import { AUTO_MODE_SERVER, withoutRouting } from './client-env.js';

/** The day on which, by its own warning, Claude Code stops asking for verdicts itself. */
export const CLIENT_VERDICTS_END = '2027-02-16';

export const haveClientVerdictsEnded = (now: number): boolean => now >= Date.parse(CLIENT_VERDICTS_END);

/** They replace Anthropic's verdicts on the main thread too, so sonata asks for them only while nothing else serves. */
export const needsClientVerdicts = (hasJudge: boolean, now: number): boolean =>
  !hasJudge && !haveClientVerdictsEnded(now);

export const hasSonatasSwitch = (variables: Variables): boolean =>
  variables[AUTO_MODE_SERVER] !== withoutRouting(variables)[AUTO_MODE_SERVER];
