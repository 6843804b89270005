import type { Clock, Lesson, Lessons } from '../../ports/index.js';

export class FakeLessons implements Lessons {
  readonly path = '/state/lessons.json';
  readonly #saved = new Map<string, Lesson>();

  constructor(private readonly clock: Clock) {}

  all(): Lesson[] {
    return [...this.#saved.values()].filter(({ expiresAt }) => expiresAt > this.clock.now());
  }

  save(lesson: Lesson): Promise<void> {
    this.#saved.set(lesson.identity, lesson);
    return Promise.resolve();
  }
}
