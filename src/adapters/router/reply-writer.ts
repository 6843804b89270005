import type { ServerResponse } from 'node:http';
import type { Verdicts } from '../../domain/judge/verdicts.js';
import { SAFEGUARD_TYPE } from '../../domain/judge/safeguard.js';
import type { Refusal } from '../../domain/routing/refusal.js';
import type { Completion, ReplySink } from '../../domain/routing/turn.js';
import type { Json, JsonObject, ReplyEvent, Usage } from '../../ports/index.js';
import { BlockEncoder } from './block-encoder.js';
import { refuse, sendJson } from './respond.js';

export interface ReplyWriter extends ReplySink {
  finish(completion: Completion): void;
  fail(refusal: Refusal): void;
}

export const wireUsage = ({ input, cacheRead, cacheWrite, output }: Usage): JsonObject => ({
  input_tokens: input,
  cache_creation_input_tokens: cacheWrite,
  cache_read_input_tokens: cacheRead,
  output_tokens: output,
});

/** Claude Code asks the user about a call that is left out. Told that a verdict is `unavailable`, it refuses the call. */
function wireVerdicts(verdicts: Verdicts): Json {
  const entries = [...verdicts].map(([id, verdict]): [string, Json] => [
    id,
    verdict.outcome === 'pass'
      ? { type: 'evaluated', outcome: 'not_flagged' }
      : { type: 'evaluated', outcome: 'flagged', explanation: verdict.reason || undefined },
  ]);
  return [{ type: SAFEGUARD_TYPE, status: { type: 'available', tool_uses: Object.fromEntries(entries) } }];
}

export const wireStop = (completion?: Completion): JsonObject => ({
  stop_reason: completion?.stopReason ?? null,
  stop_sequence: completion?.stopSequence ?? null,
  safeguard_results: completion?.verdicts && wireVerdicts(completion.verdicts),
});

/** The id is always new: Claude Code merges replies that share one. */
export const wireMessage = (model: string, content: Json, usage: Usage, completion?: Completion): JsonObject => ({
  id: `msg_${crypto.randomUUID().replaceAll('-', '')}`,
  type: 'message',
  role: 'assistant',
  model,
  content,
  ...wireStop(completion),
  usage: wireUsage(usage),
});

/** Answers a client that does not stream. */
export class JsonWriter implements ReplyWriter {
  readonly #blocks: Record<string, Json | undefined>[] = [];
  #block: Record<string, Json | undefined> = {};
  readonly #encoder = new BlockEncoder({
    start: (block) => this.#blocks.push((this.#block = { ...block })),
    append: (field, text) => (this.#block[field] = (this.#block[field] as string) + text),
    setInput: (input) => (this.#block.input = input),
    stop: () => undefined,
  });

  constructor(
    private readonly response: ServerResponse,
    private readonly model: string,
  ) {}

  emit(event: ReplyEvent): void {
    this.#encoder.encode(event);
  }

  finish(completion: Completion): void {
    sendJson(this.response, 200, wireMessage(this.model, this.#blocks, completion.usage, completion));
  }

  fail(refusal: Refusal): void {
    refuse(this.response, refusal);
  }
}
