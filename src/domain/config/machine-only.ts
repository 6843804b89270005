// The keys that a project config, which may be a stranger's, has no say in.
import type { Config, CustomHarness, RouterSettings } from '../../ports/index.js';
import { isLoopback } from '../known/origins.js';
import { KNOWN_PROVIDERS } from '../known/providers.js';
import { machineOnlyFields, machineOnlyParameters } from './body.js';
import { resolveClaude } from './claude.js';
import { usable } from './containers.js';
import { DEFAULT_ROUTER_SETTINGS } from './defaults.js';
import { GATEWAYS } from './gateways.js';
import { configFile, type WrittenConfig, type WrittenGateway } from './grammar.js';
import { isMachineOnlyHeader } from './headers.js';
import { formatKeyPath, type KeyPath, type Report } from './problem.js';
import { resolveEach, type Reading } from './reading.js';
import { grantsToReadOnly } from './roles.js';
import { splitQuery } from './values.js';

/** Other names by which a connection reaches this machine's loopback. */
const OWN_HOST = /^(0\.0\.0\.0|\[::\]|\[::ffff:7f00:1\]|(.+\.)?localhost\.?)$/;

function loops(baseUrl: string, port: number): boolean {
  const url = new URL(baseUrl);
  const target = Number(url.port || (url.protocol === 'https:' ? 443 : 80));
  return target === port && (isLoopback(url) || OWN_HOST.test(url.hostname));
}

/** Claude Code's paths begin with /v1, which a provider's usual base URL already has. */
const withoutVersion = (url: string): string =>
  KNOWN_PROVIDERS.some(({ baseUrl }) => baseUrl === url) ? url.replace(/\/v1$/, '') : url;

/** The router would take such a request for Claude's own, and pass it on with the gateway's key. */
export function refuseRouterAsGateway({ native, auto_route }: WrittenConfig, port: number, report: Report): void {
  const check = (table: KeyPath, url: string | null | undefined): void => {
    if (url && loops(url, port))
      report(
        [...table, 'base_url'],
        `is sonata's own router, on port ${port}. Name the server that has the models, or move the router with [native.ports] in the machine config.`,
      );
  };
  for (const [name, gateway] of native?.gateways ?? []) check([...GATEWAYS, name], gateway?.base_url);
  check(['auto_route'], auto_route?.base_url);
}

function resolveRouter({ native }: WrittenConfig, report: Report): RouterSettings {
  const settings = {
    port: native?.ports?.router ?? DEFAULT_ROUTER_SETTINGS.port,
    passthroughUrl: withoutVersion(native?.passthrough_url ?? DEFAULT_ROUTER_SETTINGS.passthroughUrl),
  };
  if (!loops(settings.passthroughUrl, settings.port)) return settings;
  if (native?.ports !== null && native?.ports?.router !== null)
    report(
      ['native', 'passthrough_url'],
      `is the router's own port, ${settings.port}, so requests would loop. Name the server behind sonata, or remove it.`,
    );
  return { ...settings, passthroughUrl: DEFAULT_ROUTER_SETTINGS.passthroughUrl };
}

/** What can still be read from a machine config that has errors, with defaults for the rest. */
export const salvageRouterSettings = (data: unknown): RouterSettings =>
  resolveRouter(configFile.salvage(data) ?? {}, () => undefined);

const resolveHarnesses = (file: WrittenConfig, report: Report): Map<string, CustomHarness> =>
  resolveEach(file.harnesses, (name, { protocol, command }) => {
    if (command?.[0]?.trim() === '') report(['harnesses', name, 'command', 0], 'is empty. Name the program.');
    return protocol ? { protocol, command: usable(command) } : undefined;
  });

const machineOnlyInGateway = (gateway: WrittenGateway, path: KeyPath): KeyPath[] => [
  ...(['api_key_env', 'api_key_command'] as const).filter((key) => gateway[key]).map((key) => [...path, key]),
  ...Object.keys(gateway.headers ?? {})
    .filter(isMachineOnlyHeader)
    .map((header) => [...path, 'headers', header]),
  ...machineOnlyParameters(splitQuery(gateway.base_url ?? '').query).map((name) => [...path, 'base_url', name]),
  ...machineOnlyFields(gateway.body, path),
];

function machineOnlyKeys({ native, models, harnesses, claude }: WrittenConfig): KeyPath[] {
  return [
    ...(native?.ports ? [['native', 'ports']] : []),
    ...(native?.passthrough_url ? [['native', 'passthrough_url']] : []),
    ...[...(native?.gateways ?? [])].flatMap(([name, gateway]) =>
      machineOnlyInGateway(gateway ?? {}, [...GATEWAYS, name]),
    ),
    ...[...(native?.models ?? [])].flatMap(([key, model]) => machineOnlyFields(model?.body, ['native', 'models', key])),
    ...[...(models ?? [])].flatMap(([key, model]) => machineOnlyFields(model?.body, ['models', key])),
    ...(harnesses ? [['harnesses']] : []),
    ...(claude ? [['claude']] : []),
  ];
}

export function resolveMachineOnly(
  file: WrittenConfig,
  reading: Reading,
): Pick<Config, 'router' | 'harnesses' | 'claude' | 'ignoredKeys'> {
  if (reading.scope === 'project')
    return {
      router: DEFAULT_ROUTER_SETTINGS,
      harnesses: new Map(),
      ignoredKeys: [...machineOnlyKeys(file), ...grantsToReadOnly(file)].map(formatKeyPath),
    };
  return {
    router: resolveRouter(file, reading.report),
    harnesses: resolveHarnesses(file, reading.report),
    claude: resolveClaude(file, reading),
    ignoredKeys: [],
  };
}
