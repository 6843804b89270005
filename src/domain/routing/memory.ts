import type { Adjustments, Clock, Lesson, Lessons, Step } from '../../ports/index.js';
import { RecentMap } from './recent-map.js';
import type { Route } from './routes.js';

/** Gateways are upgraded and local models replaced under one name, and learning again costs only refusals. */
export const LESSON_MS = 86_400_000;

/** The refusal that a conversation's last request met. */
interface Trouble {
  readonly gist: string;
  /** The steps that got past it, and held only for that request. */
  readonly worked?: readonly Step[];
  /** No form on this offer got past it. */
  readonly spent?: { readonly offer: string; readonly until: number };
}

/** What each model's refusals have taught. The port is read once, so a turn costs one look-up. */
export class Memory {
  /** By route identity and conversation, or by identity alone for what all conversations meet. A restart forgets them. */
  readonly troubles = new RecentMap<string, Trouble>(1000);
  /** The identities of the models that have answered a request with images in it. */
  readonly hasSeenImages = new RecentMap<string, true>(1000);
  #lessons?: Map<string, Lesson>;

  constructor(
    private readonly clock: Clock,
    private readonly kept?: Lessons,
  ) {}

  of({ identity }: Route): Lesson | undefined {
    const lesson = this.#all().get(identity);
    return lesson && lesson.expiresAt > this.clock.now() ? lesson : undefined;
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
    const lesson: Lesson = {
      identity: route.identity,
      model: route.candidate.key,
      gateway: route.gateway,
      adjustments: { ...before?.adjustments, ...learned },
      unproven,
      expiresAt: before?.expiresAt ?? this.clock.now() + LESSON_MS,
    };
    this.#all().set(route.identity, lesson);
    await this.kept?.save(lesson);
  }

  #all(): Map<string, Lesson> {
    return (this.#lessons ??= new Map(this.kept?.all().map((lesson) => [lesson.identity, lesson])));
  }
}
