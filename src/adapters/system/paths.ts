import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';

export const CONFIG_NAME = 'sonata.toml';

export interface Paths {
  readonly home: string;
  readonly machineConfig: string;
  /** Keys, the token, the ledger, caches and logs. */
  readonly state: string;
}

export function machinePaths(home: string = homedir(), env: NodeJS.ProcessEnv = process.env): Paths {
  // The XDG specification says to ignore a relative path.
  const stateHome = env.XDG_STATE_HOME && isAbsolute(env.XDG_STATE_HOME) ? env.XDG_STATE_HOME : undefined;
  return {
    home,
    machineConfig: join(home, '.config', 'sonata', CONFIG_NAME),
    state: join(stateHome ?? join(home, '.local', 'state'), 'sonata'),
  };
}

/** Names the router that last started, or holds `null` after `sonata stop`. */
export const routerRecordPath = ({ state }: Pick<Paths, 'state'>): string => join(state, 'router.json');
