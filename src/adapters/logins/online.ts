import type { LoginAuth, LoginPlace, Logins, Needs, Result } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { isOffline } from '../system/offline.js';
import { chatGpt } from './chatgpt.js';
import { Copilot } from './copilot.js';
import type { LoginProvider, Outcome } from './provider.js';
import { tokensIn } from './renewer.js';
import { cannotWrite, exclusively, rewrite } from './store-writer.js';
import { ownFile, ownLogins, type Document, type Stores, type Tokens } from './stores.js';

export type OnlineLogins = Pick<Logins, 'access' | 'models' | 'logIn' | 'remove'>;

export function onlineLogins(stores: Stores, ports: Needs<'clock' | 'http'>): OnlineLogins {
  const providers: Record<LoginAuth, LoginProvider> = {
    'codex-oauth': chatGpt(stores, ports),
    'copilot-oauth': new Copilot(ports),
  };
  const own = stores.sonata;
  const held = (place: LoginPlace): Outcome<Tokens> =>
    tokensIn(stores[place.source], place, stores[place.source].read());
  const changeOwn = (change: (document: Document) => Document): Promise<Result<void>> =>
    exclusively(own, () => rewrite(own, change)).catch((error: unknown) => cannotWrite(own, error));

  return {
    async access(place, modelId, refused) {
      const tokens = held(place);
      return tokens._tag === 'Left' ? tokens : providers[place.auth].access(place, tokens.right, modelId, refused);
    },
    async models(place) {
      if (isOffline()) return { outcome: 'unavailable', reason: 'SONATA_OFFLINE is set' };
      const tokens = held(place);
      const models = tokens._tag === 'Left' ? tokens : await providers[place.auth].models(place, tokens.right);
      if (models._tag === 'Right') return { outcome: 'listed', models: models.right, provesKey: true };
      return { outcome: models.left.kind === 'bad-key' ? 'refused' : 'unavailable', reason: models.left.message };
    },
    async logIn(auth, gateway, show) {
      if (isOffline()) return fail('unavailable', 'SONATA_OFFLINE is set, and a login needs its provider. Unset it.');
      const readable = own.load();
      const tokens = readable._tag === 'Left' ? readable : await providers[auth].logIn(show);
      if (tokens._tag === 'Left') return tokens;
      const place = { auth, gateway, source: 'sonata' } as const;
      return changeOwn((document) => own.withTokens(document, place, tokens.right, ports.clock.now()));
    },
    remove: (gateway) =>
      changeOwn((document) => ownFile(ownLogins(document).filter((login) => login.gateway !== gateway))),
  };
}
