import { isLeft, right } from 'fp-ts/lib/Either.js';
import type { Needs, Result, Scope, SettingsChange, SettingsLayer } from '../../ports/index.js';
import { isRouted } from './client-env.js';
import { layersWithSharedWindow } from './client-layers.js';

export interface RoutedOff {
  readonly file: string;
  readonly changed: boolean;
  /** Other settings that still route sessions here. */
  readonly stillRoutedBy: readonly Pick<SettingsLayer, 'level' | 'source'>[];
}

/** A project that is routed machine-wide may have a window of sonata's in its settings, and nothing else of routing. */
export async function dropProjectWindow(
  { clientSettings }: Needs<'clientSettings'>,
  projectRoot: string,
): Promise<Result<SettingsChange>> {
  const layers = await clientSettings.layers(projectRoot);
  if (isLeft(layers)) return layers;
  const file = clientSettings.file(projectRoot);
  const layer = layersWithSharedWindow(layers.right).find(({ source }) => source === file);
  return layer && !isRouted(layer.variables) ? clientSettings.put(file, 'routing', []) : right({ changed: false });
}

/** Works whatever state the config is in, since it is the way out. */
export async function routeOff(
  { clientSettings, configFiles }: Needs<'clientSettings' | 'configFiles'>,
  directory: string,
  scope: Scope,
): Promise<Result<RoutedOff>> {
  const projectRoot = await configFiles.projectRoot(directory);
  const file = clientSettings.file(scope === 'project' ? projectRoot : undefined);
  const change = await clientSettings.put(file, 'routing', []);
  if (isLeft(change)) return change;
  const dropped = await dropProjectWindow({ clientSettings }, projectRoot);
  if (isLeft(dropped)) return dropped;
  const layers = await clientSettings.layers(projectRoot);
  if (isLeft(layers)) return layers;
  const stillRoutedBy = layers.right
    .filter(({ level, variables }) => level !== 'environment' && isRouted(variables))
    .map(({ level, source }) => ({ level, source }));
  return right({ file, changed: change.right.changed, stillRoutedBy });
}
