// Every machine's store. Until the machine joins a team, it only looks whether `team.json` is there.
import { right } from 'fp-ts/lib/Either.js';
import { isTeamAccount } from '../../domain/money/team-accounts.js';
import type { Result, Store, TeamCaps } from '../../ports/index.js';
import type { Recipient } from '../store/outbox.js';
import { createStore, type SqlStore } from '../store/sql-store.js';
import type { Paths } from '../system/paths.js';
import { statePath } from '../system/state-files.js';
import { capsOf } from './figures.js';
import type { Link } from './link.js';
import { membershipFile, type Membership, type MembershipFile, type Seen } from './membership.js';

const WATCH_MS = 250;
/** While `team.json` cannot be read there may be a cap, so calls ask for room, and are told of the file. */
const UNKNOWN_CAPS: TeamCaps = { member: '', teamCap: Number.MAX_SAFE_INTEGER };

/** One process's place in whichever team its machine is in. */
export class Seat {
  readonly file: MembershipFile;
  readonly local: SqlStore;
  #current: { readonly address: string; readonly loading: Promise<Link>; link?: Link } | undefined;
  #lastRead: Membership | undefined;
  #closing: Promise<unknown> = Promise.resolve();
  #watch: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(paths: Pick<Paths, 'state'>) {
    this.file = membershipFile(statePath(paths, 'team'));
    this.local = createStore(paths, undefined, (time) => this.#recipientAt(time));
  }

  membership(): Result<Membership | undefined> {
    const read = this.file.read();
    if (read._tag === 'Right') this.#lastRead = read.right;
    if (this.#current && this.#current.address !== this.#lastRead?.address) this.#unlink();
    return read;
  }

  seen({ address, seen }: Membership): Seen {
    return (this.#current?.address === address ? this.#current.link?.seen : undefined) ?? seen;
  }

  /** The first use connects. */
  link(membership: Membership): Promise<Link> {
    if (this.#current?.address === membership.address) return this.#current.loading;
    this.#unlink();
    const loading = import('./link.js').then(({ Link }) => new Link(membership, this.file, this.local));
    const current: { address: string; loading: Promise<Link>; link?: Link } = { address: membership.address, loading };
    this.#current = current;
    loading.then(
      (link) => (current.link = link),
      () => undefined,
    );
    if (this.#isClosed) this.#unlink();
    return loading;
  }

  follow(): Promise<void> | undefined {
    if (this.#isClosed) return undefined;
    this.#watch ??= setInterval(() => void this.follow(), WATCH_MS).unref();
    const read = this.membership();
    if (read._tag === 'Left' || !read.right) return undefined;
    const link = this.#current?.link;
    return link ? link.starting : this.link(read.right).then(({ starting }) => starting);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearInterval(this.#watch);
    this.#unlink();
    await this.#closing;
    await this.local.close();
  }

  #unlink(): void {
    this.#closing = Promise.allSettled([this.#closing, this.#current?.loading.then((link) => link.close())]);
    this.#current = undefined;
  }

  /** A call that began before the machine joined is not the team's, unless the clock has been set back since. */
  #recipientAt(time: number): Recipient | undefined {
    this.membership();
    const membership = this.#lastRead;
    if (!membership || (time < membership.joinedAt && membership.joinedAt <= Date.now())) return undefined;
    return { address: membership.address, reading: this.seen(membership).reading };
  }
}

export interface JoinableStore extends SqlStore, Required<Pick<Store, 'teamCaps' | 'followTeam'>> {
  readonly seat: Seat;
}

export function createJoinableStore(paths: Pick<Paths, 'state'>): JoinableStore {
  const seat = new Seat(paths);
  const { local } = seat;
  return {
    ...local,
    seat,
    async reserve(start, accounts, decide, patience) {
      const read = seat.membership();
      if (read._tag === 'Right' && read.right)
        return (await seat.link(read.right)).store.reserve(start, accounts, decide, patience);
      if (read._tag === 'Right') return local.reserve(start, accounts, decide, patience);
      const { storeInTeam, unreachable } = await import('./team-store.js');
      return storeInTeam(local, unreachable(read.left)).reserve(start, accounts, decide, patience);
    },
    async settle(start, accounts, decide, patience) {
      const settled = await local.settle(start, accounts, decide, patience);
      const read = seat.membership();
      if (settled._tag === 'Right' && read._tag === 'Right' && read.right)
        void seat.link(read.right).then((link) => link.settled(start.id));
      return settled;
    },
    async balances(accounts) {
      const read = accounts.some(isTeamAccount) ? seat.membership() : right(undefined);
      if (read._tag === 'Left') return read;
      if (!read.right) return local.balances(accounts);
      return (await seat.link(read.right)).store.balances(accounts);
    },
    teamCaps() {
      const read = seat.membership();
      if (read._tag === 'Left') return UNKNOWN_CAPS;
      return read.right && capsOf(seat.seen(read.right), read.right.member);
    },
    followTeam: () => seat.follow(),
    close: () => seat.close(),
  };
}
