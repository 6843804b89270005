import type { Problem } from '../../../ports/index.js';
import { explain } from '../connection/connection.js';

/** The SQLSTATEs that the schema's functions raise. Every version of sonata must read them alike. */
export const TOO_NEW = 'SN001';
export const STRICT_ISOLATION = 'SN002';
export const NOT_A_MEMBER = 'SN003';
export const NAME_TAKEN = 'SN004';
export const NOT_UTF8 = 'SN005';
export const SECOND_NAME = 'SN006';

export const NO_RIGHT = '42501';

export type Refusals = Readonly<Record<string, Problem>>;

const NO_LEDGER: Problem = {
  kind: 'not-found',
  message: "The team's database has no ledger of sonata's. Its admin creates one with `sonata team join`.",
};

const REFUSALS: Refusals = {
  [TOO_NEW]: {
    kind: 'conflict',
    message: "The schema of the team's database is too new for this version of sonata. Upgrade sonata.",
  },
  [STRICT_ISOLATION]: {
    kind: 'conflict',
    message:
      "The team's database starts transactions at a stricter isolation than PostgreSQL's default, at which a cap would not hold. " +
      "Run there: ALTER ROLE CURRENT_USER SET default_transaction_isolation = 'read committed'",
  },
  [NOT_UTF8]: {
    kind: 'conflict',
    message:
      "The team's database has an encoding that cannot hold every name. " +
      "Use one made with: CREATE DATABASE team ENCODING 'UTF8' LOCALE 'C' TEMPLATE template0",
  },
  [NOT_A_MEMBER]: {
    kind: 'not-found',
    message: "The team's database no longer lists this member. Join again with `sonata team join --as NAME`.",
  },
  [NAME_TAKEN]: {
    kind: 'conflict',
    message:
      'That name belongs to a member who joined the team with another database role. Join under another name, ' +
      "or have the team's admin change its `role` in the table sonata.members.",
  },
  [SECOND_NAME]: {
    kind: 'conflict',
    message:
      'This database role has joined under another name, which has a cap. Join under that name, ' +
      "or ask the team's admin for a role of your own.",
  },
  [NO_RIGHT]: {
    kind: 'conflict',
    message:
      "This database role may not use the team's ledger. The team's admin must give it the grants in docs/team.md.",
  },
  '3F000': NO_LEDGER,
  '42P07': {
    kind: 'conflict',
    message:
      "The team's database already has a schema named sonata, with tables that sonata did not make. " +
      'Rename that schema, or use another database.',
  },
};

/** Data exceptions and broken constraints: what was sent is at fault, and will be each time. */
const BAD_DATA = /^2[23]...$/;

export function problemOf(error: unknown, particular: Refusals = {}): Problem {
  const code = error instanceof Error && 'code' in error ? String(error.code) : '';
  if (BAD_DATA.test(code)) return { ...explain(error), kind: 'bad-input' };
  return particular[code] ?? REFUSALS[code] ?? explain(error);
}
