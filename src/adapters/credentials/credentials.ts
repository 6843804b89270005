import { map } from 'fp-ts/lib/Either.js';
import * as t from 'io-ts';
import type { Credentials, KeysByName, Result, TrustGrants } from '../../ports/index.js';
import { jsonFile } from '../system/json-file.js';
import type { Paths } from '../system/paths.js';
import { statePath } from '../system/state-files.js';
import { keyCommands } from './key-commands.js';
import { StoredToken } from './stored-token.js';

const version = t.literal(1);
const strings = t.array(t.string);

const StoredKeys = t.type({ version, gateways: t.array(t.type({ name: t.string, keys: strings })) });
const StoredTrust = t.type({
  version,
  gateways: t.array(t.type({ name: t.string, origins: strings })),
  projects: strings,
});

const newToken = (): string => Buffer.from(crypto.getRandomValues(new Uint8Array(32))).toString('base64url');

export function createCredentials(paths: Pick<Paths, 'state' | 'home'>, env = process.env): Credentials {
  const keys = jsonFile<t.TypeOf<typeof StoredKeys>, KeysByName>(statePath(paths, 'keys'), {
    codec: StoredKeys,
    empty: new Map(),
    load: ({ gateways }) => new Map(gateways.map(({ name, keys }) => [name, keys])),
    store: (byName) => ({ version: 1, gateways: [...byName].map(([name, keys]) => ({ name, keys: [...keys] })) }),
  });
  const trust = jsonFile<t.TypeOf<typeof StoredTrust>, TrustGrants>(statePath(paths, 'trust'), {
    codec: StoredTrust,
    empty: { origins: new Map(), projects: [] },
    load: ({ gateways, projects }) => ({
      origins: new Map(gateways.map(({ name, origins }) => [name, origins])),
      projects,
    }),
    store: ({ origins, projects }) => ({
      version: 1,
      gateways: [...origins].map(([name, origins]) => ({ name, origins: [...origins] })),
      projects: [...projects],
    }),
  });
  const token = jsonFile<t.TypeOf<typeof StoredToken>, string>(statePath(paths, 'token'), {
    codec: StoredToken,
    empty: '',
    load: (stored) => stored.token,
    store: (value) => ({ version: 1, token: value }),
  });

  return {
    async routerToken(): Promise<Result<string>> {
      const stored = token.read();
      if (stored._tag === 'Left' || stored.right) return stored;
      let made = '';
      // Another process may have made one while this one waited for the lock.
      return map(() => made)(await token.change((current) => (made = current || newToken())));
    },
    keys: () => Promise.resolve(keys.read()),
    changeKeys: keys.change,
    keyFromEnvironment: (variable) => env[variable]?.trim() || undefined,
    keyFromCommand: keyCommands(paths.home, env),
    trust: () => Promise.resolve(trust.read()),
    changeTrust: trust.change,
  };
}
