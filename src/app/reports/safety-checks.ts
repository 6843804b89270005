import { isRight } from 'fp-ts/lib/Either.js';
import type { Needs } from '../../ports/index.js';
import { claudeUsage, type Volume } from './claude-usage.js';

const DAY_MS = 86_400_000;

/** The calls that Claude Code's own classifier made on this machine in the past day, if the ledger has any. */
export async function recentSafetyChecks({ clock, store }: Needs<'clock' | 'store'>): Promise<Volume | undefined> {
  const usage = await claudeUsage(store, { since: clock.now() - DAY_MS });
  const checks = isRight(usage) ? usage.right?.byKind.safety : undefined;
  return checks?.requests ? checks : undefined;
}
