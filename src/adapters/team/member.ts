import { right } from 'fp-ts/lib/Either.js';
import type { Nanos, Result, TeamLedger, TeamStanding } from '../../ports/index.js';
import type { CurrentTeam } from './current-team.js';
import { asOf } from './figures.js';
import type { Membership } from './membership.js';
import type { SideQueries } from './side-queries.js';

/** For a migration or a report. */
const LONG_QUERY_MS = 600_000;
const CAP_QUERY_MS = 5000;
/** How long a backlog is sent before a look at the figures, and before a report or leaving. */
const BRIEF_SEND_MS = 2000;
const LONG_SEND_MS = 30_000;

/** What the user does as a team's member. What needs no database loads no driver. */
export class Member {
  #loading: Promise<SideQueries> | undefined;

  constructor(private readonly currentTeam: CurrentTeam) {}

  async join(url: string, member: string): Promise<Result<TeamStanding>> {
    const { file, local } = this.currentTeam;
    const before = file.read();
    if (before._tag === 'Left') return before;
    // A join that fails must not leave the machine joined.
    const ledger = await local.outbox.unsent('');
    if (ledger._tag === 'Left') return ledger;
    const sideQueries = await this.#sideQueries();
    const enrolled = await sideQueries.use(
      url,
      LONG_QUERY_MS,
      async (team, { url, database }): Promise<Result<Membership>> => {
        const joined = await team.join(member);
        if (joined._tag === 'Left') return joined;
        const replied = await team.exchange({ member, lease: crypto.randomUUID() });
        if (replied._tag === 'Left') return replied;
        const [{ now, team: total, members }, joinedAt] = [replied.right, Date.now()];
        const seen = { reading: { database: now, machine: joinedAt }, team: total, members };
        return right({ version: 1, url, database, member, address: `${joined.right} ${member}`, joinedAt, seen });
      },
    );
    if (enrolled._tag === 'Left') return enrolled;
    const next = enrolled.right;
    if (before.right && before.right.address !== next.address) await this.#sendAll(before.right, LONG_SEND_MS);
    const written = await file.write((old) =>
      old?.address === next.address ? { ...next, joinedAt: old.joinedAt } : next,
    );
    if (written._tag === 'Left') return written;
    this.currentTeam.membership();
    await local.outbox.putBack(next.address);
    await this.#sendAll(next, BRIEF_SEND_MS);
    return this.standing(next, 'known');
  }

  /** What stays unsent stays in the outbox, for the day that the machine joins again. */
  async leave(membership: Membership): Promise<Result<{ readonly unsent: number }>> {
    await this.#sendAll(membership, LONG_SEND_MS);
    const unsent = await this.currentTeam.local.outbox.unsent(membership.address);
    if (unsent._tag === 'Left') return unsent;
    const removed = await this.currentTeam.file.remove();
    this.currentTeam.membership();
    return removed._tag === 'Left' ? removed : right({ unsent: unsent.right.entries });
  }

  async standing(membership: Membership, freshness: 'fresh' | 'known'): Promise<Result<TeamStanding>> {
    if (freshness === 'fresh') await (await this.currentTeam.loop(membership)).sendAll(BRIEF_SEND_MS);
    const unsent = await this.currentTeam.local.outbox.unsent(membership.address);
    if (unsent._tag === 'Left') return unsent;
    const { database, member } = membership;
    const { resetsAt, team, members, problem } = asOf(this.currentTeam.seen(membership), Date.now());
    return right({ database, member, resetsAt, team, members, unsent: unsent.right.entries, problem });
  }

  async setCap(membership: Membership, amount: Nanos | undefined, name?: string): Promise<Result<void>> {
    const sideQueries = await this.#sideQueries();
    const set = await sideQueries.use(membership.url, CAP_QUERY_MS, (team) => team.setCap(amount, name));
    // The cap stands, whether or not this machine gets to see it now.
    if (set._tag === 'Right') await this.standing(membership, 'fresh');
    return set;
  }

  async ledger(membership: Membership): Promise<Result<TeamLedger>> {
    const sent = await (await this.currentTeam.loop(membership)).sendAll(LONG_SEND_MS);
    if (sent._tag === 'Left') return sent;
    const [{ createTeamLedger }, sideQueries] = [await import('./ledger.js'), await this.#sideQueries()];
    return right(createTeamLedger((work) => sideQueries.query(membership, LONG_QUERY_MS, work)));
  }

  async close(): Promise<void> {
    await (await this.#loading)?.close();
  }

  #sideQueries(): Promise<SideQueries> {
    return (this.#loading ??= import('./side-queries.js').then(({ SideQueries }) => new SideQueries()));
  }

  /** Before the machine parts from a team, and as it joins one. */
  async #sendAll(membership: Membership, ms: number): Promise<void> {
    const sent = await (await this.currentTeam.loop(membership)).sendAll(ms);
    if (sent._tag === 'Right')
      await (await this.#sideQueries()).sendOutcomes(membership, this.currentTeam.local.outcomes);
  }
}
