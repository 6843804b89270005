/** Long enough for a database to restart or a laptop to change networks. What a run spends meanwhile is sent later. */
const GRACE_MS = 30_000;

/** How long a run has gone without the database that holds its team's cap. */
export class TeamOutage {
  #hasAnswered = false;
  #since: number | undefined;

  noteAnswer(): void {
    this.#hasAnswered = true;
    this.#since = undefined;
  }

  /** Notes a failure, and says whether a run that had begun with the database may still hope for it. */
  isBrief(now: number): boolean {
    this.#since ??= now;
    return this.#hasAnswered && Math.abs(now - this.#since) < GRACE_MS;
  }
}
