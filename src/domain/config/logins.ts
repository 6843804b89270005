// Whose login a gateway uses, and how a user renews it.
import { left, right } from 'fp-ts/lib/Either.js';
import type {
  CredentialSource,
  GatewayAuth,
  GatewayConfig,
  Login,
  LoginAuth,
  LoginPlace,
  Logins,
  Result,
} from '../../ports/index.js';
import { shellWord } from './shell-word.js';

export type LoginGateway = Pick<GatewayConfig, 'name' | 'credentialSource'> & { readonly auth: LoginAuth };

export const PLAN_NAMES: Readonly<Record<LoginAuth, string>> = {
  'codex-oauth': 'ChatGPT',
  'copilot-oauth': 'GitHub Copilot',
};

/** In the order in which they are tried when the config names none. */
export const SOURCES: Readonly<Record<LoginAuth, readonly CredentialSource[]>> = {
  'codex-oauth': ['sonata', 'codex', 'opencode'],
  'copilot-oauth': ['sonata', 'opencode'],
};

export const isLoginAuth = (auth: GatewayAuth): auth is LoginAuth => auth in PLAN_NAMES;

export const usesLogin = (gateway: GatewayConfig): gateway is GatewayConfig & LoginGateway => isLoginAuth(gateway.auth);

export function loginCommand({ source, gateway }: Omit<LoginPlace, 'auth'>): string {
  if (source === 'sonata') return `sonata auth login ${shellWord(gateway)}`;
  return source === 'codex' ? 'codex login' : 'opencode auth login';
}

export const describeLogin = ({ auth, source }: LoginPlace): string => `${source}'s ${PLAN_NAMES[auth]} login`;

export const renewalAdvice = (place: LoginPlace): string => `To log in again, run: ${loginCommand(place)}`;

/** A file that cannot be read ends the search, since the next source may be another account. */
export function loginOf(gateway: LoginGateway, logins: Pick<Logins, 'find'>): Result<Login> {
  const { name, auth, credentialSource } = gateway;
  for (const source of credentialSource ? [credentialSource] : SOURCES[auth]) {
    const found = logins.find({ auth, source, gateway: name });
    if (found._tag === 'Left') return found;
    if (found.right) return right(found.right);
  }
  const source = credentialSource ?? 'sonata';
  const where = source === 'codex' ? " in its auth.json (sonata cannot read codex's keyring)" : '';
  return left({
    kind: 'not-found',
    message: `${source} holds no ${PLAN_NAMES[auth]} login${where}. Run: ${loginCommand({ source, gateway: name })}`,
  });
}
