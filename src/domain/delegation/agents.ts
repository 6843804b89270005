import type { Candidate, Config, Effort, Tier } from '../../ports/index.js';
import { aliasOf, formatAgentName, MILLION_SUFFIX, type AgentName } from '../config/agent-name.js';
import { formatCandidate } from '../config/effort.js';
import { asDeclared } from '../config/roles.js';
import { isCollapsed, tiersOf } from '../config/tiers.js';
import type { InRole } from '../known/roles.js';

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

export interface TierAgent extends InRole {
  readonly name: string;
  /** Absent when the role's lists are all equal. */
  readonly tier?: Tier | 'auto';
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

function agentOf(config: Config, name: AgentName, ranked: readonly Candidate[]): TierAgent {
  const candidates = ranked.map((candidate) => resolve(config, candidate));
  const windows = windowsOf(candidates);
  // The window has to hold for whichever candidate answers.
  const holdsMillion = windows.length > 0 && windows.every((window) => window >= MILLION);
  return {
    name: formatAgentName(name),
    ...asDeclared(config, name),
    alias: aliasOf(name) + (holdsMillion ? MILLION_SUFFIX : ''),
    candidates,
  };
}

/** An agent for each ranked list. */
export const tierAgents = (config: Config): (TierAgent & { readonly tier?: Tier })[] =>
  Object.entries(config.tiers).flatMap(([role, lists]) => {
    const tiers = isCollapsed(lists) ? [undefined] : tiersOf(lists);
    return tiers.map((tier) => ({ ...agentOf(config, { role, tier }, lists[tier ?? 'complex'] ?? []), tier }));
  });

/** With auto-routing on, an agent for each role whose tiers differ. Any of the role's candidates may serve it. */
export const autoAgents = (config: Config): TierAgent[] =>
  Object.entries(config.tiers).flatMap(([role, lists]) => {
    if (!config.autoRoute || isCollapsed(lists)) return [];
    const everyCandidate = tiersOf(lists).flatMap((tier) => lists[tier] ?? []);
    return agentOf(config, { role, tier: 'auto' }, [
      ...new Map(everyCandidate.map((each) => [formatCandidate(each), each])).values(),
    ]);
  });

/** Every agent that `sonata sync` writes. */
export const generatedAgents = (config: Config): TierAgent[] => [...tierAgents(config), ...autoAgents(config)];
