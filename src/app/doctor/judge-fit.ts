import { tierAgents } from '../../domain/delegation/agents.js';
import { plainNamesOf, undated } from '../../domain/ranking/names.js';
import type { Config } from '../../ports/index.js';
import { servedModels, type ServedModel } from './served-models.js';

/** Claude Code's rules come to about 23,000 tokens, and the answer needs room too. */
const SMALLEST_JUDGE_WINDOW = 32_000;
/** Below this, a long CLAUDE.md or a large edit leaves no room. */
export const ROOMY_JUDGE_WINDOW = 64_000;

export const judgeOf = (machine: Config): ServedModel | undefined =>
  servedModels(machine).find(({ key }) => key === machine.claude?.judge?.key);

export const anotherJudge = (machinePath: string): string =>
  `Name another model with \`sonata init --judge\`, or as \`judge\` under [claude] in ${machinePath}.`;

/** Why this model cannot be the judge, if it cannot. */
export function judgeFault({ key, native }: ServedModel): string | undefined {
  return native.contextWindow < SMALLEST_JUDGE_WINDOW
    ? `${key} holds ${native.contextWindow} tokens, and auto mode's rules need ${SMALLEST_JUDGE_WINDOW}`
    : undefined;
}

/** Two gateways spell one model in different ways, and it is the same model all the same. */
function isSameModel(a: ServedModel, b: ServedModel): boolean {
  const [first, second] = [a, b].map(({ native }) => plainNamesOf(native.id, [native.gateway]).map(undated));
  return first?.some((slug) => second?.includes(slug)) ?? false;
}

/** The keys under which `judge`'s own model serves a tier of one of `configs`. */
export function judgedAlike(judge: ServedModel, configs: readonly Config[]): string[] {
  const keys = configs.flatMap((config) => {
    const ranked = tierAgents(config).flatMap(({ candidates }) => candidates.map(({ key }) => key.split('@')[0]));
    return servedModels(config).filter((model) => ranked.includes(model.key) && isSameModel(model, judge));
  });
  return [...new Set(keys.map(({ key }) => key))];
}
