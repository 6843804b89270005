// Trial results, shared. The machine's own table is the queue: sending it all again changes nothing.
import { right } from 'fp-ts/lib/Either.js';
import type { Knex } from 'knex';
import type { Outcome, OutcomeFilter, Outcomes, Result } from '../../ports/index.js';
import { listOutcomes, toRow, type Forgotten, type OwnOutcomes } from '../store/outcomes.js';
import { VERSION } from './database/migrations.js';
import { sharedOutcome } from './shared.js';

const TABLE = 'sonata.outcomes';
/** A trial asks before each run, and must not wait for a database that is down each time. */
const QUIET_MS = 30_000;

/** Runs work on the team's database, briefly. Nothing outside a team. */
export type UseAsMember = <Value>(
  work: (database: Knex, member: string) => Promise<Value>,
) => Promise<Result<Value> | undefined>;

const isForgotten = ({ id, trial }: Outcome, forgotten: readonly Forgotten[]): boolean =>
  forgotten.some((which) =>
    'id' in which ? which.id === id : which.repository === trial?.repository && which.task === trial.task,
  );

/** Makes the member's rows agree with this machine's. Those from its other machines stay, unless they are forgotten. */
export async function sendOutcomes(own: OwnOutcomes, database: Knex, member: string): Promise<void> {
  const [trials, forgotten] = [await own.list({ source: 'trial' }), await own.forgotten()];
  if (trials._tag === 'Left' || forgotten._tag === 'Left') return;
  const sent = await listOutcomes(database(TABLE).where({ member }), {});
  const kept = new Set(trials.right.map(({ id }) => id));
  const gone = sent.filter((outcome) => !kept.has(outcome.id) && isForgotten(outcome, forgotten.right));
  const times = new Map(sent.map(({ id, at }) => [id, at]));
  const rows = trials.right
    .flatMap((outcome) => sharedOutcome(outcome) ?? [])
    .filter(({ id, at }) => at > (times.get(id) ?? -Infinity))
    .map(toRow);
  if (rows.length + gone.length === 0) return;
  const changes = [rows, gone.map(({ id }) => id)].map((list) => JSON.stringify(list));
  await database.raw('select sonata.share_outcomes(?, ?, ?, ?)', [member, VERSION, ...changes]);
}

/** No failure of the team's database is a failure here: the machine's own results serve, and are sent later. */
export function createTeamOutcomes(own: OwnOutcomes, use: UseAsMember): Outcomes {
  let [isSent, quietUntil] = [false, 0];

  /** Sends what is new, and gives the team's outcomes if there is a filter. */
  async function exchange(filter?: OutcomeFilter): Promise<Outcome[]> {
    if (performance.now() < quietUntil) return [];
    const result = await use(async (database, member) => {
      if (!isSent) {
        isSent = true;
        await sendOutcomes(own, database, member);
      }
      return filter ? listOutcomes(database(TABLE), filter) : [];
    });
    if (result?._tag === 'Left') [isSent, quietUntil] = [false, performance.now() + QUIET_MS];
    return result?._tag === 'Right' ? result.right : [];
  }

  async function thenSend(written: Result<void>): Promise<Result<void>> {
    isSent = false;
    await exchange();
    return written;
  }

  return {
    record: async (outcome) => (outcome.trial ? thenSend(await own.record(outcome)) : own.record(outcome)),
    forget: async (which) => thenSend(await own.forget(which)),
    async list(filter) {
      const mine = await own.list(filter);
      if (mine._tag === 'Left' || (filter.source !== 'trial' && filter.repository === undefined)) return mine;
      const theirs = await exchange(filter);
      const forgotten = theirs.length > 0 ? await own.forgotten() : right([]);
      if (forgotten._tag === 'Left') return forgotten;
      const ids = new Set(mine.right.map(({ id }) => id));
      const others = theirs.filter((outcome) => !ids.has(outcome.id) && !isForgotten(outcome, forgotten.right));
      return right([...mine.right, ...others].sort((a, b) => a.at - b.at));
    },
  };
}
