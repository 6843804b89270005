import { isRight, right } from 'fp-ts/lib/Either.js';
import type { Result } from '../../ports/index.js';
import { messageOf } from '../../ports/problem.js';
import { checkedConfig } from '../catalog/checked-config.js';
import type { Check, DoctorPorts, Subject } from './check.js';
import { checkAdjustments } from './checks/adjustments.js';
import { checkAgents } from './checks/agents.js';
import { checkAutoMode } from './checks/auto-mode.js';
import { checkAutoRoute } from './checks/auto-route.js';
import { checkCatalog, checkScores } from './checks/catalog.js';
import { checkClaudeCode, checkSettings } from './checks/client.js';
import { checkConfig, checkMachineConfig } from './checks/config.js';
import { checkDefaultModel } from './checks/default-model.js';
import { checkHarnesses } from './checks/harnesses.js';
import { checkKeys, checkSecretFiles } from './checks/keys.js';
import { checkLive } from './checks/live.js';
import { checkLiveJudge } from './checks/live-judge.js';
import { checkLocalServers } from './checks/local-servers.js';
import { checkLogins } from './checks/logins.js';
import { checkModels } from './checks/models.js';
import { checkBudget, checkLedger, checkPrices } from './checks/money.js';
import { checkRouter, checkToken } from './checks/router.js';
import { checkHooks, checkRouting } from './checks/routing.js';
import { checkTakeovers } from './checks/takeovers.js';
import { checkTeam } from './checks/team.js';
import { failure, type Finding } from './finding.js';

/** By name, in the order of the report. */
const CHECKS: Readonly<Record<string, Check>> = {
  config: checkConfig,
  'machine config': checkMachineConfig,
  catalog: checkCatalog,
  scores: checkScores,
  models: checkModels,
  'left out': checkAdjustments,
  'local server': checkLocalServers,
  'state files': checkSecretFiles,
  keys: checkKeys,
  logins: checkLogins,
  'auto-routing': checkAutoRoute,
  prices: checkPrices,
  ledger: checkLedger,
  budget: checkBudget,
  team: checkTeam,
  agents: checkAgents,
  harnesses: checkHarnesses,
  'Claude Code': checkClaudeCode,
  settings: checkSettings,
  'default model': checkDefaultModel,
  routing: checkRouting,
  hooks: checkHooks,
  router: checkRouter,
  token: checkToken,
  'auto mode': checkAutoMode,
  takeovers: checkTakeovers,
};

export interface Diagnosis {
  readonly ok: boolean;
  readonly checks: readonly Finding[];
}

async function subjectAt(
  { catalog, clientSettings, configFiles, probes }: DoctorPorts,
  directory: string,
  isLive: boolean,
): Promise<Subject> {
  const loaded = await checkedConfig({ catalog, configFiles }, directory);
  const readable = await configFiles.forDirectory(directory);
  const projectRoot = await configFiles.projectRoot(directory);
  const layers = await clientSettings.layers(projectRoot);
  return {
    directory,
    isLive,
    loaded,
    source: isRight(readable) ? readable.right : undefined,
    client: { layers: isRight(layers) ? layers.right : [], files: await probes.settingsFiles(projectRoot) },
  };
}

export async function diagnose(
  ports: DoctorPorts,
  directory: string,
  { live }: { readonly live: boolean },
): Promise<Result<Diagnosis>> {
  const subject = await subjectAt(ports, directory, live);
  const attempt = ([name, check]: [string, Check]): Promise<readonly Finding[]> =>
    check(ports, subject).catch((error: unknown) => [
      failure(name, `could not be checked: ${messageOf(error)}`, 'Clear that error, then run `sonata doctor` again.'),
    ]);
  const findings = await Promise.all(Object.entries(CHECKS).map(attempt));
  // Last, so that the other checks do not add to the latencies.
  if (live) findings.push(await attempt(['live', checkLive]), await attempt(['live judge', checkLiveJudge]));
  const checks = findings.flat();
  return right({ ok: checks.every(({ ok }) => ok), checks });
}
