import { getOrElse, map, match, right } from 'fp-ts/lib/Either.js';
import { classifierHost, keyNameFor } from '../../domain/classifier/host.js';
import { keyCommandFor } from '../../domain/config/extras.js';
import { borrowedKey } from '../../domain/config/keyring.js';
import { describeLogin, loginOf, usesLogin } from '../../domain/config/logins.js';
import { shellWord } from '../../domain/config/shell-word.js';
import { didYouMean } from '../../domain/config/suggest.js';
import { surroundingsOf } from '../../domain/config/surroundings.js';
import { distrust } from '../../domain/config/trust.js';
import { catalogIdOf } from '../../domain/known/providers.js';
import type { AutoRoute, GatewayConfig, LoadedConfig, Login, Logins, Needs, Result } from '../../ports/index.js';
import { fail, messageOf } from '../../ports/problem.js';
import { declaredGateways } from './log-in.js';
import { maskKey, parseKey } from './parse-key.js';

export interface AddKey {
  readonly gateway: string;
  readonly typed: string;
  readonly append: boolean;
  readonly directory: string;
}

export interface KeyAdded {
  readonly gateway: string;
  readonly keys: number;
  readonly replaced: number;
  /** Why the key will not be used in this folder as things stand. */
  readonly note?: string;
}

type Ports = Needs<'catalog' | 'configFiles' | 'credentials' | 'logins'>;

/** With a key to lose, a project's loopback classifier needs trust that it did not need before. */
async function noteOnClassifier(ports: Ports, source: LoadedConfig, settings: AutoRoute): Promise<string | undefined> {
  const around = await surroundingsOf(ports, source);
  const host = around._tag === 'Right' ? classifierHost(settings, around.right) : undefined;
  if (host?._tag !== 'Left' || host.left.kind !== 'untrusted') return undefined;
  return `${host.left.message}. To allow it, run: ${host.left.fix}`;
}

async function noteOn(ports: Ports, name: string, directory: string): Promise<string | undefined> {
  const source = await ports.configFiles.forDirectory(directory);
  if (source._tag === 'Left') return undefined;
  const { config, path } = source.right;
  const gateway = config.gateways.get(name);
  if (!gateway && config.autoRoute && keyNameFor(config.autoRoute.baseUrl) === name)
    return noteOnClassifier(ports, source.right, config.autoRoute);
  const hint = didYouMean(name, config.gateways.keys());
  if (!gateway) return hint ? `${path} has no gateway of that name.${hint}` : undefined;
  if (usesLogin(gateway)) return `${name} takes a login, not a key. Run: sonata auth login ${shellWord(name)}`;
  if (gateway.auth === 'session') return `${name} takes Claude Code's own login, not a key.`;
  if (gateway.credentialSource === 'opencode')
    return `${name} uses opencode's key until you remove its credential_source line from ${path}.`;
  const around = await surroundingsOf(ports, source.right);
  if (around._tag === 'Left') return undefined;
  if (keyCommandFor(gateway, around.right))
    return `${name} gets its key from api_key_command until you remove that line from the machine config.`;
  return distrust({ ...around.right, machine: around.right.machine?.config, gateway, hasKey: true });
}

export async function addKey(ports: Ports, { gateway, typed, append, directory }: AddKey): Promise<Result<KeyAdded>> {
  if (gateway.trim() === '') return fail('bad-input', 'Name the gateway that the key is for.');
  const key = parseKey(typed);
  if (key._tag === 'Left') return key;
  let before: readonly string[] = [];
  let after: readonly string[] = [];
  const stored = await ports.credentials.changeKeys((keys) => {
    before = keys.get(gateway) ?? [];
    after = [...new Set([...(append ? before : []), key.right])];
    return new Map(keys).set(gateway, after);
  });
  if (stored._tag === 'Left') return stored;
  const replaced = before.filter((old) => !after.includes(old)).length;
  return right({ gateway, keys: after.length, replaced, note: await noteOn(ports, gateway, directory) });
}

export interface KeysRemoved {
  readonly gateway: string;
  readonly removed: number;
  readonly removedLogin: boolean;
}

/** Removes a gateway's keys and sonata's own login, or only the key at `position`, counted from 1. */
export async function removeKeys(
  { credentials, logins }: Needs<'credentials' | 'logins'>,
  gateway: string,
  position?: number,
): Promise<Result<KeysRemoved>> {
  const current = await credentials.keys();
  if (current._tag === 'Left') return current;
  const held = current.right.get(gateway);
  const own = position === undefined ? logins.own() : right([]);
  if (own._tag === 'Left') return own;
  const removedLogin = own.right.some((login) => login.gateway === gateway);
  const forgotten = removedLogin ? await logins.remove(gateway) : right(undefined);
  if (forgotten._tag === 'Left') return forgotten;
  if (!held && removedLogin) return right({ gateway, removed: 0, removedLogin });
  if (!held)
    return fail(
      'not-found',
      `No key is stored for "${gateway}".${didYouMean(gateway, current.right.keys())} See \`sonata auth list\`. What codex or opencode holds is theirs to remove.`,
    );
  const doomed = held.filter((_, index) => position === undefined || index === position - 1);
  if (doomed.length === 0)
    return fail('not-found', `"${gateway}" has keys 1 to ${held.length}. See \`sonata auth list\`.`);
  const stored = await credentials.changeKeys((keys) => {
    const kept = keys.get(gateway)?.filter((key) => !doomed.includes(key)) ?? [];
    return new Map([...new Map(keys).set(gateway, kept)].filter(([, list]) => list.length > 0));
  });
  return map(() => ({ gateway, removed: doomed.length, removedLogin }))(stored);
}

export interface GatewayAccess {
  readonly gateway: string;
  /** Masked. */
  readonly keys: readonly string[];
  readonly variable?: { readonly name: string; readonly isSet: boolean };
  /** The machine config has a command that prints its key. */
  readonly hasKeyCommand?: true;
  /** In words: its logins, or a key that opencode holds. */
  readonly logins: readonly string[];
  readonly trusted: readonly string[];
}

export interface AccessList {
  readonly gateways: readonly GatewayAccess[];
  readonly trustedProjects: readonly string[];
}

export const loginInWords = (login: Login): string => describeLogin(login) + (login.email ? ` (${login.email})` : '');

/** What a gateway takes from a login or from opencode. */
function lentTo(gateway: GatewayConfig, hasKey: boolean, logins: Logins): string[] {
  if (usesLogin(gateway)) return [match(messageOf, loginInWords)(loginOf(gateway, logins))];
  if (gateway.auth === 'session') return ["Claude Code's own login"];
  const named = gateway.credentialSource === 'opencode' ? logins.opencodeKey(catalogIdOf(gateway.name)) : undefined;
  const key = named?._tag === 'Right' ? named.right : !hasKey && borrowedKey(gateway, logins);
  return key ? [`opencode's key ${maskKey(key)}`] : [];
}

export async function listAccess(ports: Omit<Ports, 'catalog'>, directory: string): Promise<Result<AccessList>> {
  const { credentials, configFiles, logins } = ports;
  const keys = await credentials.keys();
  if (keys._tag === 'Left') return keys;
  const grants = await credentials.trust();
  if (grants._tag === 'Left') return grants;
  const machine = await configFiles.machine();
  const declared = machine._tag === 'Right' ? [...machine.right.config.gateways.values()] : [];
  const variables = new Map(declared.flatMap(({ name, apiKeyEnv }) => (apiKeyEnv ? [[name, apiKeyEnv] as const] : [])));
  const withCommands = declared.filter(({ apiKeyCommand }) => apiKeyCommand).map(({ name }) => name);

  const own = logins.own();
  if (own._tag === 'Left') return own;
  const inUse = getOrElse(() => new Map<string, GatewayConfig>())(await declaredGateways(ports, directory));
  const loginsOf = (name: string): string[] => {
    const gateway = inUse.get(name);
    const lent = gateway
      ? lentTo(gateway, keys.right.has(name) || variables.has(name) || withCommands.includes(name), logins)
      : [];
    return [...new Set([...lent, ...own.right.filter((login) => login.gateway === name).map(loginInWords)])];
  };
  const withLogins = [...own.right.map(({ gateway }) => gateway), ...inUse.keys()];

  const names = new Set([
    ...withLogins.filter((name) => loginsOf(name).length > 0),
    ...keys.right.keys(),
    ...variables.keys(),
    ...withCommands,
    ...grants.right.origins.keys(),
  ]);
  const gateways = [...names].sort().map((gateway): GatewayAccess => {
    const name = variables.get(gateway);
    return {
      gateway,
      keys: keys.right.get(gateway)?.map(maskKey) ?? [],
      variable: name === undefined ? undefined : { name, isSet: credentials.keyFromEnvironment(name) !== undefined },
      hasKeyCommand: withCommands.includes(gateway) || undefined,
      logins: loginsOf(gateway),
      trusted: grants.right.origins.get(gateway) ?? [],
    };
  });
  return right({ gateways, trustedProjects: grants.right.projects });
}
