import { setTimeout as sleep } from 'node:timers/promises';
import type { Result } from '../../ports/index.js';
import type { Terminal } from '../terminal/terminal.js';

const REFRESH_MS = 1000;

/** Shows a report again whenever its text changes, until the user interrupts or a reading fails. */
export async function watch<A>(
  terminal: Terminal,
  read: () => Promise<Result<A>>,
  render: (value: A) => string,
): Promise<Result<never>> {
  let shown = '';
  for (;;) {
    const value = await read();
    if (value._tag === 'Left') return value;
    const text = render(value.right);
    if (text !== shown) terminal.redraw(text);
    shown = text;
    await sleep(REFRESH_MS);
  }
}
