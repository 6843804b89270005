import type { RouterSettings, SettingsLayer, Variables } from '../../ports/index.js';
import { BASE_URL, routerUrl, WINDOW } from './client-env.js';

const merged = (strongestFirst: readonly Variables[]): Variables =>
  strongestFirst.reduce((stronger, weaker) => ({ ...weaker, ...stronger }), {});

export const variablesInEffect = (layers: readonly SettingsLayer[]): Variables =>
  merged(layers.map((layer) => layer.variables));

export const ownVariablesIn = (layers: readonly SettingsLayer[]): Variables =>
  merged(layers.map((layer) => layer.ownVariables));

/** The settings that hold a window for all agents which is sonata's and not the user's. */
export const layersWithSharedWindow = (layers: readonly SettingsLayer[]): SettingsLayer[] =>
  layers.filter(
    ({ level, variables, ownVariables }) => level !== 'environment' && variables[WINDOW] !== ownVariables[WINDOW],
  );

const normalised = (url: string): string =>
  (URL.canParse(url) ? new URL(url).href : url).replace(/\/+$/, '').replace('//localhost:', '//127.0.0.1:');

export const isRouterUrl = (url: string | undefined, port: number): boolean =>
  url !== undefined && normalised(url) === routerUrl(port);

const CLOUD_SWITCHES = ['CLAUDE_CODE_USE_BEDROCK', 'CLAUDE_CODE_USE_VERTEX', 'CLAUDE_CODE_USE_FOUNDRY'];

/** Why routing would not work, or would send Claude's own traffic somewhere other than where it goes today. */
export function routingConflict(
  layers: readonly SettingsLayer[],
  { port, passthroughUrl }: RouterSettings,
  machineConfig: string,
): string | undefined {
  const own = ownVariablesIn(layers);
  const sourceOf = (name: string): string => layers.find((layer) => name in layer.ownVariables)?.source ?? '';
  const cloud = CLOUD_SWITCHES.find((name) => /^(1|true|yes|on)$/i.test(own[name] ?? ''));
  if (cloud)
    return `${cloud} is set in ${sourceOf(cloud)}, so Claude Code would not use the router. Unset it to use sonata.`;

  const url = own[BASE_URL];
  if (!url || isRouterUrl(url, port) || normalised(url) === normalised(passthroughUrl)) return undefined;
  const shown = url.replace(/\/\/[^/]*@/, '//');
  return [
    `Claude Code already sends its requests to ${shown} (${BASE_URL} in ${sourceOf(BASE_URL)}).`,
    `To have the router pass Claude's own traffic on to it, put this in ${machineConfig} and try again:`,
    '',
    '  [native]',
    `  passthrough_url = ${JSON.stringify(shown)}`,
  ].join('\n');
}
