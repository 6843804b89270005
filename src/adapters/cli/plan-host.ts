import type { Host } from '../../app/init/changes.js';
import { INTERRUPTED, type Terminal } from '../terminal/terminal.js';
import type { Context } from './command.js';

/** From here on Ctrl-C ends the process at once, except while files are being written. */
export function planHost<Summary>(
  { terminal, json }: Context,
  view: (summary: Summary, terminal: Terminal) => string,
): Host<Summary> {
  let isWriting = false;
  process.on('SIGINT', () => {
    if (isWriting) return;
    terminal.warn('\nsonata: Interrupted. Nothing was written.');
    process.exit(INTERRUPTED);
  });
  return {
    show: (summary) => (json ? terminal.warn : terminal.print)(view(summary, terminal)),
    uninterrupted(work) {
      // It stays set: after the writes there is only the report of them left.
      isWriting = true;
      return work();
    },
  };
}
