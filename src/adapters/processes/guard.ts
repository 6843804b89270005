import { spawn } from 'node:child_process';

/** Waits for a line. If the pipe closes without one, the supervisor has died, and the command runs. */
const SCRIPT = 'read -r line || exec "$@"';

/** Has `command` run, from outside this process and its group, should it die before the returned function is called. */
export function guardWith(command: readonly string[]): () => Promise<void> {
  const guard = spawn('/bin/sh', ['-c', SCRIPT, 'sonata-guard', ...command], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // Without its guard, an abandoned run is ended by the next command that looks at it.
  guard.on('error', () => undefined).stdin.on('error', () => undefined);
  return () => new Promise((resolve) => guard.stdin.end('\n', resolve));
}
