import type { JsonObject } from '../../../ports/index.js';
import { GatewayError, malformed } from '../failure/errors.js';
import { chargesOf } from '../reply/charges.js';
import type { Charges, Decoder } from '../reply/decoder.js';
import { checkNesting } from '../reply/limits.js';
import { mayFinishAgain, type Finish } from '../reply/mend/stop-reason.js';
import { notAReply, shaped, throwIfError } from '../reply/shape.js';
import type { ReplyWriter } from '../reply/writer.js';
import type { Attempt } from '../request/attempt.js';
import { CallCollector } from './calls.js';
import { Chunk, type ContentPart, type Delta } from './chunk.js';
import { addDetail, textOfDetail, type ChatState, type ReasoningField } from './reasoning.js';
import { readUsage } from './usage.js';

export class ChatDecoder implements Decoder {
  readonly #calls = new CallCollector();
  #details: JsonObject[] = [];
  #field: ReasoningField | undefined;
  #opaque: string | undefined;
  #hasText = false;
  #finishReason: string | undefined;
  #nativeReason: string | undefined;
  #hasContent = false;
  #isDone = false;
  #isFromOllama = false;
  #isWhole = false;
  /** The last count is no running one, and nothing came after it. */
  #isCounted = false;
  #usage: unknown;
  #cost: unknown;

  constructor(
    private readonly attempt: Attempt,
    private readonly reply: ReplyWriter,
  ) {}

  frame(frame: unknown): undefined {
    throwIfError(frame);
    const { choices, usage, cost, x_groq, system_fingerprint }: Chunk = shaped(Chunk, frame);
    const choice = choices?.[0];
    const count = usage ?? choice?.usage ?? x_groq?.usage;
    const isRunning = Boolean(this.#usage) || !this.#hasContent;
    this.#usage = count ?? this.#usage;
    this.#cost = cost ?? this.#cost;
    this.#isFromOllama ||= system_fingerprint === 'fp_ollama';
    const error = choice?.error ?? x_groq?.error;
    if (error) throw new GatewayError(error);
    // Some gateways repeat the whole message in their last chunk.
    const delta = choice?.delta ?? (this.#hasText ? undefined : choice?.message);
    if (delta) this.#read(delta);
    const hasContent = Boolean(delta?.content || delta?.tool_calls?.length || delta?.function_call);
    this.#hasContent ||= hasContent;
    if (count != null || hasContent) this.#isCounted = Boolean(count) && this.#hasContent && !(hasContent && isRunning);
    if (!choice) return;
    const { finish_reason: reason, native_finish_reason: native } = choice;
    if (native && mayFinishAgain(this.#nativeReason)) this.#nativeReason = native;
    if (native?.startsWith('MALFORMED')) this.#finishReason = native;
    else if (reason && reason !== 'null' && mayFinishAgain(this.#finishReason)) this.#finishReason = reason;
  }

  done(): void {
    this.#isDone = true;
  }

  whole(body: unknown): void {
    throwIfError(body);
    const chunk = shaped(Chunk, body);
    const [choice] = chunk.choices ?? [];
    if (!choice?.message) throw notAReply(body);
    const tool_calls = choice.message.tool_calls?.map((call, index) => ({ ...call, index }));
    this.frame({ ...chunk, choices: [{ ...choice, delta: { ...choice.message, tool_calls } }] });
    this.#isWhole = true;
  }

  end(isUnbroken: boolean): Finish | undefined {
    const calls = this.#calls.all();
    // Without a reason, a final count shows that the model had finished. A call also shows for itself whether it is whole.
    this.#isWhole ||= (this.#isCounted && isUnbroken) || (this.#isDone && calls.length > 0);
    if (this.#finishReason === undefined && !this.#isWhole) return undefined;
    if (this.reply.isThinking || this.#details.length > 0 || this.#opaque) this.#seal();
    for (const call of calls) this.reply.call(call);
    return { reason: this.#finishReason, detail: this.#nativeReason };
  }

  charges(): Charges {
    return this.#finishReason === undefined && !this.#isWhole
      ? {}
      : {
          ...chargesOf(this.attempt, this.#usage, readUsage, { cost: this.#cost }),
          ...(this.#isFromOllama && { isFromOllama: true }),
        };
  }

  #read(delta: Delta): void {
    const { content, reasoning_content, reasoning, reasoning_details, tool_calls, function_call, annotations } = delta;
    if (reasoning_content) this.#think(reasoning_content, 'reasoning_content');
    else if (reasoning) this.#think(reasoning, 'reasoning');
    else if (delta.reasoning_text) this.#think(delta.reasoning_text, 'reasoning_text');
    if (delta.reasoning_opaque) this.#opaque = delta.reasoning_opaque;
    if (reasoning_details)
      this.#readDetails(reasoning_details as JsonObject[], Boolean(reasoning_content || reasoning));
    if (typeof content === 'string') this.#say(content);
    else if (content) for (const part of content) this.#readPart(part);
    if (delta.refusal) this.#say(delta.refusal);
    if (tool_calls?.length) for (const piece of tool_calls) this.reply.progress(this.#calls.add(piece));
    else if (function_call) this.reply.progress(this.#calls.add({ function: function_call }));
    if (annotations) this.reply.found(annotations.flatMap(({ url_citation }) => url_citation ?? []));
  }

  #readDetails(details: readonly JsonObject[], isShown: boolean): void {
    checkNesting('the reasoning', details);
    for (const detail of details) {
      addDetail(this.#details, detail);
      if (!isShown) this.#think(textOfDetail(detail), 'reasoning');
      if (detail.data) this.reply.step();
    }
  }

  #readPart({ text, thinking }: ContentPart): void {
    if (text == null && thinking == null) throw malformed('the reply has content that is not text');
    if (thinking)
      this.#think(typeof thinking === 'string' ? thinking : thinking.map((piece) => piece.text).join(''), 'content');
    if (text) this.#say(text);
  }

  #think(text: string, field: ReasoningField): void {
    this.#field ??= field;
    this.reply.thinking(text);
  }

  #say(text: string): void {
    if (!text) return;
    if (this.reply.isThinking || (!this.#hasText && this.#details.length > 0)) this.#seal();
    this.#hasText = true;
    this.reply.text(text);
  }

  #seal(): void {
    const state: ChatState = {
      field: this.#field,
      opaque: this.#opaque,
      details: this.#details.length > 0 ? this.#details : undefined,
    };
    this.reply.seal(JSON.stringify(state));
    this.#details = [];
    this.#opaque = undefined;
  }
}
