import { spawnSync } from 'node:child_process';

/** The output of macOS's `ps`, which outside a UTF-8 locale escapes every accent in a path. */
export function ps(...args: string[]): string {
  const env = { LC_ALL: 'en_US.UTF-8' };
  const { stdout, error } = spawnSync('/bin/ps', args, { env, encoding: 'utf8', maxBuffer: Infinity });
  if (error) throw error;
  return stdout;
}
