import { isLeft, isRight, right } from 'fp-ts/lib/Either.js';
import type { Needs, Result, SettingsLayer, Variables } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { checkedConfig } from '../catalog/checked-config.js';
import { needsClientVerdicts } from './auto-mode.js';
import { AUTO_MODE_SERVER, clientVariables } from './client-env.js';
import { ownVariablesIn, routingConflict } from './client-layers.js';

export type RoutingPorts = Needs<'catalog' | 'clientSettings' | 'clock' | 'configFiles' | 'credentials'>;

/** The layers of a session in `projectRoot`, provided that routing can be put on top of them. */
export async function routableLayers(
  { clientSettings, configFiles }: RoutingPorts,
  projectRoot: string,
  flag?: string,
): Promise<Result<readonly SettingsLayer[]>> {
  const layers = await clientSettings.layers(projectRoot, flag);
  if (isLeft(layers)) return layers;
  const conflict = routingConflict(layers.right, await configFiles.routerSettings(), configFiles.machinePath);
  return conflict ? fail('conflict', conflict) : layers;
}

/** A running session keeps a variable that has left the settings, so a 0 in the environment may not be the user's. */
const withoutLeftoverSwitch = (layer: SettingsLayer): SettingsLayer =>
  layer.level === 'environment' && layer.ownVariables[AUTO_MODE_SERVER] === '0'
    ? { ...layer, ownVariables: { ...layer.ownVariables, [AUTO_MODE_SERVER]: '' } }
    : layer;

/** The variables that route one project, or without one the whole machine. */
export async function variablesFor(
  { catalog, clock, configFiles, credentials }: RoutingPorts,
  projectRoot: string | undefined,
  layers: readonly SettingsLayer[],
): Promise<Result<Variables>> {
  const isMachineWide = projectRoot === undefined;
  const loaded = await (isMachineWide ? configFiles.machine() : checkedConfig({ catalog, configFiles }, projectRoot));
  // A machine without a config of its own still serves the projects that have one.
  if (isLeft(loaded) && !(isMachineWide && loaded.left.kind === 'no-config')) return loaded;
  const token = await credentials.routerToken();
  if (isLeft(token)) return token;
  const { port } = await configFiles.routerSettings();
  const applying = layers.filter(({ level }) => !isMachineWide || level === 'user' || level === 'environment');
  const machine = await configFiles.machine();
  const hasJudge = isRight(machine) && machine.right.config.claude?.judge !== undefined;
  const clientVerdicts = needsClientVerdicts(hasJudge, clock.now());
  const own = ownVariablesIn(applying.map(withoutLeftoverSwitch));
  return right(clientVariables({ port, token: token.right, projectRoot, clientVerdicts }, own));
}

/** The variables for a session started in `directory`, with `flag` as its `--settings`. */
export async function sessionVariables(
  ports: RoutingPorts,
  directory: string,
  flag?: string,
): Promise<Result<Variables>> {
  const projectRoot = await ports.configFiles.projectRoot(directory);
  const layers = await routableLayers(ports, projectRoot, flag);
  return isLeft(layers) ? layers : variablesFor(ports, projectRoot, layers.right);
}
