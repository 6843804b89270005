import type { Outcomes, Result } from '../../ports/index.js';
import type { Recipient } from '../store/outbox.js';
import { createStore, type SqlStore } from '../store/sql-store.js';
import type { Paths } from '../system/paths.js';
import { statePath } from '../system/state-files.js';
import type { Link } from './link.js';
import { membershipFile, type Membership, type MembershipFile, type Seen } from './membership.js';

const WATCH_MS = 250;

/** A link that cannot be loaded fails the next reservation. */
export const ignore = (): void => undefined;

/** One process's place in whichever team its machine is in. */
export class Seat {
  readonly file: MembershipFile;
  readonly local: SqlStore;
  #current: { readonly address: string; readonly loading: Promise<Link>; link?: Link } | undefined;
  #outcomes: { readonly key: string; readonly loading: Promise<Outcomes> } | undefined;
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
    loading.then((link) => (current.link = link), ignore);
    if (this.#isClosed) this.#unlink();
    return loading;
  }

  follow(): Promise<void> | undefined {
    if (this.#isClosed) return undefined;
    this.#watch ??= setInterval(() => void this.follow(), WATCH_MS).unref();
    const read = this.membership();
    if (read._tag === 'Left' || !read.right) return undefined;
    const link = this.#current?.link;
    return link ? link.starting : this.link(read.right).then(({ starting }) => starting, ignore);
  }

  outcomes(): Outcomes | Promise<Outcomes> {
    this.membership();
    const membership = this.#lastRead;
    if (!membership) return this.local.outcomes;
    const key = `${membership.address} ${membership.url}`;
    if (this.#outcomes?.key !== key) {
      const loading = import('./errands.js').then(({ outcomesInTeam }) =>
        outcomesInTeam(this.local.outcomes, membership),
      );
      this.#outcomes = { key, loading };
    }
    return this.#outcomes.loading;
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
