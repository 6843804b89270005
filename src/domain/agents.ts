import type { Candidate, Config, Effort, Role, Tier } from '../ports/index.js';
import { formatCandidate } from './effort.js';
import { aliasOf, formatAgentName, isCollapsed, MILLION_SUFFIX, ROLES, tiersOf } from './tiers.js';

const MILLION = 1_000_000;

export interface RankedCandidate {
  /** The whole candidate, `@effort` included. */
  readonly key: string;
  readonly effort?: Effort;
  /** `<gateway>/<id>`, or without a native route `<harness>/<id>`. */
  readonly route: string;
  readonly contextWindow?: number;
  readonly harnessOnly: boolean;
}

export interface TierAgent {
  readonly name: string;
  readonly role: Role;
  /** Absent when the role's lists are all equal. */
  readonly tier?: Tier;
  /** The model that its file names, with `[1m]` if it has it. */
  readonly alias: string;
  readonly candidates: readonly RankedCandidate[];
}

function resolve({ models }: Config, candidate: Candidate): RankedCandidate {
  const { native, harness } = models.get(candidate.key) ?? {};
  return {
    key: formatCandidate(candidate),
    effort: candidate.effort,
    route: (native ? [native.gateway, native.id] : [harness?.name, harness?.id]).join('/'),
    contextWindow: native?.contextWindow,
    harnessOnly: !native,
  };
}

const windowsOf = (candidates: readonly RankedCandidate[]): number[] =>
  candidates.flatMap(({ contextWindow }) => contextWindow ?? []);

export function tierAgents(config: Config): TierAgent[] {
  return ROLES.flatMap((role) => {
    const lists = config.tiers[role];
    if (!lists) return [];
    return (isCollapsed(lists) ? [undefined] : tiersOf(lists)).map((tier) => {
      const candidates = (lists[tier ?? 'complex'] ?? []).map((candidate) => resolve(config, candidate));
      const windows = windowsOf(candidates);
      // The window has to hold for whichever candidate answers.
      const holdsMillion = windows.length > 0 && windows.every((window) => window >= MILLION);
      const alias = aliasOf({ role, tier }) + (holdsMillion ? MILLION_SUFFIX : '');
      return { name: formatAgentName({ role, tier }), role, tier, alias, candidates };
    });
  });
}

/** Claude Code has one window for all aliases without `[1m]`, so it is the smallest that any of them may meet. */
export function sharedWindow(config: Config): number | undefined {
  const smallest = Math.min(...tierAgents(config).flatMap(({ candidates }) => windowsOf(candidates)));
  return smallest < MILLION ? smallest : undefined;
}
