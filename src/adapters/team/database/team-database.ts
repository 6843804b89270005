import { left, right } from 'fp-ts/lib/Either.js';
import type { Knex } from 'knex';
import { didYouMean } from '../../../domain/config/suggest.js';
import type { Nanos, Result } from '../../../ports/index.js';
import { fail } from '../../../ports/problem.js';
import { requestOf, type Exchange, type Reply } from './exchange.js';
import { isBehind, migrate, SCHEMA, VERSION } from './migrations.js';
import { NO_RIGHT, problemOf, type Refusals } from './refusals.js';

const withoutRight = (message: string): Refusals => ({ [NO_RIGHT]: { kind: 'conflict', message } });

const CANNOT_MIGRATE = withoutRight(
  "The team's database is not set up for this version of sonata, and this database role may not change it. " +
    "The team's admin must first run `sonata team join` with this version, as a role that owns the database.",
);
const CANNOT_CAP = withoutRight("Only the team's admin may change a cap, and this database role is not the admin's.");

const notAMember = (name: string, members: string[]): Result<never> =>
  fail(
    'not-found',
    `Nobody has joined as "${name}".${didYouMean(name, members)} \`sonata team status\` lists the members.`,
  );

async function attempt<A>(work: () => Promise<A>, refusals?: Refusals): Promise<Result<A>> {
  try {
    return right(await work());
  } catch (error) {
    return left(problemOf(error, refusals));
  }
}

/** The team's money in PostgreSQL. It keeps nothing between calls, in this process or in the database's session. */
export class TeamDatabase {
  constructor(private readonly knex: Knex) {}

  /** Creates the schema, or brings it up to this version. One that is ahead is left as it is. */
  async migrate(): Promise<Result<void>> {
    const behind = await attempt(() => isBehind(this.knex));
    if (behind._tag === 'Left') return behind;
    return behind.right ? attempt(() => migrate(this.knex), CANNOT_MIGRATE) : right(undefined);
  }

  /** Migrates, and gives the name to this database role if nobody has it. The result is the team's id. */
  async join(member: string): Promise<Result<string>> {
    const migrated = await this.migrate();
    return migrated._tag === 'Left' ? migrated : this.#call('sonata.enrol(?, ?)', member, VERSION);
  }

  /** One round trip. A problem of the kind `bad-input` says that the database will never take one of its rows. */
  exchange(exchange: Exchange): Promise<Result<Reply>> {
    return this.#call('sonata.exchange(?)', requestOf(exchange, VERSION));
  }

  /** Caps the team's day, or one member's. With no amount, it removes that cap. */
  async setCap(amount: Nanos | undefined, member?: string): Promise<Result<void>> {
    const usable = await this.#call<''>('sonata.check_version(?)', VERSION);
    if (usable._tag === 'Left') return usable;
    if (member !== undefined) {
      const names = await attempt(() => this.#table('members').orderBy('name').pluck<string[]>('name'));
      if (names._tag === 'Left') return names;
      // A cap on a mistyped name would bind nobody.
      if (!names.right.includes(member)) return notAMember(member, names.right);
    }
    const [caps, whose] = [this.#table('caps'), { member: member ?? '' }];
    return attempt(async () => {
      if (amount === undefined) await caps.where(whose).delete();
      else
        await caps
          .insert({ ...whose, amount })
          .onConflict('member')
          .merge();
    }, CANNOT_CAP);
  }

  #call<A>(call: string, ...values: Knex.Value[]): Promise<Result<A>> {
    return attempt(async () => {
      const { rows } = await this.knex.raw<{ rows: [{ result: A }] }>(`select ${call} as result`, values);
      return rows[0].result;
    });
  }

  #table(name: string): Knex.QueryBuilder {
    return this.knex(name).withSchema(SCHEMA);
  }
}
