// What it takes to remove models from a config, for `init --drop` and the editor alike.
import { isLeft, right } from 'fp-ts/lib/Either.js';
import { formatAgentName } from '../../domain/config/agent-name.js';
import { formatCandidate, withoutEffort } from '../../domain/config/effort.js';
import { quote } from '../../domain/config/problem.js';
import { shellWord } from '../../domain/config/shell-word.js';
import { didYouMean } from '../../domain/config/suggest.js';
import { tiersOf } from '../../domain/config/tiers.js';
import type {
  Candidate,
  ClaudeSettings,
  Config,
  ConfigDraft,
  ConfigEdit,
  Needs,
  Result,
  Role,
  RoleTiers,
  Tier,
} from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { AGENT_KEYS, agentFault, flagFor, type AgentUse } from './agent-fit.js';

export interface Dropped {
  readonly draft: ConfigDraft;
  readonly edits: readonly ConfigEdit[];
  /** What became of the tiers that were left with nothing to run on. */
  readonly notes: readonly string[];
}

/** Only from the same role: its lists say which models the user lets see that work. */
const LENDERS: Readonly<Record<Tier, readonly Tier[]>> = {
  simple: ['normal', 'complex'],
  normal: ['complex', 'simple'],
  complex: ['normal', 'simple'],
};
const MOST_NAMED = 12;

function refuseUnknown({ path, config: { models } }: ConfigDraft, key: string): Result<never> {
  const model = withoutEffort(key);
  if (models.has(model))
    return fail(
      'bad-input',
      `${quote(key)} is one effort level. Drop ${quote(model)} to remove them all, or take one out of a list with \`sonata agents\`.`,
    );
  const keys = [...models.keys()];
  const byId = [...models.values()].find(({ native, harness }) => native?.id === key || harness?.id === key);
  const all = keys.length > 0 && keys.length <= MOST_NAMED ? ` It has ${keys.join(', ')}.` : '';
  const hint = byId ? ` That is the id of ${quote(byId.key)}.` : didYouMean(key, keys) || all;
  return fail('bad-input', `${path} has no model ${quote(key)}.${hint}`);
}

interface List {
  readonly role: Role;
  readonly tier: Tier;
  readonly lists: RoleTiers;
}

function listWithout({ models }: Config, { role, tier, lists }: List, keys: readonly string[]) {
  const isRouted = ({ key }: Candidate): boolean => models.get(key)?.native !== undefined;
  const keptOf = (own: Tier): Candidate[] => (lists[own] ?? []).filter(({ key }) => !keys.includes(key));
  const [name, saved, kept] = [formatAgentName({ role, tier }), lists[tier] ?? [], keptOf(tier)];
  const wasRouted = saved.some(isRouted);
  const spelled = (list: readonly Candidate[]): string[] => list.map(formatCandidate);
  if (kept.some(isRouted) || (kept.length > 0 && !wasRouted)) return { name, order: spelled(kept) };

  const lender =
    LENDERS[tier].find((other) => keptOf(other).some(isRouted)) ??
    (kept.length === 0 ? LENDERS[tier].find((other) => keptOf(other).length > 0) : undefined);
  const lent = lender ? keptOf(lender).filter((candidate) => kept.length === 0 || isRouted(candidate)) : [];
  const note = lent.some(isRouted)
    ? `${name} would have no model for the router, so it takes those of ${formatAgentName({ role, tier: lender })}: ${spelled(lent).join(', ')}.`
    : `${name} now has only harness models, so it runs with \`sonata dispatch\` and not as an agent.`;
  return { name, order: spelled([...lent, ...kept]), note };
}

function refuseLostTakeover(claude: ClaudeSettings | undefined, before: Config, after: Config): Result<void> {
  for (const use of Object.keys(AGENT_KEYS) as AgentUse[]) {
    const agent = claude?.[use];
    const fault = agent && !agentFault(use, agent, before) && agentFault(use, agent, after);
    if (!fault) continue;
    return fail(
      'conflict',
      `\`${AGENT_KEYS[use]}\` under [claude] names ${agent}, and after the drop ${fault}. First run \`sonata init ${flagFor(use)} off\`, or name another agent there.`,
    );
  }
  return right(undefined);
}

/** Takes the models out of `[models]`, and each of their efforts out of every list. `claude` is the machine's. */
export function dropModels(
  { configEditor }: Needs<'configEditor'>,
  draft: ConfigDraft,
  keys: readonly string[],
  claude: ClaudeSettings | undefined,
): Result<Dropped> {
  const { config } = draft;
  const unknown = keys.find((key) => !config.models.has(key));
  if (unknown !== undefined) return refuseUnknown(draft, unknown);
  const judge = config.claude?.judge?.key;
  if (judge !== undefined && keys.includes(judge))
    return fail(
      'conflict',
      `${quote(judge)} is the judge. First choose another with \`sonata init --judge KEY\`, or run \`sonata init --judge off\`.`,
    );

  const changed = Object.entries(config.tiers).flatMap(([role, lists]) =>
    tiersOf(lists)
      .filter((tier) => lists[tier]?.some(({ key }) => keys.includes(key)))
      .map((tier) => ({ path: ['tiers', role, tier], ...listWithout(config, { role, tier, lists }, keys) })),
  );
  const empty = changed.filter(({ order }) => order.length === 0).map(({ name }) => name);
  if (empty.length > 0) {
    const fix = [...config.models.keys()].every((key) => keys.includes(key))
      ? `Add one as you drop: \`sonata init --drop ${shellWord(keys.join())} --models ID\`.`
      : 'First put another model in one of these lists with `sonata agents`.';
    return fail('conflict', `Without ${keys.join(', ')}, no model is left for ${empty.join(', ')}. ${fix}`);
  }

  const edits = [
    ...changed.map(({ path, order }) => ({ path, value: order })),
    ...keys.map((key) => ({ path: ['models', key] })),
  ];
  const edited = configEditor.edit(draft, edits);
  if (isLeft(edited)) return edited;
  const kept = refuseLostTakeover(claude, config, edited.right.config);
  return isLeft(kept) ? kept : right({ draft: edited.right, edits, notes: changed.flatMap(({ note }) => note ?? []) });
}
