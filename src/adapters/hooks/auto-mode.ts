import { AUTO_MODE_SERVER } from '../../app/client/client-env.js';
import type { Paths } from '../system/paths.js';
import { machineValue } from './machine-config.js';

export const namesJudge = (paths: Paths): boolean => machineValue(['claude', 'judge'], paths) !== undefined;

function causeAndFix(hasJudge: boolean): [cause: string, fix: string] {
  const choose = 'Choose a judge with `sonata init`';
  if (process.env[AUTO_MODE_SERVER] === '0')
    return hasJudge
      ? [
          `Claude Code's own classifier gave none, and ${AUTO_MODE_SERVER}=0 leaves your judge unused`,
          'Run `sonata doctor` and restart Claude Code',
        ]
      : ["Claude Code's own classifier gave none", choose];
  return hasJudge
    ? ['the judge gave none', 'See why with `sonata status`']
    : ["only Anthropic's replies carry one, and you have named no judge", choose];
}

export function noVerdictNotice(agent: string, tool: string, paths: Paths): string {
  const [cause, fix] = causeAndFix(namesJudge(paths));
  return `Auto mode refused a ${tool} call by ${agent} for want of a safety verdict: ${cause}. sonata never makes one up. ${fix}, or add an allow rule for the call.`;
}
