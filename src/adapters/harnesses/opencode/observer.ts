import * as t from 'io-ts';
import type { HarnessHost } from '../../../ports/index.js';

/** opencode doubles its wait from 2 s, so these take half a minute. */
const MOST_RETRIES = 4;
const LONGEST_WAIT_MS = 120_000;

const Call = t.type({
  id: t.string,
  cost: t.number,
  tokens: t.type({
    input: t.number,
    output: t.number,
    reasoning: t.number,
    cache: t.type({ read: t.number, write: t.number }),
  }),
});
const Calling = t.type({ calls: t.number });
const Retry = t.type({ attempt: t.number, message: t.string, next: t.number });
const Reply = t.partial({
  finish: t.string,
  error: t.type({ name: t.string, data: t.partial({ message: t.string, statusCode: t.number }) }),
});
const Tool = t.type({ callID: t.string, tool: t.string, args: t.UnknownRecord });
export type Tool = t.TypeOf<typeof Tool>;

const UNFINISHED: Partial<Record<string, string>> = {
  length: 'the model reached its output limit',
  'content-filter': "the provider's content filter stopped the model",
  error: 'the provider ended its reply with an error',
  unknown: "the model's reply broke off",
};

/** Follows what the run's plugin tells. */
export class Observer {
  isReady = false;
  readonly failure = new AbortController();
  readonly tools = new Map<string, Tool>();
  readonly #host: HarnessHost;
  readonly #counted = new Set<string>();
  #lastReply: t.TypeOf<typeof Reply> = {};

  constructor(host: HarnessHost) {
    this.#host = host;
  }

  add(method: string, params: unknown): void {
    if (method === '_sonata/ready') this.isReady = true;
    else if (method === '_sonata/call' && Call.is(params)) this.#count(params);
    else if (method === '_sonata/calling' && Calling.is(params))
      this.#host.emit({ type: 'calling', calls: params.calls });
    else if (method === '_sonata/retry' && Retry.is(params)) this.#retry(params);
    else if (method === '_sonata/reply' && Reply.is(params)) this.#lastReply = params;
    else if (method === '_sonata/tool' && Tool.is(params)) this.tools.set(params.callID, params);
    else if (method === '_sonata/activity') this.#host.emit({ type: 'activity' });
  }

  /** What was wrong with the model's last reply, which ACP may pass off as the end of a turn. */
  causeOfFailure(): string | undefined {
    const { error, finish = '' } = this.#lastReply;
    if (!error) return UNFINISHED[finish];
    if (error.name === 'MessageAbortedError') return undefined;
    const { message = error.name, statusCode } = error.data;
    if (statusCode === undefined) return message;
    const fix = statusCode === 401 || statusCode === 403 ? '. Check the key, or run `opencode auth login`.' : '';
    return `the gateway answered ${statusCode}: ${message}${fix}`;
  }

  #count({ id, cost, tokens: { input, output, reasoning, cache } }: t.TypeOf<typeof Call>): void {
    if (this.#counted.has(id)) return;
    this.#counted.add(id);
    // opencode takes reasoning out of output, and gives a cost of zero for a model whose price it does not know.
    const usage = { input, output: output + reasoning, reasoning, cacheRead: cache.read, cacheWrite: cache.write };
    this.#host.emit({ type: 'usage', usage, ...(cost > 0 && { reportedUsd: cost }) });
  }

  #retry({ attempt, message, next }: t.TypeOf<typeof Retry>): void {
    const wait = next - Date.now();
    if (attempt > MOST_RETRIES) this.failure.abort(`the gateway failed ${attempt} times in a row: ${message}`);
    else if (wait > LONGEST_WAIT_MS)
      this.failure.abort(`the gateway asks for a wait of ${Math.round(wait / 60_000)} minutes: ${message}`);
    else this.#host.emit({ type: 'step', text: `retry ${attempt} of ${MOST_RETRIES}: ${message}`, isRetry: true });
  }
}
