import { left, right } from 'fp-ts/lib/Either.js';
import type {
  CallFailure,
  CallOutcome,
  CallSuccess,
  Clock,
  FailureKind,
  Gateways,
  ModelCall,
  ReplyEvent,
} from '../../ports/index.js';
import { NO_USAGE } from '../money/pricing.js';

/** A step is an event to emit, a pause in milliseconds, or how the call ends. */
export type FakeReply = readonly (ReplyEvent | number | CallOutcome)[];

export const says = (text: string, ending: Partial<CallSuccess> = {}): FakeReply => [
  { type: 'text', text },
  right({ stopReason: 'end_turn', usage: { ...NO_USAGE, input: 100, output: 10 }, ...ending }),
];

export const fails = (kind: FailureKind, details: Partial<CallFailure> = {}): FakeReply => [
  left({ kind, message: kind, ...details }),
];

const CUT: CallOutcome = left({ kind: 'cut', message: 'the reply broke off' });

/** Models that answer from a script, by their upstream id. */
export class FakeGateways implements Gateways {
  readonly calls: ModelCall[] = [];
  /** The ids of the models that have a web search. */
  readonly searchers = new Set<string>();
  readonly #scripts = new Map<string, FakeReply[]>();

  constructor(private readonly clock: Clock) {}

  /** Replies are given in order, and the last one is repeated. Without a script, a model says its own id. */
  script(modelId: string, ...replies: FakeReply[]): void {
    this.#scripts.set(modelId, replies);
  }

  async call(call: ModelCall, emit: (event: ReplyEvent) => void): Promise<CallOutcome> {
    const { target, signal } = call;
    this.calls.push(call);
    const script = this.#scripts.get(target.modelId) ?? [];
    for (const step of (script.length > 1 ? script.shift() : script[0]) ?? says(target.modelId)) {
      if (signal.aborted) break;
      if (typeof step === 'number') await this.#pause(step, signal);
      else if ('_tag' in step) return step;
      else emit(step);
    }
    return CUT;
  }

  canSearch({ modelId }: { readonly modelId: string }): boolean {
    return this.searchers.has(modelId);
  }

  #pause(ms: number, signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const end = (): void => {
        signal.removeEventListener('abort', end);
        resolve();
      };
      this.clock.after(ms, end);
      signal.addEventListener('abort', end);
    });
  }
}
