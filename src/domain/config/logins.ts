// Whose login a gateway uses, and how a user renews it.
import { left, right } from 'fp-ts/lib/Either.js';
import type { GatewayAuth, GatewayConfig, Login, LoginAuth, LoginPlace, Logins, Result } from '../../ports/index.js';
import { SUBSCRIPTION_BY_AUTH } from '../known/subscriptions.js';
import { shellWord } from './shell-word.js';

export type LoginGateway = Pick<GatewayConfig, 'name' | 'credentialSource'> & { readonly auth: LoginAuth };

export const isLoginAuth = (auth: GatewayAuth): auth is LoginAuth => auth.endsWith('-oauth');

export const usesLogin = (gateway: GatewayConfig): gateway is GatewayConfig & LoginGateway => isLoginAuth(gateway.auth);

export function loginCommand({ source, gateway }: Omit<LoginPlace, 'auth'>): string {
  if (source === 'sonata') return `sonata auth login ${shellWord(gateway)}`;
  return source === 'codex' ? 'codex login' : 'opencode auth login';
}

export const describeLogin = ({ auth, source }: LoginPlace): string =>
  `${source}'s ${SUBSCRIPTION_BY_AUTH[auth].plan} login`;

export const renewalAdvice = (place: LoginPlace): string => `To log in again, run: ${loginCommand(place)}`;

/** A file that cannot be read ends the search, since the next source may be another account. */
export function loginOf(gateway: LoginGateway, logins: Pick<Logins, 'find'>): Result<Login> {
  const { name, auth, credentialSource } = gateway;
  const { plan, sources } = SUBSCRIPTION_BY_AUTH[auth];
  for (const source of credentialSource ? [credentialSource] : sources) {
    const found = logins.find({ auth, source, gateway: name });
    if (found._tag === 'Left') return found;
    if (found.right) return right(found.right);
  }
  const source = credentialSource ?? 'sonata';
  const where = source === 'codex' ? " in its auth.json (sonata cannot read codex's keyring)" : '';
  return left({
    kind: 'not-found',
    message: `${source} holds no ${plan} login${where}. Run: ${loginCommand({ source, gateway: name })}`,
  });
}
