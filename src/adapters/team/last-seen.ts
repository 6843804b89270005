import type { Membership, MembershipFile, Seen } from './membership.js';

/** Figures change with every call, and are only for the page to show. Caps and problems are written at once. */
const FIGURES_EVERY_MS = 3000;
/** What another process wrote is the later reading, unless it is so far ahead that the database's clock was set back. */
const RACE_MS = 60_000;

const capsIn = ({ team, members }: Seen): string =>
  JSON.stringify([team.cap, members.flatMap(({ name, cap }) => (cap === undefined ? [] : [name, cap]))]);

const figuresIn = ({ team, members }: Seen): string => JSON.stringify([team, members]);

function later(own: Seen, stored: Seen): Seen {
  const lead = stored.reading.database - own.reading.database;
  return lead > 0 && lead < RACE_MS ? stored : own;
}

/** What this process last heard from its team's database, kept in `team.json` for the processes that follow. */
export class LastSeen {
  #own: Seen | undefined;
  #problem: string | undefined;
  #savedAt = -Infinity;
  #saving: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly joined: Membership,
    private readonly file: MembershipFile,
  ) {
    this.#problem = joined.seen.problem;
  }

  /** With the URL of the latest join, if that was to the same team. */
  get membership(): Membership {
    const read = this.file.read();
    return read._tag === 'Right' && read.right?.address === this.joined.address ? read.right : this.joined;
  }

  get value(): Seen {
    const { seen } = this.membership;
    return { ...(this.#own ? later(this.#own, seen) : seen), problem: this.#problem };
  }

  see(seen: Seen): void {
    const stored = this.membership.seen;
    const isUrgent = this.#problem !== undefined || capsIn(seen) !== capsIn(stored);
    [this.#own, this.#problem] = [seen, undefined];
    if (isUrgent || (performance.now() - this.#savedAt > FIGURES_EVERY_MS && this.#isUnsaved)) this.#save();
  }

  fail(problem: string): void {
    if (problem === this.#problem) return;
    this.#problem = problem;
    this.#save();
  }

  async close(): Promise<void> {
    if (this.#isUnsaved) this.#save();
    await this.#saving;
  }

  get #isUnsaved(): boolean {
    const [own, stored] = [this.value, this.membership.seen];
    return figuresIn(own) !== figuresIn(stored) || own.problem !== stored.problem;
  }

  /** Caps that could not be written differ from the file's, and so are written after the next exchange. */
  #save(): void {
    this.#savedAt = performance.now();
    this.#saving = this.#saving.then(async () => {
      if (this.#isUnsaved) await this.file.note(this.joined.address, () => this.value);
    });
  }
}
