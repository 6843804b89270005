import { left, map } from 'fp-ts/lib/Either.js';
import type { Login, LoginPlace, Logins, Needs, Result } from '../../ports/index.js';
import { digest } from '../dialects/provider-state.js';
import type { Paths } from '../system/paths.js';
import { ownerOf } from './claims.js';
import type { OnlineLogins } from './online.js';
import { OpencodeKey, ownLogins, storesOf, type Document, type Tokens } from './stores.js';

function loginAt({ auth, source, gateway }: LoginPlace, tokens: Tokens): Login {
  const { account, user = '', email } = ownerOf(tokens);
  const stamp = digest(`${tokens.access} ${tokens.refresh}`, 16);
  // A GitHub token never changes, and names no account.
  const unnamed = auth === 'copilot-oauth' ? stamp : `${source} ${gateway}`;
  return { auth, source, gateway, email, stamp, id: digest(account ? `${account} ${user}` : unnamed, 16) };
}

const OUTDATED = 'cannot load the code for logins: run `sonata restart`';

/** Every router reads logins. What renews, lists or writes them is loaded on first use. */
export function createLogins(
  paths: Pick<Paths, 'home' | 'state'>,
  ports: Needs<'clock' | 'http'>,
  env = process.env,
): Logins {
  const stores = storesOf(paths, env);
  const from = <A>(source: LoginPlace['source'], pick: (document: Document) => A): Result<A> =>
    map(pick)(stores[source].read());
  let loading: Promise<OnlineLogins> | undefined;
  const online = (): Promise<OnlineLogins> =>
    (loading ??= import('./online.js').then(({ onlineLogins }) => onlineLogins(stores, ports)));

  return {
    find: (place) =>
      from(place.source, (document) => {
        const tokens = stores[place.source].tokens(document, place);
        return tokens && loginAt(place, tokens);
      }),
    opencodeKey: (provider) =>
      from('opencode', ({ [provider]: entry }) => (OpencodeKey.is(entry) && entry.key.trim()) || undefined),
    own: () =>
      from('sonata', (document) => ownLogins(document).map((own) => loginAt({ ...own, source: 'sonata' }, own))),
    // An upgrade replaces the files of a router that is still running.
    access: (...request) =>
      online().then(
        (loaded) => loaded.access(...request),
        () => left({ kind: 'unreachable', message: OUTDATED }),
      ),
    models: async (place) => (await online()).models(place),
    logIn: async (...request) => (await online()).logIn(...request),
    remove: async (gateway) => (await online()).remove(gateway),
  };
}
