import type { GatewayConfig, HarnessRoute, ModelConfig, NativeRoute } from '../../ports/index.js';
import { BUILT_IN_HARNESSES, defaultHarnessId } from '../known/harnesses.js';
import { dialectAt } from '../known/providers.js';
import { CLAUDE_PREFIX } from './agent-name.js';
import { resolveBody } from './body.js';
import { DEFAULT_CONTEXT_WINDOW } from './defaults.js';
import { declaredGateways, GATEWAYS } from './gateways.js';
import type { WrittenConfig, WrittenModel } from './grammar.js';
import { resolvePrice } from './price.js';
import { quote, type KeyPath } from './problem.js';
import { resolveEach, type Declared, type Reading } from './reading.js';

export const MODELS: KeyPath = ['models'];

function checkRoutes(written: WrittenModel, path: KeyPath, { report }: Reading) {
  const { gateway, harness, harness_id, id, api } = written;
  if (gateway === undefined && harness === undefined) {
    report(path, 'has no route. Add gateway = "<name>", harness = "<name>", or both.');
    return;
  }
  if (id === undefined && (gateway !== undefined || harness_id === undefined))
    report([...path, 'id'], 'is missing. Add the id that the gateway or the harness knows the model by.');
  if (harness_id != null && harness === undefined)
    report([...path, 'harness_id'], 'needs a harness. Add harness = "<name>", or remove this line.');
  if (api != null && gateway === undefined)
    report([...path, 'api'], 'applies only to a model on an api-key gateway. Add a gateway, or remove this line.');
  for (const key of ['max_output_tokens', 'images', 'body'] as const)
    if (written[key] != null && gateway === undefined)
      report([...path, key], 'applies only to a model on a gateway. Add a gateway, or remove this line.');
}

function whyNoApi(gateway: GatewayConfig): string | undefined {
  if (gateway.auth !== 'api-key') return `has auth = "${gateway.auth}"`;
  return dialectAt(gateway) === 'anthropic' ? "speaks Anthropic's protocol" : undefined;
}

function nativeRouteOf(written: WrittenModel, path: KeyPath, reading: Reading): NativeRoute | undefined {
  const { gateway, id, api, context_window, max_output_tokens, images } = written;
  const body = resolveBody(written.body, path, reading);
  if (gateway == null || id == null) return undefined;
  return {
    gateway,
    id,
    api: api ?? undefined,
    contextWindow: context_window ?? DEFAULT_CONTEXT_WINDOW,
    maxOutputTokens: max_output_tokens ?? undefined,
    seesImages: images ?? undefined,
    body,
  };
}

function harnessRouteOf(
  key: string,
  { harness: name, harness_id, gateway, id }: WrittenModel,
): HarnessRoute | undefined {
  if (name == null) return undefined;
  if (harness_id != null) return { name, id: harness_id };
  if (id == null) return undefined;
  return { name, id: gateway == null ? id : defaultHarnessId(name, key, gateway, id) };
}

/** `null` where any name may be right: a project cannot know which harnesses the machine config declares. */
function knownHarnesses({ harnesses }: WrittenConfig, { scope }: Reading): Declared<unknown> {
  if (scope === 'project' || harnesses === null) return null;
  return new Map([...BUILT_IN_HARNESSES, ...(harnesses?.keys() ?? [])].map((name) => [name, name]));
}

/** Resolves the models that are `declared` under the table `home`. */
export function resolveModels(
  home: KeyPath,
  declared: Declared<WrittenModel>,
  file: WrittenConfig,
  gateways: ReadonlyMap<string, GatewayConfig>,
  reading: Reading,
): Map<string, ModelConfig> {
  const harnesses = knownHarnesses(file, reading);
  return resolveEach(declared, (key, written) => {
    const path = [...home, key];
    checkRoutes(written, path, reading);
    if (written.harness != null)
      reading.requireDeclared([...path, 'harness'], written.harness, harnesses, ['harnesses']);
    if (written.gateway != null) {
      if (key.startsWith(CLAUDE_PREFIX))
        reading.report(
          path,
          `starts with "${CLAUDE_PREFIX}", so a request for it would go to Anthropic as Claude's own, and not to its gateway. Rename it here and in the tiers, as ${quote(`${written.gateway}-${key.slice(CLAUDE_PREFIX.length)}`)}. Its id can stay.`,
        );
      reading.requireDeclared([...path, 'gateway'], written.gateway, declaredGateways(file), GATEWAYS);
      const gateway = gateways.get(written.gateway);
      const reason = written.api != null && gateway && whyNoApi(gateway);
      if (reason)
        reading.report([...path, 'api'], `cannot be set, since gateway ${quote(gateway.name)} ${reason}. Remove it.`);
    }
    const price = resolvePrice(written.price, path, reading.report);
    return { key, native: nativeRouteOf(written, path, reading), harness: harnessRouteOf(key, written), price };
  });
}
