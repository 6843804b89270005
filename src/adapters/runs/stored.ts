import * as t from 'io-ts';
import { isRoleName } from '../../domain/config/agent-name.js';
import { EFFORTS } from '../../domain/config/effort.js';
import { TIERS } from '../../domain/config/tiers.js';
import type { OpenCall, Run } from '../../ports/index.js';

export const VERSION = 1;

const oneOf = <Word extends string>(words: readonly Word[]): t.Type<Word> =>
  t.keyof(Object.fromEntries(words.map((word) => [word, null])) as Record<Word, null>);

const shape = <Required extends t.Props, Optional extends t.Props>(
  required: Required,
  optional: Optional,
): t.IntersectionC<[t.TypeC<Required>, t.PartialC<Optional>]> =>
  t.intersection([t.type(required), t.partial(optional)]);

const { string, number, boolean } = t;

const Candidates = t.array(shape({ key: string }, { effort: oneOf(EFFORTS), isRouted: boolean }));

const Order = shape(
  {
    ...{ id: string, startedAt: number, title: string, directory: string, root: string, project: string },
    ...{ role: t.refinement(string, isRoleName), alias: string, isAccessLowered: boolean, task: string },
    candidates: Candidates,
    access: oneOf(['read-only', 'ask', 'edit', 'full']),
    settings: t.type({
      tailWindowSeconds: number,
      stallTimeoutSeconds: number,
      runTimeoutSeconds: number,
      dispatchWindowSeconds: number,
    }),
  },
  {
    tier: oneOf(TIERS),
    writes: boolean,
    session: string,
    parentAgent: string,
    group: string,
    check: t.type({
      command: string,
      needsApproval: boolean,
      higherTiers: t.array(t.type({ tier: oneOf(TIERS), alias: string, candidates: Candidates })),
    }),
    trial: t.type({
      pair: string,
      copy: t.type({ path: string, directory: string }),
      variables: t.record(string, string),
    }),
    worktree: t.type({
      ...{ path: string, directory: string, branch: string, base: string, gitDirectory: string },
      leavesOutChanges: boolean,
    }),
  },
);

const Cost = t.type({ priced: number, covered: number, unpricedTokens: number });

const Call = t.type({
  start: t.type({ id: string, startedAt: number }),
  estimate: t.type({ end: t.type({ cost: Cost }), charges: t.record(string, number) }),
});
/** The rest of a call goes to the ledger unread. */
const OpenCall = Call as unknown as t.Type<OpenCall>;

const Status = shape(
  {
    ...{ model: string, harness: string, activeAt: number },
    approvals: t.array(t.type({ number, kind: oneOf(['command', 'edit', 'other']), text: string })),
    attempts: t.array(t.type({ model: string, harness: string, cause: string, changed: t.array(string) })),
  },
  {
    ...{ ranInstead: string, step: string, lastMessage: string },
    ...{ silentSeconds: number, cost: Cost, isCostUnknown: boolean, openCalls: t.array(OpenCall) },
    ...{ savedTree: string, tier: oneOf(TIERS), check: t.type({ hasPassed: boolean, touched: t.array(string) }) },
    turnEnd: oneOf(['finished', 'failed', 'out-of-time', 'capped', 'unserved']),
    end: shape(
      { state: oneOf(['DONE', 'FAILED', 'CANCELLED']), at: number, report: string, isUnchanged: boolean },
      { branch: string, diffstat: string },
    ),
  },
);

const Stored = t.type({ version: t.literal(VERSION), order: Order, status: Status });

export const decodeRun = (stored: unknown): Run | undefined =>
  Stored.is(stored) ? { order: stored.order, status: stored.status } : undefined;
