import type { JsonObject, StopReason } from '../../../ports/index.js';
import { GatewayError, malformed, stoppedEarly } from '../failure/errors.js';
import { chargesOf } from '../reply/charges.js';
import type { Charges, Decoder } from '../reply/decoder.js';
import { notAReply, shaped, throwIfError } from '../reply/shape.js';
import { checkNesting, type Ending, type ReplyWriter } from '../reply/writer.js';
import type { Attempt } from '../request/attempt.js';
import { CallCollector } from './calls.js';
import { Chunk, type ContentPart, type Delta } from './chunk.js';
import { addDetail, textOfDetail, type ChatState, type ReasoningField } from './reasoning.js';
import { readUsage } from './usage.js';
import { MarkupGate, splitWrittenCalls } from './written-calls.js';

const STOP_REASONS = new Map<string, StopReason>([
  ['stop', 'end_turn'],
  ['eos', 'end_turn'],
  ['eos_token', 'end_turn'],
  ['end_turn', 'end_turn'],
  ['stop_sequence', 'end_turn'],
  ['tool_calls', 'tool_use'],
  ['tool_use', 'tool_use'],
  ['function_call', 'tool_use'],
  ['length', 'max_tokens'],
  ['max_tokens', 'max_tokens'],
  ['model_length', 'max_tokens'],
  ['model_context_window_exceeded', 'max_tokens'],
  ['content_filter', 'refusal'],
  ['sensitive', 'refusal'],
]);

export class ChatDecoder implements Decoder {
  readonly #calls = new CallCollector();
  readonly #gate = new MarkupGate();
  #details: JsonObject[] = [];
  #field: ReasoningField | undefined;
  #opaque: string | undefined;
  #hasText = false;
  #finishReason: string | undefined;
  #usage: unknown;
  #cost: unknown;

  constructor(
    private readonly attempt: Attempt,
    private readonly reply: ReplyWriter,
  ) {}

  frame(frame: unknown): undefined {
    throwIfError(frame);
    const { choices, usage, cost, x_groq }: Chunk = shaped(Chunk, frame);
    const choice = choices?.[0];
    this.#usage = usage ?? choice?.usage ?? x_groq?.usage ?? this.#usage;
    this.#cost = cost ?? this.#cost;
    const error = choice?.error ?? x_groq?.error;
    if (error) throw new GatewayError(error);
    if (!choice) return;
    // Some gateways repeat the whole message in their last chunk.
    const delta = choice.delta ?? (this.#hasText ? undefined : choice.message);
    if (delta) this.#read(delta);
    if (choice.native_finish_reason?.startsWith('MALFORMED')) this.#finishReason = choice.native_finish_reason;
    else if (choice.finish_reason && this.#mayFinishAgain()) this.#finishReason = choice.finish_reason;
  }

  whole(body: unknown): void {
    throwIfError(body);
    const chunk = shaped(Chunk, body);
    const [choice] = chunk.choices ?? [];
    if (!choice?.message) throw notAReply(body);
    const tool_calls = choice.message.tool_calls?.map((call, index) => ({ ...call, index }));
    this.frame({ ...chunk, choices: [{ ...choice, delta: { ...choice.message, tool_calls } }] });
    this.#finishReason ??= 'stop';
  }

  end(): Ending | undefined {
    if (this.#finishReason === undefined) return undefined;
    const stopReason = STOP_REASONS.get(this.#finishReason.toLowerCase());
    if (!stopReason) throw stoppedEarly(this.#finishReason);
    const calls = this.#calls.all();
    const { request } = this.attempt;
    const mayBeWritten = calls.length === 0 && request.tools?.length && request.tool_choice?.type !== 'none';
    const rest = mayBeWritten ? splitWrittenCalls(this.#gate.held, request) : { text: this.#gate.held, calls };
    if (this.reply.isThinking) this.#seal();
    this.reply.text(rest.text);
    if (this.#details.length > 0 || this.#opaque) this.#seal();
    for (const call of rest.calls) this.reply.call(call);
    return { stopReason };
  }

  charges(): Charges {
    return this.#finishReason === undefined
      ? {}
      : chargesOf(this.attempt, this.#usage, readUsage, { cost: this.#cost });
  }

  /** A closing chunk may say "stop" after the real reason, which must not hide a limit or an error. */
  #mayFinishAgain(): boolean {
    return this.#finishReason === undefined || STOP_REASONS.get(this.#finishReason.toLowerCase()) === 'end_turn';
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
    const shown = this.#gate.pass(text);
    if (shown) this.reply.text(shown);
    else this.reply.progress(text.length);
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
