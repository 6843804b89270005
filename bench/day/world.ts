// A working day's gateways and agents. All of it follows from the seed, whatever a router does.
import { createHash } from 'node:crypto';

export const AGENTS = 32;
export const TURNS = 480;
const TURNS_A_TASK = 40;
const DAY_MS = 8 * 3_600_000;
const CACHE_MS = 300_000;
export const CHARACTERS_A_TOKEN = 3.6;

export interface Model {
  readonly name: string;
  /** Dollars per million tokens. */
  readonly price: { readonly input: number; readonly cached_input: number; readonly output: number };
  readonly firstMs: number;
  readonly tokensASecond: number;
}

export const MODELS: readonly Model[] = [
  { name: 'leader', price: { input: 0.3, cached_input: 0.03, output: 1.2 }, firstMs: 2000, tokensASecond: 60 },
  { name: 'second', price: { input: 1, cached_input: 0.1, output: 4 }, firstMs: 3000, tokensASecond: 50 },
  { name: 'third', price: { input: 3, cached_input: 0.3, output: 15 }, firstMs: 3000, tokensASecond: 70 },
];

const TROUBLES = ['down', 'hung', 'trickling', 'slow', 'limited', 'limited with a hint'] as const;

export interface Turn {
  readonly id: string;
  readonly task: string;
  readonly prompt: number;
  readonly output: number;
  /** How long the agent's tools run after it. */
  readonly workMs: number;
}

/** What a call that starts now will do. A fault leaves it without an answer. */
export interface Fate {
  readonly fault?: 'server-error' | 'rate-limit' | 'empty';
  readonly waitMs?: number;
  readonly firstMs: number;
  readonly writingMs: number;
}

export class World {
  readonly #spells = new Map<Model, { trouble: (typeof TROUBLES)[number]; from: number; to: number }[]>();

  constructor(private readonly seed: number) {
    for (const model of MODELS) {
      const spells = TROUBLES.map((trouble) => {
        const [start, length] = this.#draw(`${model.name} ${trouble}`);
        return { trouble, from: start * DAY_MS * 0.9, to: start * DAY_MS * 0.9 + 60_000 * 30 ** length };
      });
      this.#spells.set(model, spells);
    }
  }

  turn(agent: number, number: number): Turn {
    const id = `${agent} ${number}`;
    const [output, work] = this.#draw(id);
    const age = (number + agent) % TURNS_A_TASK;
    const task = `${agent}-${number + agent - age}`;
    return { id, task, prompt: 20_000 + 1500 * age, output: Math.round(50 * 60 ** output), workMs: 2000 * 90 ** work };
  }

  fate(model: Model, turn: Turn, time: number): Fate {
    const [jitter, thought, length, slip] = this.#draw(`${model.name} ${turn.id}`);
    const firstMs = model.firstMs * (0.5 + jitter) + (thought < 0.02 ? 10_000 * 30 ** (length ** 2) : 0);
    const writingMs = (1000 * turn.output) / model.tokensASecond;
    const spell = this.#spells.get(model)?.find(({ from, to }) => from <= time && time < to);
    const refusal = { firstMs: 500, writingMs: 0 };
    switch (spell?.trouble) {
      case 'down':
        return { ...refusal, fault: 'server-error' };
      case 'limited':
        return { ...refusal, fault: 'rate-limit' };
      case 'limited with a hint':
        return { ...refusal, fault: 'rate-limit', waitMs: spell.to - time };
      case 'hung':
        return { firstMs: Infinity, writingMs };
      case 'trickling':
        return { firstMs, writingMs: writingMs * 50 };
      case 'slow':
        return { firstMs: firstMs * 3, writingMs: writingMs * 2 };
      case undefined:
        return slip < 0.003 ? { fault: 'empty', firstMs, writingMs: 0 } : { firstMs, writingMs };
    }
  }

  #draw(subject: string): [number, number, number, number] {
    const bytes = createHash('sha256').update(`${this.seed} ${subject}`).digest();
    const at = (index: number): number => bytes.readUInt32BE(4 * index) / 2 ** 32;
    return [at(0), at(1), at(2), at(3)];
  }
}

/** What the gateways charge, with a prompt cache for each model and task. */
export class Bills {
  usd = 0;
  readonly #caches = new Map<string, { tokens: number; at: number }>();

  /** Gives the tokens that were read from the cache. */
  prompt({ name, price }: Model, { task, prompt }: Turn, time: number): number {
    const cache = this.#caches.get(`${name} ${task}`);
    const cached = cache && time - cache.at < CACHE_MS ? cache.tokens : 0;
    this.#caches.set(`${name} ${task}`, { tokens: prompt, at: time });
    this.usd += (cached * price.cached_input + (prompt - cached) * price.input) / 1e6;
    return cached;
  }

  output({ price }: Model, tokens: number): void {
    this.usd += (tokens * price.output) / 1e6;
  }
}
