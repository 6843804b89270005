// What a gateway's requests carry beside sonata's own, and what a project's gateway takes from the machine's.
import { left } from 'fp-ts/lib/Either.js';
import type {
  CallExtras,
  Config,
  Credentials,
  GatewayConfig,
  JsonObject,
  LoadedConfig,
  ModelConfig,
  Result,
} from '../../ports/index.js';
import { originOf } from '../known/origins.js';
import { costlyPart, harmlessPart, mergeBodies } from './body.js';

interface Configs {
  readonly source: Pick<LoadedConfig, 'scope'>;
  readonly machine: Pick<LoadedConfig, 'config'> | undefined;
}

/** The machine's gateway that a project's stands for. Trust in another origin does not bring its secrets there. */
function twinOf({ name, auth, baseUrl }: GatewayConfig, { source, machine }: Configs): GatewayConfig | undefined {
  const twin = source.scope === 'project' ? machine?.config.gateways.get(name) : undefined;
  return twin?.auth === auth && originOf(twin.baseUrl) === originOf(baseUrl) ? twin : undefined;
}

export function keyCommandFor(gateway: GatewayConfig, configs: Configs): readonly string[] | undefined {
  if (gateway.credentialSource === 'opencode') return undefined;
  return (configs.source.scope === 'machine' ? gateway : twinOf(gateway, configs))?.apiKeyCommand;
}

export const commandKey = (
  credentials: Credentials,
  command: readonly string[],
  refused?: string,
): Promise<Result<string>> =>
  credentials.keyFromCommand?.(command, refused) ??
  Promise.resolve(
    left({
      kind: 'bad-config',
      message: 'api_key_command cannot run, since the credentials port has no keyFromCommand',
    }),
  );

/** Each parameter stays as it was written, since a signed URL breaks when it is spelled another way. */
function joinQueries(first: string | undefined, second: string | undefined): string | undefined {
  if (!first || !second) return first ?? second;
  const taken = new URLSearchParams(first);
  const isNew = (pair: string): boolean => ![...new URLSearchParams(pair).keys()].some((name) => taken.has(name));
  return [first, ...second.split('&').filter(isNew)].join('&');
}

/** Undefined when the configs add nothing. */
export function extrasFor(gateway: GatewayConfig, configs: Configs, modelBody?: JsonObject): CallExtras | undefined {
  const twin = twinOf(gateway, configs);
  // A query such as an API's version goes with its path.
  const query = joinQueries(twin?.baseUrl === gateway.baseUrl ? twin.query : undefined, gateway.query);
  const headers = twin?.headers ? { ...gateway.headers, ...twin.headers } : gateway.headers;
  const bodies = [harmlessPart(twin?.body), gateway.body, modelBody].filter((body) => body !== undefined);
  if (!query && !headers && bodies.length === 0) return undefined;
  const body = bodies.length > 0 ? bodies.reduce(mergeBodies) : undefined;
  return { query, headers, body, onlyAdds: configs.source.scope === 'project' };
}

/** The fields in a model's calls that its reservation does not allow for. */
export function costlyFieldsOf(model: ModelConfig | undefined, { gateways }: Config): JsonObject | undefined {
  const gateway = model?.native && gateways.get(model.native.gateway);
  return gateway?.body || model?.native?.body ? costlyPart(mergeBodies(gateway?.body, model?.native?.body)) : undefined;
}

/** Tells apart calls to one URL that carry different extras, in too few digits to give a secret away. */
export function markOf(extras: CallExtras | undefined): string {
  if (!extras?.query && !extras?.headers && !extras?.body) return '';
  const text = JSON.stringify([extras.query, extras.headers, extras.body]);
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (hash * 131 + text.charCodeAt(at)) % 16_777_213;
  return ` #${hash.toString(16)}`;
}
