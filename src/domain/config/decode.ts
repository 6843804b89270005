import { isRight, left, right, type Either } from 'fp-ts/lib/Either.js';
import * as t from 'io-ts';
import type { AutoRoute, Budget, Config, GatewayConfig, RunSettings, Scope } from '../../ports/index.js';
import { DEFAULT_CLASSIFIER_URL, DEFAULT_MIN_CONFIDENCE, DEFAULT_RUN_SETTINGS, SCHEMA_VERSION } from './defaults.js';
import { pathOf } from './field.js';
import { declaredGateways, resolveGateway, resolveGatewayList } from './gateways.js';
import { configFile, type WrittenConfig } from './grammar.js';
import { isLegacy, migrateLegacy } from './legacy.js';
import { refuseRouterAsGateway, resolveMachineOnly } from './machine-only.js';
import { MODELS, resolveModels } from './models.js';
import type { ConfigProblem } from './problem.js';
import { resolveTiers } from './rankings.js';
import { resolveEach, startReading, type Reading } from './reading.js';
import { resolveRoles } from './roles.js';

const stamped = t.type({ schema_version: t.Int });

/**
 * Checks parsed TOML, and gives either the config or everything that is wrong with it. `routerPort` is the machine's,
 * which a project config does not know.
 */
export function decodeConfig(data: unknown, scope: Scope, routerPort?: number): Either<ConfigProblem[], Config> {
  // The rest of a newer file may follow rules that this version does not know.
  if (stamped.is(data) && data.schema_version > SCHEMA_VERSION) {
    const message = `is ${data.schema_version}, but this sonata reads up to ${SCHEMA_VERSION}. Upgrade sonata.`;
    return left([{ path: ['schema_version'], message }]);
  }

  const decoded = configFile.decode(data);
  const file = isRight(decoded) ? decoded.right : (configFile.salvage(data) ?? {});
  const errors = isRight(decoded) ? [] : decoded.left;
  const problems: ConfigProblem[] = errors.map(({ context, message = '' }) => ({ path: pathOf(context), message }));
  const isSound = (key: string): boolean => !problems.some(({ path }) => path[0] === key);
  const reading = startReading(scope, (path, message) => problems.push({ path, message }));

  if (file.budget && Object.keys(file.budget).length === 0 && isSound('budget'))
    reading.report(['budget'], 'sets no cap. Add daily_usd or task_usd, or remove the table to run without one.');

  const gateways = resolveEach(declaredGateways(file), (name, written) => resolveGateway(name, written, reading));
  const config: Config = {
    gateways,
    roles: resolveRoles(file, reading),
    ...(isLegacy(file) ? migrateLegacy : resolveModelsAndTiers)(file, gateways, reading),
    avoidGateways: resolveGatewayList('avoid_gateways', file, reading),
    gatewayOrder: resolveGatewayList('gateway_order', file, reading),
    budget: budgetOf(file),
    run: runSettingsOf(file),
    autoRoute: autoRouteOf(file),
    legacy: isLegacy(file),
    ...resolveMachineOnly(file, reading),
  };
  const port = scope === 'machine' ? config.router.port : routerPort;
  if (port !== undefined) refuseRouterAsGateway(file, port, reading.report);
  return problems.length > 0 ? left(problems) : right(config);
}

const resolveModelsAndTiers = (
  file: WrittenConfig,
  gateways: ReadonlyMap<string, GatewayConfig>,
  reading: Reading,
): Pick<Config, 'models' | 'tiers'> => ({
  models: resolveModels(MODELS, file.models, file, gateways, reading),
  tiers: resolveTiers(file, file.models, reading),
});

const budgetOf = ({ budget }: WrittenConfig): Budget => ({
  dailyUsd: budget?.daily_usd ?? undefined,
  taskUsd: budget?.task_usd ?? undefined,
});

const runSettingsOf = ({ run }: WrittenConfig): RunSettings => ({
  tailWindowSeconds: run?.tail_window_seconds ?? DEFAULT_RUN_SETTINGS.tailWindowSeconds,
  stallTimeoutSeconds: run?.stall_timeout_seconds ?? DEFAULT_RUN_SETTINGS.stallTimeoutSeconds,
  runTimeoutSeconds: run?.run_timeout_seconds ?? DEFAULT_RUN_SETTINGS.runTimeoutSeconds,
  dispatchWindowSeconds: run?.dispatch_window_seconds ?? DEFAULT_RUN_SETTINGS.dispatchWindowSeconds,
});

function autoRouteOf({ auto_route: written }: WrittenConfig): AutoRoute | undefined {
  if (!written) return undefined;
  return {
    baseUrl: written.base_url ?? DEFAULT_CLASSIFIER_URL,
    model: written.model ?? undefined,
    minConfidence: written.min_confidence ?? DEFAULT_MIN_CONFIDENCE,
  };
}
