import type { Adjustments, AdjustmentStore, Clock, ModelAdjustments, Step } from '../../ports/index.js';
import { RecentMap } from './recent-map.js';
import type { Route } from './routes.js';

/** Gateways are upgraded and local models replaced under one name, and learning again costs only refusals. */
export const ADJUSTMENTS_MS = 86_400_000;

/** The refusal that a conversation's last request met. */
interface LastRefusal {
  readonly gist: string;
  /** The steps that got past it, and held only for that request. */
  readonly worked?: readonly Step[];
  /** No form on this offer got past it. */
  readonly spent?: { readonly offer: string; readonly until: number };
}

/** What each model's refusals have taught. The port is read once, so a turn costs one look-up. */
export class KnownAdjustments {
  /** By route identity and conversation, or by identity alone for what all conversations meet. A restart forgets them. */
  readonly lastRefusals = new RecentMap<string, LastRefusal>(1000);
  /** The identities of the models that have answered a request with images in it. */
  readonly hasSeenImages = new RecentMap<string, true>(1000);
  #models?: Map<string, ModelAdjustments>;

  constructor(
    private readonly clock: Clock,
    private readonly kept?: AdjustmentStore,
  ) {}

  of({ identity }: Route): ModelAdjustments | undefined {
    const entry = this.#all().get(identity);
    return entry && entry.expiresAt > this.clock.now() ? entry : undefined;
  }

  isTextOnly(route: Route): boolean {
    const { adjustments, unproven } = this.of(route) ?? {};
    return (
      adjustments?.isTextOnly ?? (adjustments?.steps?.includes('images:0') === true && !unproven?.includes('images:0'))
    );
  }

  /** Adds to what is known of the model. It all expires together, so that nothing is renewed without being tested. */
  async learn(route: Route, learned: Adjustments, unproven = this.of(route)?.unproven): Promise<void> {
    const before = this.of(route);
    const entry: ModelAdjustments = {
      identity: route.identity,
      model: route.candidate.key,
      gateway: route.gateway,
      adjustments: { ...before?.adjustments, ...learned },
      unproven,
      expiresAt: before?.expiresAt ?? this.clock.now() + ADJUSTMENTS_MS,
    };
    this.#all().set(route.identity, entry);
    await this.kept?.save(entry);
  }

  #all(): Map<string, ModelAdjustments> {
    return (this.#models ??= new Map(this.kept?.all().map((entry) => [entry.identity, entry])));
  }
}
