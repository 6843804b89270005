// A supervisor shows that it lives by touching a file, which any process that shares the home can see.
import { readlinkSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { readIfPresent } from '../system/read-file.js';
import { unlessUnreadable } from './snapshot.js';

const RENEW_MS = 500;
const LOOK_MS = 100;

/** A process id means something only on its own machine, and in its own container. */
const thisPlace = (): string => `${hostname()} ${unlessUnreadable(() => readlinkSync('/proc/self/ns/pid')) ?? ''}`;

export const grantLease = (file: string): void => writeFileSync(file, thisPlace(), { mode: 0o600 });

export const isHeldElsewhere = (file: string): boolean => (readIfPresent(file) || thisPlace()) !== thisPlace();

/** Renews it for as long as this process runs. A touch needs no free space. */
export function holdLease(file: string): void {
  setInterval(() => unlessUnreadable(() => utimesSync(file, new Date(), new Date())), RENEW_MS).unref();
}

const renewedAt = (file: string): number | undefined => statSync(file, { throwIfNoEntry: false })?.mtimeMs;

export const wasRenewedWithin = (file: string, ms: number): boolean => Date.now() - (renewedAt(file) ?? 0) < ms;

/** When this process last saw each lease renewed, which spares it a wait at each look when two clocks differ. */
const witnessed = new Map<string, number>();

export interface Patience {
  /** How far from now, by the clock, the last renewal may be. */
  readonly doubtMs: number;
  /** How long a lease in doubt is watched. */
  readonly watchMs: number;
}

/** The clock can only raise a doubt, since sleep and a change of time move it too. Watching the lease settles it. */
export async function hasLapsed(file: string, { doubtMs, watchMs }: Patience): Promise<boolean> {
  const last = renewedAt(file);
  if (last === undefined || Math.abs(Date.now() - last) < doubtMs) return false;
  if (performance.now() - (witnessed.get(file) ?? -Infinity) < doubtMs) return false;
  for (let watched = 0; watched < watchMs; watched += LOOK_MS) {
    await sleep(LOOK_MS);
    if (renewedAt(file) === last) continue;
    witnessed.set(file, performance.now());
    return false;
  }
  return true;
}
