// What keeps the router from serving, as every command and the hook say it.
import type { RouterFault, RunningRouter } from '../../ports/index.js';

export interface Trouble {
  readonly cause: string;
  readonly fix: string;
}

export const inFull = ({ cause, fix }: Trouble): string => `${cause.charAt(0).toUpperCase()}${cause.slice(1)}. ${fix}`;

export const portTaken = (port: number, holder: string, machinePath: string): Trouble => ({
  cause: `port ${port} is held by ${holder}`,
  fix: `To move sonata's router to a free port, run \`sonata init\`; or set [native.ports] router in ${machinePath} and run \`sonata sync\`.`,
});

const RESTART = 'Run `sonata restart`.';

const FAULTS: Readonly<Record<RouterFault, Trouble>> = {
  frozen: { cause: 'is frozen: it holds its port and does not answer', fix: RESTART },
  'state-gone': { cause: 'is running, but its state folder is gone', fix: 'Run `sonata restart`, then `sonata sync`.' },
  outdated: { cause: 'is that of an older sonata', fix: RESTART },
  'no-token': {
    cause: "cannot read or write its token, so it passes only Claude's own requests",
    fix: 'Free some disk space, or mend token.json in the state folder. Then run `sonata sync`.',
  },
};

export const faultOf = ({ pid, fault }: RunningRouter): Trouble | undefined =>
  fault && { ...FAULTS[fault], cause: `the router (pid ${pid}) ${FAULTS[fault].cause}` };
