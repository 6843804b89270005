import * as t from 'io-ts';
import type { HarnessHost } from '../../../ports/index.js';

const Totals = t.type({
  promptTokens: t.number,
  completionTokens: t.number,
  reasoningTokens: t.number,
  cacheHitTokens: t.number,
});
type Totals = t.TypeOf<typeof Totals>;

const StatusUpdate = t.type({
  status: t.type({
    usage: t.type({ cumulative: Totals }),
    turnOutcome: t.intersection([
      t.type({ kind: t.string }),
      t.partial({ reason: t.string, diagnostic: t.partial({ kind: t.string, status: t.number }) }),
    ]),
  }),
});

/** Follows reasonix's status updates, which hold the usage and the outcome that its ACP leaves out. */
export class Observer {
  readonly #host: HarnessHost;
  #counted: Totals = { promptTokens: 0, completionTokens: 0, reasoningTokens: 0, cacheHitTokens: 0 };
  #outcome: t.TypeOf<typeof StatusUpdate>['status']['turnOutcome'] | undefined;

  constructor(host: HarnessHost) {
    this.#host = host;
  }

  add(method: string, params: unknown): void {
    if (method !== '_reasonix.io/session/status_update' || !StatusUpdate.is(params)) return;
    this.#outcome = params.status.turnOutcome;
    this.#count(params.status.usage.cumulative);
  }

  /** Why the turn did not complete, which ACP may pass off as its end. */
  causeOfFailure(): string | undefined {
    const { kind, reason, diagnostic } = this.#outcome ?? {};
    if (kind !== 'error' && kind !== 'paused') return undefined;
    return `${diagnostic?.status ? `the gateway answered ${diagnostic.status}: ` : ''}${reason ?? `its turn ended as "${kind}"`}`;
  }

  #count(totals: Totals): void {
    const added = (kind: keyof Totals): number => Math.max(0, totals[kind] - this.#counted[kind]);
    const [prompt, output, cacheRead] = [added('promptTokens'), added('completionTokens'), added('cacheHitTokens')];
    if (prompt + output === 0) return;
    const usage = { input: prompt - cacheRead, cacheRead, cacheWrite: 0, output, reasoning: added('reasoningTokens') };
    this.#counted = totals;
    this.#host.emit({ type: 'usage', usage });
  }
}
