import { withoutEffort } from '../../domain/config/effort.js';
import { tierAgents } from '../../domain/delegation/agents.js';
import { isSameModel } from '../../domain/ranking/names.js';
import type { Config } from '../../ports/index.js';
import { servedModels, type ServedModel } from '../agents/served-models.js';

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

/** The keys under which `judge`'s own model serves a tier of one of `configs`. */
export function judgedAlike(judge: ServedModel, configs: readonly Config[]): string[] {
  const keys = configs.flatMap((config) => {
    const ranked = tierAgents(config).flatMap(({ candidates }) => candidates.map(({ key }) => withoutEffort(key)));
    return servedModels(config).filter(
      ({ key, native }) =>
        ranked.includes(key) && isSameModel(native.id, judge.native.id, [native.gateway, judge.native.gateway]),
    );
  });
  return [...new Set(keys.map(({ key }) => key))];
}
