import type { Result } from '../../ports/index.js';

const RETRY_MS = 5000;

type Write = () => Promise<Result<void>>;

/** Writes that failed and must still happen. */
export class Backlog {
  readonly #waiting: Write[] = [];
  #timer: NodeJS.Timeout | undefined;
  #retrying = Promise.resolve();

  async run(write: Write): Promise<Result<void>> {
    const result = await write();
    if (result._tag === 'Left') {
      this.#waiting.push(write);
      this.#timer ??= setInterval(() => void this.#retry(), RETRY_MS).unref();
    }
    return result;
  }

  /** One last try. What still fails is left to its reservation, which the next process settles. */
  async finish(): Promise<void> {
    clearInterval(this.#timer);
    await this.#retry();
  }

  #retry(): Promise<void> {
    return (this.#retrying = this.#retrying.then(async () => {
      while ((await this.#waiting[0]?.())?._tag === 'Right') this.#waiting.shift();
    }));
  }
}
