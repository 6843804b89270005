import type { Outcomes, Result } from '../../ports/index.js';
import type { Recipient } from '../store/outbox.js';
import { createStore, type SqlStore } from '../store/sql-store.js';
import type { Paths } from '../system/paths.js';
import { statePath } from '../system/state-files.js';
import type { ExchangeLoop } from './exchange-loop.js';
import { membershipFile, type Membership, type MembershipFile, type Seen } from './membership.js';

const WATCH_MS = 250;

/** A loop that cannot be loaded fails the next reservation. */
export const ignore = (): void => undefined;

/** Follows `team.json`, and keeps this process in touch with the team that it names. */
export class CurrentTeam {
  readonly file: MembershipFile;
  readonly local: SqlStore;
  #current: { readonly address: string; readonly loading: Promise<ExchangeLoop>; loop?: ExchangeLoop } | undefined;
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
    if (this.#current && this.#current.address !== this.#lastRead?.address) this.#stopLoop();
    return read;
  }

  seen({ address, seen }: Membership): Seen {
    return (this.#current?.address === address ? this.#current.loop?.seen : undefined) ?? seen;
  }

  /** The first use connects. */
  loop(membership: Membership): Promise<ExchangeLoop> {
    if (this.#current?.address === membership.address) return this.#current.loading;
    this.#stopLoop();
    const loading = import('./exchange-loop.js').then(
      ({ ExchangeLoop }) => new ExchangeLoop(membership, this.file, this.local),
    );
    const current: { address: string; loading: Promise<ExchangeLoop>; loop?: ExchangeLoop } = {
      address: membership.address,
      loading,
    };
    this.#current = current;
    loading.then((loop) => (current.loop = loop), ignore);
    if (this.#isClosed) this.#stopLoop();
    return loading;
  }

  follow(): Promise<void> | undefined {
    if (this.#isClosed) return undefined;
    this.#watch ??= setInterval(() => void this.follow(), WATCH_MS).unref();
    const read = this.membership();
    if (read._tag === 'Left' || !read.right) return undefined;
    const loop = this.#current?.loop;
    return loop ? loop.starting : this.loop(read.right).then(({ starting }) => starting, ignore);
  }

  outcomes(): Outcomes | Promise<Outcomes> {
    this.membership();
    const membership = this.#lastRead;
    if (!membership) return this.local.outcomes;
    const key = `${membership.address} ${membership.url}`;
    if (this.#outcomes?.key !== key) {
      const loading = import('./side-queries.js').then(({ outcomesInTeam }) =>
        outcomesInTeam(this.local.outcomes, membership),
      );
      this.#outcomes = { key, loading };
    }
    return this.#outcomes.loading;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearInterval(this.#watch);
    this.#stopLoop();
    await this.#closing;
    await this.local.close();
  }

  #stopLoop(): void {
    this.#closing = Promise.allSettled([this.#closing, this.#current?.loading.then((loop) => loop.close())]);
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
