// `team.json`: which team this machine has joined, and what it last saw of it.
import { rm } from 'node:fs/promises';
import { right } from 'fp-ts/lib/Either.js';
import * as t from 'io-ts';
import { fail, messageOf, type Result } from '../../ports/problem.js';
import { jsonFile, type JsonFile } from '../system/json-file.js';

const amounts = { spent: t.number, reserved: t.number };
const optional = t.partial({ cap: t.number, priced: t.number });

const Seen = t.intersection([
  t.type({
    reading: t.type({ database: t.number, machine: t.number }),
    team: t.intersection([t.type(amounts), optional]),
    members: t.readonlyArray(t.intersection([t.type({ name: t.string, ...amounts }), optional])),
  }),
  t.partial({ problem: t.string }),
]);

const Stored = t.type({
  version: t.literal(1),
  url: t.string,
  /** Its host, port and name. */
  database: t.string,
  member: t.string,
  /** That of its rows in the outbox. */
  address: t.string,
  /** By this machine's clock. */
  joinedAt: t.number,
  seen: Seen,
});

export type Seen = t.TypeOf<typeof Seen>;
export type Membership = t.TypeOf<typeof Stored>;

export interface MembershipFile {
  readonly read: JsonFile<Membership | undefined>['read'];
  /** `next` is given the membership that it replaces. */
  write(next: (before: Membership | undefined) => Membership): Promise<Result<void>>;
  /** Changes nothing if the machine has since left, or joined another team. */
  note(address: string, seen: () => Seen): Promise<Result<void>>;
  remove(): Promise<Result<void>>;
}

export function membershipFile(path: string): MembershipFile {
  const { read, change } = jsonFile<Membership, Membership | undefined>(path, {
    codec: Stored,
    empty: undefined,
    load: (stored) => stored,
    store(membership) {
      if (!membership) throw new Error('this machine has left the team');
      return membership;
    },
  });
  return {
    read,
    write: change,
    note: (address, next) => change((now) => (now?.address === address ? { ...now, seen: next() } : now)),
    async remove() {
      const { withLock } = await import('../system/write-file.js');
      return withLock(path, () => rm(path, { force: true })).then(right, (error: unknown) =>
        fail('bad-file', `Cannot remove ${path}: ${messageOf(error)}`),
      );
    },
  };
}
