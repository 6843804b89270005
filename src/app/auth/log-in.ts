import { right } from 'fp-ts/lib/Either.js';
import { isLoginAuth, loginCommand } from '../../domain/config/logins.js';
import { shellWord } from '../../domain/config/shell-word.js';
import { didYouMean } from '../../domain/config/suggest.js';
import { SUBSCRIPTION_BY_AUTH, subscriptionNamed } from '../../domain/known/subscriptions.js';
import type { DeviceCode, GatewayConfig, Needs, Result } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';

export interface LoggedIn {
  readonly gateway: string;
  readonly plan: string;
  readonly email?: string;
  /** A config has the gateway. */
  readonly isDeclared: boolean;
}

export const codeInWords = ({ url, code }: DeviceCode): string =>
  `Open ${url} and enter the code ${code}\nWaiting for you to approve it…`;

/** The gateways of the folder's config, over the machine's. */
export async function declaredGateways(
  { configFiles }: Needs<'configFiles'>,
  directory: string,
): Promise<Result<Map<string, GatewayConfig>>> {
  const configs = [await configFiles.machine(), await configFiles.forDirectory(directory)];
  const broken = configs.find((config) => config._tag === 'Left' && config.left.kind !== 'no-config');
  if (broken?._tag === 'Left') return broken;
  return right(
    new Map(configs.flatMap((config) => (config._tag === 'Right' ? [...config.right.config.gateways] : []))),
  );
}

export async function logIn(
  ports: Needs<'configFiles' | 'logins'>,
  { gateway, directory }: { readonly gateway: string; readonly directory: string },
  say: (text: string) => void,
): Promise<Result<LoggedIn>> {
  const gateways = await declaredGateways(ports, directory);
  if (gateways._tag === 'Left') return gateways;
  const declared = gateways.right.get(gateway);
  const auth = (declared ?? subscriptionNamed(gateway))?.auth;
  if (!auth) {
    const hint = didYouMean(gateway, [...gateways.right.keys(), 'codex', 'copilot']);
    return fail('not-found', `No gateway is called "${gateway}".${hint} Name one of yours, or codex or copilot.`);
  }
  if (auth === 'session') return fail('bad-input', `${gateway} uses Claude Code's own login. Run /login there.`);
  if (!isLoginAuth(auth))
    return fail('bad-input', `${gateway} takes a key, not a login. Run: sonata auth add ${shellWord(gateway)}`);
  const source = declared?.credentialSource ?? 'sonata';
  if (source !== 'sonata')
    return fail(
      'conflict',
      `${gateway} uses ${source}'s login. Run \`${loginCommand({ source, gateway })}\`, or remove its credential_source line.`,
    );

  const others = declared ? [] : [...gateways.right.values()].filter((other) => other.auth === auth);
  for (const { name, credentialSource = 'sonata' } of others) {
    const command = loginCommand({ source: credentialSource, gateway: name });
    say(
      `Your gateway ${name} will not use this login, which is for one called ${gateway}. For ${name}, run: ${command}`,
    );
  }
  const done = await ports.logins.logIn(auth, gateway, (code) => say(codeInWords(code)));
  if (done._tag === 'Left') return done;
  const login = ports.logins.find({ auth, source, gateway });
  if (login._tag === 'Left') return login;
  const { plan } = SUBSCRIPTION_BY_AUTH[auth];
  return right({ gateway, plan, email: login.right?.email, isDeclared: declared !== undefined });
}
