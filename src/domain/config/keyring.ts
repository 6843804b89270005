// Which credential may go to a gateway.
import { flatMap, getOrElseW, left, right, type Either } from 'fp-ts/lib/Either.js';
import type {
  CauseKind,
  Config,
  GatewayConfig,
  KeysByName,
  LoadedConfig,
  Login,
  Logins,
  TrustGrants,
} from '../../ports/index.js';
import { catalogIdOf, knownProvidersAt } from '../known/providers.js';
import { keyCommandFor } from './extras.js';
import { loginCommand, loginOf, usesLogin } from './logins.js';
import { shellWord } from './shell-word.js';
import { distrust } from './trust.js';

/** What a caller sent to prove itself to Claude. */
export interface ClaudeCredential {
  readonly secret: string;
  /** It is the login of a Claude plan. Anthropic bills any other by the token. */
  readonly isSubscription?: boolean;
  /** The headers that carry it, and that say which client it belongs to. */
  readonly headers: Readonly<Record<string, string>>;
}

/** The credentials at hand, and who says where they may go. */
export interface Keyring {
  readonly source: Pick<LoadedConfig, 'path' | 'scope'>;
  readonly machine: Pick<LoadedConfig, 'config'> | undefined;
  readonly keys: KeysByName;
  readonly grants: TrustGrants;
  readonly keyFromEnvironment: (variable: string) => string | undefined;
  readonly logins: Pick<Logins, 'find' | 'opencodeKey'>;
  readonly claudeCredential?: ClaudeCredential;
}

export interface KeyRefusal {
  readonly kind: CauseKind;
  readonly message: string;
}

export interface Credential {
  /** In order of preference. A gateway that needs none has the one key `undefined`, and a login or a command has its id. */
  readonly keys: readonly (string | undefined)[];
  readonly login?: Login;
  /** What prints the key. */
  readonly keyCommand?: readonly string[];
  /** The config takes the key from opencode, so one that sonata stores would not be used. */
  readonly isBorrowed?: boolean;
}

/** The command that replaces a key or login that its gateway refuses. */
export function replacingCommand(gateway: string, { login, isBorrowed }: Omit<Credential, 'keys'>): string {
  if (login) return loginCommand(login);
  return isBorrowed ? loginCommand({ source: 'opencode', gateway }) : `sonata auth add ${shellWord(gateway)}`;
}

type Keys = Either<KeyRefusal, Credential['keys']>;

const noKey = (message: string): Either<KeyRefusal, never> => left({ kind: 'no-key', message });

/** The machine's gateway of this name says where opencode's key belongs only if it uses that key itself. */
function vouchingForOpencode(name: string, machine: Config | undefined): Config | undefined {
  if (!machine || machine.gateways.get(name)?.credentialSource === 'opencode') return machine;
  return { ...machine, gateways: new Map([...machine.gateways].filter(([other]) => other !== name)) };
}

function opencodeKeys(gateway: GatewayConfig, { source, machine, grants, logins }: Keyring): Keys {
  const vouching = vouchingForOpencode(gateway.name, machine?.config);
  const refusal = distrust({ gateway, source, machine: vouching, grants, hasKey: true });
  if (refusal) return left({ kind: 'untrusted', message: refusal });
  const id = catalogIdOf(gateway.name);
  const key = logins.opencodeKey(id);
  if (key._tag === 'Left') return noKey(key.left.message);
  return key.right ? right([key.right]) : noKey(`opencode holds no key for "${id}". Run: opencode auth login`);
}

/** Unasked, opencode's key goes only to the provider that issued it. */
export function borrowedKey(
  { name, baseUrl, credentialSource }: GatewayConfig,
  logins: Keyring['logins'],
): string | undefined {
  if (credentialSource || !knownProvidersAt(baseUrl).some((known) => known.name === name)) return undefined;
  return getOrElseW(() => undefined)(logins.opencodeKey(catalogIdOf(name)));
}

function apiKeys(gateway: GatewayConfig, ring: Keyring): Keys {
  if (gateway.credentialSource === 'opencode') return opencodeKeys(gateway, ring);
  const machine = ring.machine?.config;
  // A project's gateway uses the variable of the machine's gateway of that name.
  const variable = machine?.gateways.get(gateway.name)?.apiKeyEnv;
  const fromVariable = variable && ring.keyFromEnvironment(variable);
  const keys = [...(fromVariable ? [fromVariable] : []), ...(ring.keys.get(gateway.name) ?? [])];

  const hasKey = keys.length > 0 || variable !== undefined;
  const refusal = distrust({ gateway, source: ring.source, machine, grants: ring.grants, hasKey });
  if (refusal) return left({ kind: 'untrusted', message: refusal });
  if (keys.length > 0) return right(keys);

  const add = `sonata auth add ${shellWord(gateway.name)}`;
  if (variable)
    return noKey(`${variable} is not set for the router. Set it and run \`sonata restart\`, or run: ${add}`);
  if (knownProvidersAt(gateway.baseUrl).length === 0) return right([undefined]);
  const borrowed = borrowedKey(gateway, ring.logins);
  return borrowed ? right([borrowed]) : noKey(`no key is stored. Run: ${add}`);
}

/** What may go to this gateway, or why it cannot be called. */
export function credentialFor(gateway: GatewayConfig, ring: Keyring): Either<KeyRefusal, Credential> {
  if (gateway.auth === 'session')
    return ring.claudeCredential
      ? right({ keys: [ring.claudeCredential.secret] })
      : noKey("it runs on the caller's own Claude credential, and this request carries none");
  if (usesLogin(gateway)) {
    const login = loginOf(gateway, ring.logins);
    return login._tag === 'Left' ? noKey(login.left.message) : right({ keys: [login.right.id], login: login.right });
  }
  const keyCommand = keyCommandFor(gateway, ring);
  if (keyCommand) return right({ keys: [JSON.stringify(keyCommand)], keyCommand });
  const isBorrowed = gateway.credentialSource === 'opencode';
  return flatMap(apiKeys(gateway, ring), (keys) => right({ keys, isBorrowed }));
}

/** The API keys that may go to this gateway, or why it cannot be called. One with a login takes none. */
export const keysFor = (gateway: GatewayConfig, ring: Keyring): Keys =>
  gateway.auth === 'api-key' ? apiKeys(gateway, ring) : noKey(`auth = "${gateway.auth}" takes no key`);
