import { isLeft, isRight, map, right } from 'fp-ts/lib/Either.js';
import type { Result, Scope, SettingsChange, SettingsLayer } from '../../ports/index.js';
import { isRouted, routerUrl, variableEntries } from './client-env.js';
import { routableLayers, variablesFor, type RoutingPorts } from './client-variables.js';
import { dropProjectWindow } from './route-off.js';

/**
 * What any base URL but Anthropic's costs. The main model keeps its window. To check both, run `claude remote-control`
 * and `claude -p /context` with and without one.
 */
export const ROUTING_COST =
  'Claude Code turns Remote Control off in sessions that use the router. To route only some sessions, ' +
  'leave routing off and start those with `sonata code`.';

const isRoutedBy = (layers: readonly SettingsLayer[], file: string): boolean =>
  layers.some(({ source, variables }) => source === file && isRouted(variables));

async function writeRouting(
  ports: RoutingPorts,
  projectRoot: string | undefined,
  layers: readonly SettingsLayer[],
  beforeWriting?: () => void,
): Promise<Result<SettingsChange>> {
  const { clientSettings, configFiles } = ports;
  const variables = await variablesFor(ports, projectRoot, layers);
  if (isLeft(variables)) return variables;
  const hooks = await clientSettings.hooks((await configFiles.routerSettings()).port);
  if (isLeft(hooks)) return hooks;
  beforeWriting?.();
  const entries = [...variableEntries(variables.right), ...hooks.right];
  return clientSettings.put(clientSettings.file(projectRoot), 'routing', entries);
}

export interface RoutedOn extends SettingsChange {
  readonly file: string;
  readonly url: string;
}

/** Edits settings and starts nothing. `announce` is told the cost before routing takes effect. */
export async function routeOn(
  ports: RoutingPorts,
  directory: string,
  scope: Scope,
  announce: (cost: string) => void,
): Promise<Result<RoutedOn>> {
  const projectRoot = await ports.configFiles.projectRoot(directory);
  const layers = await routableLayers(ports, projectRoot);
  if (isLeft(layers)) return layers;
  const target = scope === 'project' ? projectRoot : undefined;
  const file = ports.clientSettings.file(target);
  const change = await writeRouting(ports, target, layers.right, () => {
    if (!isRoutedBy(layers.right, file)) announce(ROUTING_COST);
  });
  if (isLeft(change)) return change;
  const url = routerUrl((await ports.configFiles.routerSettings()).port);
  return map(() => ({ file, url, ...change.right }))(await dropProjectWindow(ports, projectRoot));
}

/** Where routing is on for `directory`, brings its port, token and hooks up to date. */
export async function refreshRouting(
  ports: RoutingPorts,
  directory: string,
): Promise<Result<{ updatedSettings: string[]; isRouted: boolean }>> {
  const { clientSettings, configFiles } = ports;
  const projectRoot = await configFiles.projectRoot(directory);
  const layers = await clientSettings.layers(projectRoot);
  if (isLeft(layers)) return layers;
  const machine = await configFiles.machine();
  const isMachineUsable = isRight(machine) || machine.left.kind === 'no-config';

  const updatedSettings: string[] = [];
  for (const target of isMachineUsable ? [undefined, projectRoot] : [projectRoot]) {
    const file = clientSettings.file(target);
    let change: Result<SettingsChange> = right({ changed: false });
    if (isRoutedBy(layers.right, file)) change = await writeRouting(ports, target, layers.right);
    else if (target !== undefined) change = await dropProjectWindow(ports, target);
    if (isLeft(change)) return change;
    if (change.right.changed) updatedSettings.push(file);
  }
  const anyRouted = layers.right.some(({ variables }) => isRouted(variables));
  return right({ updatedSettings, isRouted: anyRouted });
}
