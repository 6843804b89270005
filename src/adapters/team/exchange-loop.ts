import { left, right } from 'fp-ts/lib/Either.js';
import { MEMBER_ACCOUNT, TEAM_ACCOUNT } from '../../domain/money/team-accounts.js';
import type { AttemptStart, Balances, Problem, Reservation, Result } from '../../ports/index.js';
import { fail, messageOf } from '../../ports/problem.js';
import type { SqlStore } from '../store/sql-store.js';
import { asOf, hopefully, metersSeen } from './figures.js';
import { LastSeen } from './last-seen.js';
import type { Membership, MembershipFile, Seen } from './membership.js';
import { Sender, type Call, type Delivery } from './sender.js';
import { sharedId } from './shared.js';
import { SideQueries } from './side-queries.js';
import { storeInTeam, type Met, type TeamHolds } from './team-store.js';

/** Between exchanges, so that a new cap arrives within a second. */
const BEAT_MS = 400;
/** After a refusal that will not clear by itself, such as a wrong password. */
const SLOW_BEAT_MS = 2000;
const ANSWER_MS = 3000;
/** How long a process waits for its first figures, and to send its last rows. */
const START_MS = 1000;
const CLOSE_MS = 2000;

async function within<A>(ms: number, work: Promise<A>): Promise<A | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((resolve) => (timer = setTimeout(() => resolve(undefined), ms)));
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}

/** One who waits for an exchange, with the call that needs room, if any. */
interface Waiter {
  readonly call?: Call;
  readonly timer: NodeJS.Timeout;
  readonly resolve: (result: Result<Delivery>) => void;
}

/** One process's exchanges with its team's database: one at a time, each with all that waits. */
export class ExchangeLoop implements TeamHolds {
  readonly store: ReturnType<typeof storeInTeam>;
  /** Set until the first exchange has ended, or has had its time. */
  starting: Promise<void> | undefined;
  readonly #sender: Sender;
  readonly #sideQueries = new SideQueries();
  readonly #lastSeen: LastSeen;
  /** In their order of arrival, until they are answered. */
  readonly #waiters = new Set<Waiter>();
  #problem: Problem | undefined;
  #isDue = false;
  #isBusy = false;
  #hasNews = false;
  #isClosed = false;
  #beat: NodeJS.Timeout | undefined;

  constructor(
    private readonly membership: Membership,
    file: MembershipFile,
    private readonly local: SqlStore,
  ) {
    this.#lastSeen = new LastSeen(membership, file);
    this.#sender = new Sender(() => this.#lastSeen.membership, local.outbox);
    this.store = storeInTeam(local, this);
    this.starting = within(START_MS, this.#next()).then(() => (this.starting = undefined));
  }

  get seen(): Seen {
    return this.#lastSeen.value;
  }

  hopeful(): Balances {
    return hopefully(metersSeen(asOf(this.seen, Date.now()), this.membership.member));
  }

  async ask(start: AttemptStart, reservation: Reservation): Promise<Result<Met>> {
    const delivered = this.#problem ? left(this.#problem) : await this.#next({ start, reservation });
    if (delivered._tag === 'Left') {
      this.#sender.withdraw(start.id);
      return fail('busy', delivered.left.message);
    }
    const met = delivered.right.reply.holds.find(({ id }) => id === sharedId(start.id));
    if (!met) return fail('busy', "The team's database did not say whether its caps have room.");
    const balances: Balances = (account) => (account === TEAM_ACCOUNT ? met.team : met.member);
    return right({ isTaken: met.isTaken, balances: withUnsent(balances, delivered.right) });
  }

  tell(start: AttemptStart, reservation: Reservation): void {
    if (TEAM_ACCOUNT in reservation.held) this.#sender.keep({ start, reservation });
  }

  withdraw(id: string): void {
    this.#sender.withdraw(id);
    this.#announce();
  }

  /** The call's row is in the outbox. */
  settled(id: string): void {
    this.#sender.release(id);
    this.#announce();
  }

  async balances(): Promise<Result<Balances>> {
    const delivered = this.#problem ? left(this.#problem) : await this.sendAll(ANSWER_MS);
    if (delivered._tag === 'Left') return fail('busy', delivered.left.message);
    const [meters, { rest }] = [metersSeen(this.seen, this.membership.member), delivered.right];
    const isInDoubt = [TEAM_ACCOUNT, MEMBER_ACCOUNT]
      .map(meters)
      .some(({ spent, cap = Infinity }) => spent < cap && spent + rest.amount >= cap);
    if (isInDoubt) return fail('busy', `The team's database has yet to get ${rest.entries} of this machine's rows.`);
    return right(withUnsent(meters, delivered.right));
  }

  /** Exchanges once, and again while rows are left and there is time. */
  async sendAll(ms: number): Promise<Result<Delivery>> {
    const deadline = performance.now() + ms;
    for (;;) {
      const delivered = await this.#next();
      if (delivered._tag === 'Left' || delivered.right.rest.entries === 0 || performance.now() > deadline)
        return delivered;
    }
  }

  async close(): Promise<void> {
    if (this.#hasNews && !this.#problem) await within(CLOSE_MS, this.sendAll(CLOSE_MS));
    this.#isClosed = true;
    clearTimeout(this.#beat);
    this.#answer(this.#waiters, CLOSED);
    await Promise.all([this.#sender.close(), this.#sideQueries.close(), this.#lastSeen.close()]);
  }

  #announce(): void {
    this.#hasNews = true;
    if (!this.#problem) void this.#run();
  }

  /** The result of an exchange that begins after now. */
  #next(call?: Call): Promise<Result<Delivery>> {
    if (this.#isClosed) return Promise.resolve(CLOSED);
    return new Promise((resolve) => {
      const timer = setTimeout(() => this.#fail(silenceOf(this.#lastSeen.membership)), ANSWER_MS);
      this.#waiters.add({ call, timer, resolve });
      void this.#run();
    });
  }

  #answer(waiters: Iterable<Waiter>, result: Result<Delivery>): void {
    for (const waiter of waiters) {
      clearTimeout(waiter.timer);
      if (this.#waiters.delete(waiter)) waiter.resolve(result);
    }
  }

  #fail(problem: Problem): void {
    this.#problem = problem;
    this.#lastSeen.fail(problem.message);
    this.#answer(this.#waiters, left(problem));
  }

  async #run(): Promise<void> {
    this.#isDue = true;
    if (this.#isBusy) return;
    this.#isBusy = true;
    clearTimeout(this.#beat);
    while (this.#takeDue()) await this.#exchange();
    this.#isBusy = false;
    if (this.#isClosed) return;
    const pause = this.#problem && this.#problem.kind !== 'busy' ? SLOW_BEAT_MS : BEAT_MS;
    this.#beat = setTimeout(() => void this.#run(), pause).unref();
  }

  #takeDue(): boolean {
    const wasDue = this.#isDue;
    this.#isDue = false;
    return wasDue && !this.#isClosed;
  }

  /** A connection that has dropped shows only when it is used, so the first failure is tried again. */
  async #exchange(mayRetry = !this.#problem): Promise<void> {
    const waiters = [...this.#waiters];
    const delivered = await this.#sender
      .deliver(waiters.flatMap(({ call }) => call ?? []))
      .catch((error: unknown) => fail('unavailable', `The team's ledger cannot be used: ${messageOf(error)}`));
    if (this.#isClosed) return;
    if (delivered._tag === 'Left') {
      if (mayRetry && delivered.left.kind === 'busy') await this.#exchange(false);
      else this.#fail(delivered.left);
      return;
    }
    const { reply, reading, rest } = delivered.right;
    if (this.seen.problem !== undefined)
      void this.#sideQueries.sendOutcomes(this.#lastSeen.membership, this.local.outcomes);
    this.#problem = undefined;
    this.#lastSeen.see({ reading, team: reply.team, members: reply.members });
    if (rest.entries > 0) this.#isDue = true;
    else if (!this.#isDue) this.#hasNews = false;
    for (const waiter of waiters)
      if (waiter.call && this.#waiters.has(waiter) && reply.holding.includes(sharedId(waiter.call.start.id)))
        this.#sender.keep(waiter.call);
    this.#answer(waiters, delivered);
  }
}

const silenceOf = ({ database }: Membership): Problem => ({
  kind: 'busy',
  message: `The team's database at ${database} did not answer within ${ANSWER_MS / 1000} s.`,
});

const CLOSED = fail('busy', 'This machine has just left its team, or sonata is stopping.');

/** Rows that the database lacks count as reserved: a call then waits for them to be sent, and is not refused. */
const withUnsent =
  (balances: Balances, { rest }: Delivery): Balances =>
  (account) => ({ spent: balances(account).spent, reserved: balances(account).reserved + rest.amount });
