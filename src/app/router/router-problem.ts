// What keeps the router from serving, as every command and the hook say it.
import type { RouterProblemKind, RunningRouter } from '../../ports/index.js';

export interface RouterProblem {
  readonly cause: string;
  readonly fix: string;
}

export const inFull = ({ cause, fix }: RouterProblem): string =>
  `${cause.charAt(0).toUpperCase()}${cause.slice(1)}. ${fix}`;

export const portTaken = (port: number, holder: string, machinePath: string): RouterProblem => ({
  cause: `port ${port} is held by ${holder}`,
  fix: `To move sonata's router to a free port, run \`sonata init\`; or set [native.ports] router in ${machinePath} and run \`sonata sync\`.`,
});

const RESTART = 'Run `sonata restart`.';

const PROBLEMS: Readonly<Record<RouterProblemKind, RouterProblem>> = {
  frozen: { cause: 'is frozen: it holds its port and does not answer', fix: RESTART },
  'state-gone': { cause: 'is running, but its state folder is gone', fix: 'Run `sonata restart`, then `sonata sync`.' },
  outdated: { cause: 'is that of an older sonata', fix: RESTART },
  'no-token': {
    cause: "cannot read or write its token, so it passes only Claude's own requests",
    fix: 'Free some disk space, or mend token.json in the state folder. Then run `sonata sync`.',
  },
};

export const problemOf = ({ pid, fault }: RunningRouter): RouterProblem | undefined =>
  fault && { ...PROBLEMS[fault], cause: `the router (pid ${pid}) ${PROBLEMS[fault].cause}` };
