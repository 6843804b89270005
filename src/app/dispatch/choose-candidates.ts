import { right } from 'fp-ts/lib/Either.js';
import { aliasOf, formatAgentName, parseAgentName, type AgentName } from '../../domain/config/agent-name.js';
import { parseCandidate } from '../../domain/config/effort.js';
import { alternatives } from '../../domain/config/problem.js';
import { asDeclared, rolesOf } from '../../domain/config/roles.js';
import { didYouMean } from '../../domain/config/suggest.js';
import { TIERS } from '../../domain/config/tiers.js';
import { resolveModel } from '../../domain/routing/model-name.js';
import type {
  Candidate,
  Config,
  HarnessRoute,
  LoadedConfig,
  Outcome,
  Result,
  Role,
  RunCandidate,
  Tier,
} from '../../ports/index.js';
import { fail } from '../../ports/problem.js';

export interface Choice {
  readonly tier?: string;
  readonly model?: string;
  readonly role?: Role;
}

export interface RunCandidates {
  readonly alias: string;
  readonly role: Role;
  readonly tier?: Tier;
  readonly candidates: readonly Candidate[];
  /** What it counts as under the delegation rule. */
  readonly agent: AgentName;
}

/** A model with only a native route runs in Claude Code, which reaches it through the router. */
export const harnessRouteOf = ({ models }: Config, { key, isRouted }: RunCandidate): HarnessRoute =>
  (isRouted ? undefined : models.get(key)?.harness) ?? { name: 'claude', id: key };

/** What the ledger knows a run's candidate by. The claude harness names a model by its key, and calls the router. */
export function ledgerRouteOf(config: Config, candidate: RunCandidate): Pick<Outcome, 'gateway' | 'modelId'> {
  const { name, id } = harnessRouteOf(config, candidate);
  const native = name === 'claude' ? config.models.get(id)?.native : undefined;
  return { gateway: native?.gateway ?? name, modelId: native?.id ?? id };
}

function tierCandidates(name: string, source: LoadedConfig): Result<RunCandidates> {
  const agent = parseAgentName(name);
  const roles = rolesOf(source.config);
  if (!agent || !roles.includes(agent.role)) {
    const names = roles.flatMap((role) => TIERS.map((tier) => formatAgentName({ role, tier })));
    return fail('bad-input', `"${name}" is not a tier.${didYouMean(name, names)} See \`sonata agents --list\`.`);
  }
  const resolved = resolveModel(aliasOf(agent), source);
  if (resolved._tag === 'Left') return fail('bad-input', resolved.left.message);
  const { tier, candidates: all = [] } = resolved.right ?? {};
  // A tier is dispatched when its native routes are down, so those count only where it has no others.
  const harnessed = all.filter(({ key }) => source.config.models.get(key)?.harness);
  const candidates = harnessed.length > 0 ? harnessed : all;
  return right({ alias: aliasOf(agent), role: agent.role, tier, candidates, agent: asDeclared(source.config, agent) });
}

function modelCandidates(name: string, role: Role, { config, path }: LoadedConfig): Result<RunCandidates> {
  if (!rolesOf(config).includes(role))
    return fail('bad-input', `--role: "${role}" is not a role in ${path}.${alternatives(role, rolesOf(config))}`);
  const candidate = parseCandidate(name);
  if (candidate._tag === 'Left') return fail('bad-input', candidate.left);
  const { key } = candidate.right;
  if (!config.models.has(key))
    return fail('bad-input', `"${key}" is not under [models] in ${path}.${didYouMean(key, config.models.keys())}`);
  return right({ alias: name, role, candidates: [candidate.right], agent: asDeclared(config, { role }) });
}

export function candidatesFor({ tier, model, role = 'code' }: Choice, source: LoadedConfig): Result<RunCandidates> {
  if (tier !== undefined) return tierCandidates(tier, source);
  if (model !== undefined) return modelCandidates(model, role, source);
  return fail('bad-input', 'Say what to run, with --tier <role>-<tier> or --model <key>.');
}
