import type { ServerResponse } from 'node:http';
import { NO_USAGE } from '../../domain/money/pricing.js';
import type { Refusal } from '../../domain/routing/refusal.js';
import { enqueue } from '../../domain/routing/reply.js';
import type { Completion } from '../../domain/routing/turn.js';
import type { Clock, JsonObject, ReplyEvent, Usage } from '../../ports/index.js';
import { BlockEncoder } from './block-encoder.js';
import { wireMessage, wireStop, wireUsage, type ReplyWriter } from './reply-writer.js';
import { errorBody, refuse } from './respond.js';

/** Until then a failure can still have a real status. Claude Code hangs up after 300 s of silence. */
const SILENCE_MS = 120_000;
const KEEP_ALIVE_MS = 10_000;
/** Words that arrive within a screen frame share a write, and a write is most of what a word costs. */
const FRAME_MS = 16;

export const frame = (event: { readonly type: string } & JsonObject): string =>
  `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;

/** Answers with Anthropic's event stream, which opens with the first content or after two silent minutes. */
export class StreamWriter implements ReplyWriter {
  #queue: ReplyEvent[] = [];
  #frames = '';
  #index = -1;
  #promptEstimate = 0;
  #isFlushDue = false;
  #isOver = false;
  #cancelWatch: () => void;

  readonly #encoder = new BlockEncoder({
    start: (content_block) => this.#add({ type: 'content_block_start', index: ++this.#index, content_block }),
    append: (field, text) => this.#addDelta({ type: `${field}_delta`, [field]: text }),
    setInput: (input) => this.#addDelta({ type: 'input_json_delta', partial_json: JSON.stringify(input) }),
    stop: () => this.#add({ type: 'content_block_stop', index: this.#index }),
  });

  constructor(
    private readonly response: ServerResponse,
    private readonly model: string,
    private readonly clock: Clock,
  ) {
    this.#cancelWatch = clock.after(SILENCE_MS, this.#watchSilence);
    response.once('close', () => this.release());
  }

  expect(promptTokens: number): void {
    this.#promptEstimate = promptTokens;
  }

  emit(event: ReplyEvent): void {
    enqueue(this.#queue, event);
    if (this.#isFlushDue) return;
    this.#isFlushDue = true;
    // The first word waits only for the rest of its packet.
    if (this.response.headersSent) this.clock.after(FRAME_MS, this.#flush);
    else process.nextTick(this.#flush);
  }

  finish(completion: Completion): void {
    const { usage } = completion;
    // Claude Code lets no zero replace the estimate that a live stream opened with.
    const input = this.response.headersSent ? Math.max(1, usage.input) : usage.input;
    this.#encodeQueue({ ...usage, output: 0 });
    this.#encoder.close();
    this.#add({ type: 'message_delta', delta: wireStop(completion), usage: wireUsage({ ...usage, input }) });
    this.#end({ type: 'message_stop' });
  }

  fail(refusal: Refusal): void {
    if (!this.response.headersSent) {
      this.release();
      return refuse(this.response, refusal);
    }
    this.#encodeQueue();
    // After a whole thinking block Claude Code streams its retry. Half a text must stay unfinished, or it is kept.
    if (!this.#encoder.isInText) this.#encoder.close();
    this.#end({ ...errorBody('overloaded_error', refusal.message) });
  }

  /** Writes nothing more, so that the response is free for another use. */
  release(): void {
    this.#isOver = true;
    this.#cancelWatch();
  }

  readonly #flush = (): void => {
    this.#isFlushDue = false;
    if (this.#isOver) return;
    this.#cancelWatch();
    this.#cancelWatch = this.clock.after(SILENCE_MS, this.#watchSilence);
    this.#encodeQueue();
    this.#write();
  };

  readonly #watchSilence = (): void => {
    this.#cancelWatch = this.clock.after(KEEP_ALIVE_MS, this.#watchSilence);
    this.#encodeQueue();
    this.#encoder.keepAlive();
    this.#write();
  };

  /** Opens the stream if need be. A subagent's context meter reads only the usage given here. */
  #encodeQueue(usage: Usage = { ...NO_USAGE, input: this.#promptEstimate }): void {
    if (!this.response.headersSent) {
      this.response.writeHead(200, { 'content-type': 'text/event-stream; charset=utf-8', 'cache-control': 'no-cache' });
      this.#add({ type: 'message_start', message: wireMessage(this.model, [], usage) });
    }
    for (const event of this.#queue) this.#encoder.encode(event);
    this.#queue = [];
  }

  #add(event: Parameters<typeof frame>[0]): void {
    this.#frames += frame(event);
  }

  #addDelta(delta: JsonObject): void {
    this.#add({ type: 'content_block_delta', index: this.#index, delta });
  }

  #write(): void {
    this.response.write(this.#frames);
    this.#frames = '';
  }

  #end(last: Parameters<typeof frame>[0]): void {
    this.release();
    this.response.end(this.#frames + frame(last));
  }
}
