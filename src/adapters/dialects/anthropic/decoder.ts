import { promptTokens } from '../../../domain/money/pricing.js';
import type { JsonObject } from '../../../ports/index.js';
import { parseJson } from '../../system/outside-data.js';
import { readUsage, withLaterCounts } from '../anthropic-usage.js';
import { malformed } from '../failure/errors.js';
import { isObject } from '../json.js';
import { seal } from '../provider-state.js';
import { chargesOf } from '../reply/charges.js';
import type { Charges, Decoder } from '../reply/decoder.js';
import { Fragments } from '../reply/mend/fragments.js';
import type { Finish } from '../reply/mend/stop-reason.js';
import { notAReply, shaped, throwIfError } from '../reply/shape.js';
import { argumentsText, type ReplyWriter } from '../reply/writer.js';
import type { Attempt } from '../request/attempt.js';
import {
  BlockDelta,
  BlockStart,
  Indexed,
  MessageDelta,
  MessageStart,
  Typed,
  WholeMessage,
  type ContentBlock,
} from './events.js';

interface OpenBlock {
  readonly start: ContentBlock;
  /** The signature of a thinking block, or the input of a call. */
  readonly gathered: Fragments;
}

export class AnthropicDecoder implements Decoder {
  readonly #open = new Map<number, OpenBlock>();
  #stop: MessageDelta['delta'] | undefined;
  #isStopped = false;
  #hasLateCount = false;
  #usage: JsonObject = {};

  constructor(
    private readonly attempt: Attempt,
    private readonly reply: ReplyWriter,
  ) {}

  frame(frame: unknown): 'stop' | undefined {
    throwIfError(frame);
    const { type } = shaped(Typed, frame);
    if (type === 'content_block_delta') this.#extend(shaped(BlockDelta, frame));
    else if (type === 'content_block_start') {
      const { index, content_block } = shaped(BlockStart, frame);
      this.#start(index, content_block);
    } else if (type === 'content_block_stop') this.#close(shaped(Indexed, frame).index);
    else if (type === 'message_start') this.#count(shaped(MessageStart, frame).message.usage);
    else if (type === 'message_delta') {
      const { delta, usage } = shaped(MessageDelta, frame);
      if (delta.stop_reason) this.#stop = delta;
      this.#hasLateCount ||= Boolean(usage);
      this.#count(usage);
    }
    this.#isStopped = type === 'message_stop';
    return this.#isStopped ? 'stop' : undefined;
  }

  whole(body: unknown): void {
    throwIfError(body);
    if (!isObject(body) || !body.content) throw notAReply(body);
    const message: WholeMessage = shaped(WholeMessage, body);
    for (const block of message.content) this.#start(0, block);
    this.#stop = message;
    this.#count(message.usage);
  }

  end(): Finish | undefined {
    if (!this.#stop && !(this.#isStopped && this.#open.size === 0)) return undefined;
    for (const index of this.#open.keys()) this.#close(index);
    return { reason: this.#stop?.stop_reason ?? undefined, stopSequence: this.#stop?.stop_sequence };
  }

  charges(): Charges {
    const charges = chargesOf(this.attempt, this.#usage, readUsage);
    if (this.#stop ?? (this.#isStopped && this.#hasLateCount)) return charges;
    const { usage, feesUsd } = charges;
    return {
      ...(usage && promptTokens(usage) > 0 && { promptUsage: usage }),
      ...(feesUsd !== undefined && { feesUsd }),
    };
  }

  #count(usage: unknown): void {
    this.#usage = withLaterCounts(this.#usage, usage);
  }

  #start(index: number, start: ContentBlock): void {
    this.#close(index);
    this.#open.set(index, { start, gathered: new Fragments() });
    if (start.type === 'text') this.reply.text(start.text ?? '');
    else if (start.type === 'thinking' && start.thinking) this.reply.thinking(start.thinking);
    else this.reply.step();
  }

  #extend({ index, delta }: BlockDelta): void {
    const block = this.#open.get(index);
    if (!block) throw malformed('a delta came for a block that is not open');
    const piece = (text: string | undefined, fits: boolean): string => {
      if (text === undefined || !fits)
        throw malformed(`a ${block.start.type} block got a ${delta.type} that does not fit it`);
      return text;
    };
    const { type } = block.start;
    if (delta.type === 'text_delta') this.reply.text(piece(delta.text, type === 'text'));
    else if (delta.type === 'thinking_delta') this.reply.thinking(piece(delta.thinking, type === 'thinking'));
    else if (delta.type === 'signature_delta') block.gathered.add(piece(delta.signature, type === 'thinking'));
    else if (delta.type === 'input_json_delta')
      this.reply.progress(block.gathered.add(piece(delta.partial_json, type.endsWith('tool_use'))));
  }

  #close(index: number): void {
    const block = this.#open.get(index);
    if (!block) return;
    this.#open.delete(index);
    const { start } = block;
    const { text: gathered, restarts } = block.gathered;
    const { type, id, name, input } = start;
    if (type === 'text') return;
    if (type === 'thinking') this.reply.seal(gathered || (start.signature ?? ''));
    else if (type === 'redacted_thinking')
      this.reply.block({ type, data: seal(this.attempt.issuer, start.data ?? '') });
    else if (type === 'tool_use')
      this.reply.call({ id, name, restarts, arguments: gathered || argumentsText(input).replace(/^\{\}$/, '') });
    else this.reply.block({ ...(start as JsonObject), ...(gathered && { input: parseJson(gathered) ?? {} }) });
  }
}
