import { left, right } from 'fp-ts/lib/Either.js';
import type { Catalog, Config, ConfigFiles, LoadedConfig, Problem, Result, ScoreBoard } from '../../ports/index.js';
import type { FindLines } from './explain-bare-candidates.js';

interface ScorePorts {
  readonly catalog: Pick<Catalog, 'scores'>;
}

interface Verdict {
  readonly scores: ScoreBoard;
  readonly refusal: Promise<Problem | undefined>;
}

// The router asks on every request, and the ports give the same objects until a file changes.
const verdicts = new WeakMap<Config, Verdict>();
const refusedConfigs = new WeakMap<Problem, LoadedConfig>();

async function judge(
  source: LoadedConfig,
  scores: ScoreBoard,
  findLines: FindLines | undefined,
): Promise<Problem | undefined> {
  const { explainBareCandidates } = await import('./explain-bare-candidates.js');
  const message = await explainBareCandidates(source, scores, findLines);
  if (message === undefined) return undefined;
  const refusal: Problem = { kind: 'bad-config', message };
  refusedConfigs.set(refusal, source);
  return refusal;
}

/** Refuses a config that has a bare candidate which the scores hold at a level. */
export async function checkAgainstScores(
  ports: ScorePorts,
  loaded: Result<LoadedConfig>,
  findLines?: FindLines,
): Promise<Result<LoadedConfig>> {
  const scores = await ports.catalog.scores();
  if (loaded._tag === 'Left' || !scores) return loaded;
  let verdict = verdicts.get(loaded.right.config);
  if (verdict?.scores !== scores) {
    verdict = { scores, refusal: judge(loaded.right, scores, findLines) };
    verdicts.set(loaded.right.config, verdict);
  }
  const refusal = await verdict.refusal;
  return refusal ? left(refusal) : loaded;
}

/** Takes back the refusal of bare candidates, for the commands that report or repair them. */
export function ignoringScores(loaded: Result<LoadedConfig>): Result<LoadedConfig> {
  const refused = loaded._tag === 'Left' && refusedConfigs.get(loaded.left);
  return refused ? right(refused) : loaded;
}

/**
 * Checks the config whose tiers serve a folder. `machine` is left alone: a project with a config of its own takes
 * only caps and trust from it, and must keep both whatever the machine's tiers hold.
 */
export const checkedAgainstScores = (
  configFiles: ConfigFiles,
  ports: ScorePorts,
  findLines?: FindLines,
): ConfigFiles => ({
  machinePath: configFiles.machinePath,
  forDirectory: async (directory) => checkAgainstScores(ports, await configFiles.forDirectory(directory), findLines),
  findLines: (path) => configFiles.findLines(path),
  machine: () => configFiles.machine(),
  routerSettings: () => configFiles.routerSettings(),
  mainRoot: (directory) => configFiles.mainRoot(directory),
  projectRoot: (directory) => configFiles.projectRoot(directory),
});
