// A refresh token works once, so spending one and saving its successor is a single step that nothing else may enter.
import { left, right } from 'fp-ts/lib/Either.js';
import { describeLogin } from '../../domain/config/logins.js';
import { RecentMap } from '../../domain/routing/recent-map.js';
import type { Clock, LoginPlace } from '../../ports/index.js';
import { messageOf } from '../../ports/problem.js';
import { errorCode } from '../system/read-file.js';
import { expiryOf } from './claims.js';
import { dead, singleFlight, type Outcome } from './provider.js';
import { checkReplaceable, exclusively, rewrite } from './store-writer.js';
import type { Store, Stores, Tokens } from './stores.js';

const EARLY_MS = 60_000;
/** A token that is refused this soon after it was issued would be refused again. */
const FRESH_MS = 60_000;
const REMEMBERED = 100;

/** Gives the next tokens, or `spent` when the provider will never take this refresh token. */
export type Spend = (tokens: Tokens) => Promise<Outcome<Tokens> | 'spent'>;

export function tokensIn(store: Store, place: LoginPlace, document = store.load()): Outcome<Tokens> {
  if (document._tag === 'Left') return left({ kind: 'bad-key', message: document.left.message });
  const tokens = store.tokens(document.right, place);
  return tokens ? right(tokens) : dead(place, 'is gone');
}

export class Renewer {
  readonly #once = singleFlight<Outcome<Tokens>>();
  /** By access token. */
  readonly #issuedAt = new RecentMap<string, number>(REMEMBERED);
  /** Refresh tokens that the provider has refused for good. */
  readonly #refused = new RecentMap<string, true>(REMEMBERED);
  /** By the spent refresh token that a file still holds, because writing its successor failed. */
  readonly #unsaved = new Map<string, Tokens>();

  constructor(
    private readonly stores: Stores,
    private readonly clock: Clock,
    private readonly spend: Spend,
  ) {}

  /** `held`, or newer tokens if it has expired or is the `refused` one. */
  async current(place: LoginPlace, held: Tokens, refused?: string): Promise<Outcome<Tokens>> {
    const now = this.clock.now();
    const lifeMs = (expiryOf(held) ?? Infinity) - now;
    const isRefused = held.access === refused;
    const isFresh = now - (this.#issuedAt.get(held.access) ?? -Infinity) < FRESH_MS;
    if (!this.#unsaved.has(held.refresh) && (isFresh || (!isRefused && lifeMs > EARLY_MS))) return right(held);

    const store = this.stores[place.source];
    const renewed = await this.#once(`${store.path} ${held.access}`, () =>
      exclusively(store, () => this.#renew(store, place, [held.access, refused])).catch((error: unknown) =>
        unwritable(store, place, error),
      ),
    );
    return renewed._tag === 'Left' && !isRefused && lifeMs > 0 ? right(held) : renewed;
  }

  async #renew(store: Store, place: LoginPlace, worn: (string | undefined)[]): Promise<Outcome<Tokens>> {
    const stored = tokensIn(store, place);
    if (stored._tag === 'Left') return stored;
    const { refresh, access } = stored.right;
    const latest = this.#unsaved.get(refresh) ?? stored.right;
    const isNewer = !worn.includes(latest.access) && (expiryOf(latest) ?? Infinity) > this.clock.now();
    if (isNewer) return latest.access === access ? stored : this.#save(store, place, refresh, latest);

    if (!this.#refused.get(latest.refresh)) {
      await checkReplaceable(store);
      const next = await this.spend(latest);
      if (next !== 'spent') return next._tag === 'Left' ? next : this.#save(store, place, refresh, next.right);
      this.#refused.set(latest.refresh, true);
    }
    // codex and opencode take no lock, so one of them may have spent the token a moment ago.
    const after = tokensIn(store, place);
    return after._tag === 'Right' && after.right.refresh !== refresh ? after : dead(place, 'has ended');
  }

  async #save(store: Store, place: LoginPlace, spent: string, tokens: Tokens): Promise<Outcome<Tokens>> {
    const now = this.clock.now();
    this.#issuedAt.set(tokens.access, now);
    // The user may have logged out, or in as someone else, while the provider was answering.
    const written = await rewrite(store, (document) =>
      store.tokens(document, place)?.refresh === spent ? store.withTokens(document, place, tokens, now) : undefined,
    );
    if (written._tag === 'Left') this.#unsaved.set(spent, tokens);
    else this.#unsaved.delete(spent);
    return right(tokens);
  }
}

function unwritable({ path }: Store, place: LoginPlace, error: unknown): Outcome<never> {
  if (errorCode(error) === 'ELOCKED')
    return left({ kind: 'unreachable', message: `another process is still renewing ${describeLogin(place)}` });
  const cause = `${path} cannot be written (${messageOf(error)})`;
  return left({
    kind: 'bad-key',
    message: `${describeLogin(place)} was not renewed, since ${cause}. Make it writable.`,
  });
}
