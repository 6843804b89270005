// The three files that hold logins. Each is read as plain JSON, so that a write keeps all that sonata does not know.
import { isAbsolute, join, resolve } from 'node:path';
import { right } from 'fp-ts/lib/Either.js';
import * as t from 'io-ts';
import { SUBSCRIPTION_BY_AUTH } from '../../domain/known/subscriptions.js';
import type { CredentialSource, LoginPlace, Result } from '../../ports/index.js';
import { fail, messageOf } from '../../ports/problem.js';
import { fieldsOf, parseJson } from '../system/outside-data.js';
import type { Paths } from '../system/paths.js';
import { following, readIfPresent } from '../system/read-file.js';
import { statePath } from '../system/state-files.js';

export type Document = Readonly<Record<string, unknown>>;

/** Copilot has one lasting token, which is both `access` and `refresh`. */
export interface Tokens {
  readonly access: string;
  readonly refresh: string;
  readonly idToken?: string;
  readonly accountId?: string;
  readonly expiresAt?: number;
  /** The domain of a GitHub Enterprise account. */
  readonly enterprise?: string;
}

interface Format {
  readonly isOwn?: true;
  readonly isSound?: (document: Document) => boolean;
  readonly tokens: (document: Document, place: LoginPlace) => Tokens | undefined;
  readonly withTokens: (document: Document, place: LoginPlace, tokens: Tokens, now: number) => Document;
}

export interface Store extends Format {
  readonly path: string;
  /** From the disk, whatever was read before. */
  readonly load: () => Result<Document>;
  readonly read: () => Result<Document>;
}

const Text = t.union([t.string, t.null]);

const OwnLogin = t.intersection([
  t.type({
    gateway: t.string,
    auth: t.keyof({ 'codex-oauth': null, 'copilot-oauth': null }),
    access: t.string,
    refresh: t.string,
  }),
  t.partial({ idToken: t.string, accountId: t.string, expiresAt: t.number }),
]);
type OwnLogin = t.TypeOf<typeof OwnLogin>;
const OwnFile = t.type({ version: t.literal(1), logins: t.array(OwnLogin) });

export const ownLogins = (document: Document): OwnLogin[] => (OwnFile.is(document) ? document.logins : []);
export const ownFile = (logins: readonly OwnLogin[]): Document => ({ version: 1, logins });

const isAt =
  ({ gateway, auth }: LoginPlace) =>
  (login: OwnLogin): boolean =>
    login.gateway === gateway && login.auth === auth;

const sonata: Format = {
  isOwn: true,
  isSound: OwnFile.is,
  tokens: (document, place) => ownLogins(document).find(isAt(place)),
  withTokens: (document, place, tokens) =>
    ownFile([
      ...ownLogins(document).filter((login) => !isAt(place)(login)),
      { ...tokens, gateway: place.gateway, auth: place.auth },
    ]),
};

const CodexTokens = t.intersection([
  t.type({ access_token: t.string, refresh_token: t.string }),
  t.partial({ id_token: Text, account_id: Text }),
]);

const codex: Format = {
  tokens({ tokens }, { auth }) {
    if (auth !== 'codex-oauth' || !CodexTokens.is(tokens)) return undefined;
    const { access_token: access, refresh_token: refresh, id_token, account_id } = tokens;
    return { access, refresh, idToken: id_token ?? undefined, accountId: account_id ?? undefined };
  },
  withTokens: (document, _place, { access, refresh, idToken }, now) => ({
    ...document,
    tokens: {
      ...fieldsOf(document.tokens),
      ...(idToken && { id_token: idToken }),
      access_token: access,
      refresh_token: refresh,
    },
    last_refresh: new Date(now).toISOString(),
  }),
};

const OpencodeLogin = t.intersection([
  t.type({ type: t.literal('oauth'), access: t.string, refresh: t.string, expires: t.number }),
  t.partial({ accountId: Text, enterpriseUrl: Text }),
]);
export const OpencodeKey = t.type({ type: t.literal('api'), key: t.string });

/** opencode's own guess, for a token that states no lifetime. */
const USUAL_LIFETIME_MS = 3_600_000;

const opencode: Format = {
  tokens(document, { auth }) {
    const entry = document[SUBSCRIPTION_BY_AUTH[auth].opencodeId];
    if (!OpencodeLogin.is(entry)) return undefined;
    const { access, refresh, expires, accountId, enterpriseUrl } = entry;
    if (auth === 'copilot-oauth') return { access: refresh, refresh, enterprise: enterpriseUrl ?? undefined };
    return { access, refresh, accountId: accountId ?? undefined, expiresAt: expires || undefined };
  },
  withTokens(document, { auth }, { access, refresh, expiresAt }, now) {
    const id = SUBSCRIPTION_BY_AUTH[auth].opencodeId;
    const expires = expiresAt ?? now + USUAL_LIFETIME_MS;
    return { ...document, [id]: { ...fieldsOf(document[id]), access, refresh, expires } };
  },
};

function storeAt(path: string, format: Format, remake: string): Store {
  function load(): Result<Document> {
    try {
      const text = readIfPresent(path);
      const document = text === undefined ? undefined : parseJson(text.trim());
      if (text === undefined) return right({});
      if (t.UnknownRecord.is(document) && format.isSound?.(document) !== false) return right(document);
      return fail('bad-file', `${path} is damaged, or of a newer version. Restore it, or delete it and run: ${remake}`);
    } catch (error) {
      return fail('bad-file', `Cannot read ${path}: ${messageOf(error)}`);
    }
  }
  return { ...format, path, load, read: following(path, load) };
}

export type Stores = Readonly<Record<CredentialSource, Store>>;

export function storesOf({ home, state }: Pick<Paths, 'home' | 'state'>, env: NodeJS.ProcessEnv): Stores {
  const { CODEX_HOME, XDG_DATA_HOME = '' } = env;
  const data = isAbsolute(XDG_DATA_HOME) ? XDG_DATA_HOME : join(home, '.local', 'share');
  return {
    sonata: storeAt(statePath({ state }, 'logins'), sonata, 'sonata auth login <gateway>'),
    codex: storeAt(resolve(CODEX_HOME || join(home, '.codex'), 'auth.json'), codex, 'codex login'),
    opencode: storeAt(join(data, 'opencode', 'auth.json'), opencode, 'opencode auth login'),
  };
}
