import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { HarnessOutcome } from '../../../ports/index.js';
import { messageOf } from '../../../ports/problem.js';

/** A question to a harness needs a private store, as a run does. */
export async function inScratch<A>(use: (scratch: string) => Promise<A>): Promise<A> {
  const scratch = await mkdtemp(join(tmpdir(), 'sonata-'));
  try {
    return await use(scratch);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

export const failureOf = (name: string, error: unknown): HarnessOutcome => ({
  kind: 'failed',
  message: `${name}: ${messageOf(error)}`,
});
