import type { Lease } from './leases.js';

/** How often a process renews its lease, and looks at the others'. */
export const BEAT_MS = 500;
/** Beats are counted, not timed, so neither a clock that is set nor a machine's sleep makes a lease lapse. */
const BEATS_TO_LAPSE = 8;
const LATE_MS = BEAT_MS + 100;

interface Sighting {
  readonly lease: Lease;
  readonly missed: number;
  readonly wasRenewed: boolean;
}

/** What one process has seen of other processes' leases. */
export class LeaseWatch {
  #seen: Sighting[] = [];

  /** `beats` is 1 for the look that each beat takes, and 0 for any other. */
  see(leases: readonly Lease[], beats: 0 | 1): void {
    this.#seen = leases.map((lease) => {
      const before = this.#seen.find((sighting) => sighting.lease.id === lease.id);
      return before?.lease.renewals === lease.renewals
        ? { ...before, missed: before.missed + beats }
        : { lease, missed: 0, wasRenewed: before !== undefined };
    });
  }

  /** While the ledger cannot be written, nobody can renew. */
  excuse(): void {
    this.#seen = this.#seen.map((sighting) => ({ ...sighting, missed: 0 }));
  }

  get isEmpty(): boolean {
    return this.#seen.length === 0;
  }

  get hasMisses(): boolean {
    return this.#seen.some(({ missed }) => missed > 0);
  }

  get lapsed(): Lease[] {
    return this.#seen.filter(({ missed }) => missed >= BEATS_TO_LAPSE).map(({ lease }) => lease);
  }

  /** Whether a holder may be dead. The time of day can raise the doubt, but never decides it. */
  hasDoubts(now: number): boolean {
    return this.#seen.some(
      ({ lease, missed, wasRenewed }) => missed > 1 || (!wasRenewed && Math.abs(now - lease.renewedAt) > LATE_MS),
    );
  }
}
