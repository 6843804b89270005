import type { CallSuccess, JsonObject, Mend, ReplyEvent, Usage } from '../../../ports/index.js';
import { malformed, tooLarge } from '../failure/errors.js';
import { seal } from '../provider-state.js';
import type { Attempt } from '../request/attempt.js';
import { checkNesting, LIMITS } from './limits.js';
import { CallGate } from './mend/call-like.js';
import type { WireCall } from './mend/calls.js';
import { endOfTaggedThought, mendHeld, type Held } from './mend/held.js';
import { ReasoningTags } from './mend/reasoning-tags.js';
import type { Finish } from './mend/stop-reason.js';
import { searchBlocks, type Source } from './sources.js';

/** Arguments as JSON text, whether a gateway gave them so or as a value. */
export function argumentsText(given: unknown): string {
  checkNesting("a call's input", given);
  return typeof given === 'string' ? given : JSON.stringify(given ?? {});
}

/**
 * Turns what a decoder reads into events. The client runs a call as soon as it has one, so from the first call on
 * everything is held until the whole reply has proved sound. So is text that may yet prove to be something else.
 */
export class ReplyWriter {
  readonly mends = new Set<Mend>();
  readonly #attempt: Attempt;
  readonly #emit: (event: ReplyEvent) => void;
  readonly #tags: ReasoningTags;
  readonly #gate: CallGate;
  readonly #held: Held[] = [];
  readonly #sources: Source[] = [];
  #query: string | undefined;
  /** Where the open thinking block comes from. */
  #thought: 'field' | 'tags' | undefined;
  #hasThought = false;
  #shownText = '';
  #size = 0;
  #heldCharacters = 0;
  #calls = 0;

  constructor(attempt: Attempt, emit: (event: ReplyEvent) => void) {
    this.#attempt = attempt;
    this.#emit = emit;
    this.#gate = new CallGate(attempt.request);
    this.#tags = new ReasoningTags(attempt.request, {
      text: (text) => this.#answer(text),
      thinking: (text) => this.#think(text, 'tags'),
    });
  }

  get isThinking(): boolean {
    return this.#thought === 'field';
  }

  text(text: string): void {
    if (!text) return;
    this.#grow(text.length);
    if (this.isThinking) this.#endThinking();
    if (!this.#tags.add(text)) this.step();
  }

  thinking(text: string): void {
    if (!text) return;
    this.#grow(text.length);
    this.#think(text, 'field');
  }

  /** Ends the open thinking block, or adds an empty one, with state that only this model gets back. */
  seal(state: string): void {
    this.#grow(state.length);
    this.#thought = undefined;
    this.#write({ type: 'signature', signature: seal(this.#attempt.issuer, state) });
  }

  block(block: JsonObject): void {
    checkNesting('a block', block);
    this.#grow(JSON.stringify(block).length);
    this.#endText();
    this.#write({ type: 'block', block });
  }

  progress(characters: number): void {
    if (characters === 0) return;
    this.#grow(characters);
    this.#emit({ type: 'progress', characters });
  }

  /** A sign of work that adds nothing to the reply, such as the start of a search. */
  step(): void {
    this.#emit({ type: 'progress', characters: 0 });
  }

  call(call: WireCall): void {
    if (++this.#calls > LIMITS.calls) throw malformed(`the reply has more than ${LIMITS.calls} calls`);
    if (call.arguments.length > LIMITS.arguments) throw tooLarge("a call's input", LIMITS.arguments);
    if (call.state !== undefined && this.isThinking) this.#thought = undefined;
    this.#endText();
    if (call.state !== undefined) this.seal(call.state);
    this.#held.push({ type: 'call', call });
  }

  found(sources: readonly Source[], query?: string): void {
    for (const source of sources) this.#sources.push(source);
    this.#query ??= query;
  }

  async finish(finish: Finish, usage: Usage | undefined): Promise<CallSuccess> {
    this.#endText();
    for (const block of searchBlocks(this.#attempt.request, this.#sources, this.#query)) this.block(block);
    const { mends } = this;
    if (this.#tags.wasFound) mends.add('reasoning-tags');
    const context = { attempt: this.#attempt, mends, hasThought: this.#hasThought, shownText: this.#shownText };
    const { events, stopReason } = await mendHeld(this.#held, finish, usage, context);
    if (this.#heldCharacters > 0) this.#emit({ type: 'progress', characters: -this.#heldCharacters });
    for (const event of events) this.#emit(event);
    return {
      stopReason,
      ...(finish.stopSequence && stopReason !== 'tool_use' && { stopSequence: finish.stopSequence }),
      ...(mends.size > 0 && { mends: [...mends] }),
    };
  }

  #think(text: string, source: 'field' | 'tags'): void {
    if (this.#thought !== source) this.#endThinking();
    this.#thought = source;
    this.#hasThought = true;
    this.#write({ type: 'thinking', text });
  }

  #answer(text: string): void {
    this.#endThinking();
    const { isHeld, quirks, level } = this.#attempt;
    const mayBeThought = quirks.opensReasoning && level !== 'none' && !this.#hasThought;
    if (isHeld || mayBeThought || this.#held.length > 0) return this.#hold({ type: 'text', text });
    const shown = this.#gate.pass(text);
    if (shown) this.#emit({ type: 'text', text: shown });
    else this.step();
    this.#shownText += shown;
    if (this.#gate.isShut) this.#hold({ type: 'text', text: this.#gate.flush() });
  }

  #endThinking(): void {
    if (this.#thought === 'field') this.seal('');
    else if (this.#thought === 'tags') this.#write(endOfTaggedThought(this.#attempt));
    this.#thought = undefined;
  }

  #endText(): void {
    this.#tags.flush();
    this.#endThinking();
    this.#flushGate();
  }

  #flushGate(): void {
    const text = this.#gate.flush();
    if (text) this.#emit({ type: 'text', text });
  }

  #write(event: ReplyEvent): void {
    this.#flushGate();
    if (this.#held.length > 0) this.#hold(event);
    else this.#emit(event);
  }

  #hold(event: ReplyEvent): void {
    const last = this.#held.at(-1);
    const characters = event.type === 'text' || event.type === 'thinking' ? event.text.length : 0;
    if (event.type === 'text' && last?.type === 'text')
      this.#held[this.#held.length - 1] = { type: 'text', text: last.text + event.text };
    else this.#held.push(event);
    this.#heldCharacters += characters;
    this.#emit({ type: 'progress', characters });
  }

  #grow(characters: number): void {
    if ((this.#size += characters) > LIMITS.reply) throw tooLarge('the reply', LIMITS.reply);
  }
}
