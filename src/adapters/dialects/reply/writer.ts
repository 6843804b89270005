import type { CallSuccess, JsonObject, ReplyEvent } from '../../../ports/index.js';
import { nestsDeeperThan, parseJson } from '../../system/outside-data.js';
import { malformed, tooLarge } from '../failure/errors.js';
import { isObject } from '../json.js';
import { mintCallId, seal } from '../provider-state.js';
import type { Attempt } from '../request/attempt.js';
import { toolCalled } from '../request/tools.js';
import { LIMITS } from './limits.js';
import { searchBlocks, type Source } from './sources.js';

export type Ending = Pick<CallSuccess, 'stopReason' | 'stopSequence'>;

export interface WireCall {
  readonly id?: string | null;
  readonly name?: string | null;
  /** JSON text. */
  readonly arguments: string;
  /** Provider state that belongs to this call. It rides in a thinking block just before it. */
  readonly state?: string;
}

type Held = ReplyEvent | { readonly type: 'call'; readonly call: WireCall };

/** GPT fills in Read's optional `pages` with an empty string, which the client refuses. */
function withoutBlankPages(name: string, input: JsonObject): JsonObject {
  const { pages, ...rest } = input;
  return name === 'Read' && pages === '' ? rest : input;
}

export function checkNesting(what: string, value: unknown): void {
  if (nestsDeeperThan(LIMITS.nesting, value)) throw malformed(`${what} is nested more than ${LIMITS.nesting} deep`);
}

/** Arguments as JSON text, whether a gateway gave them so or as a value. */
export function argumentsText(given: unknown): string {
  checkNesting("a call's input", given);
  return typeof given === 'string' ? given : JSON.stringify(given ?? {});
}

/**
 * Turns what a decoder reads into events. The client runs a call as soon as it has one, so from the first call on
 * everything is held until the whole reply has proved sound.
 */
export class ReplyWriter {
  readonly #attempt: Attempt;
  readonly #emit: (event: ReplyEvent) => void;
  readonly #held: Held[] = [];
  readonly #sources: Source[] = [];
  #query: string | undefined;
  #isThinking = false;
  #size = 0;
  #calls = 0;

  constructor(attempt: Attempt, emit: (event: ReplyEvent) => void) {
    this.#attempt = attempt;
    this.#emit = emit;
  }

  get isThinking(): boolean {
    return this.#isThinking;
  }

  text(text: string): void {
    if (!text) return;
    this.#endThinking();
    this.#write({ type: 'text', text }, text.length);
  }

  thinking(text: string): void {
    if (!text) return;
    this.#isThinking = true;
    this.#write({ type: 'thinking', text }, text.length);
  }

  /** Ends the open thinking block, or adds an empty one, with state that only this model gets back. */
  seal(state: string): void {
    this.#isThinking = false;
    this.#write({ type: 'signature', signature: seal(this.#attempt.issuer, state) }, state.length);
  }

  block(block: JsonObject): void {
    checkNesting('a block', block);
    this.#endThinking();
    this.#write({ type: 'block', block }, JSON.stringify(block).length);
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
    if (call.state === undefined) this.#endThinking();
    else this.seal(call.state);
    this.#held.push({ type: 'call', call });
  }

  found(sources: readonly Source[], query?: string): void {
    for (const source of sources) this.#sources.push(source);
    this.#query ??= query;
  }

  finish(ending: Ending): Ending {
    this.#endThinking();
    for (const block of searchBlocks(this.#attempt.request, this.#sources, this.#query)) this.block(block);
    const wasCutShort = ending.stopReason === 'max_tokens' || ending.stopReason === 'refusal';
    const lastCall = this.#held.findLast(({ type }) => type === 'call');
    const events = this.#held.flatMap((held) => {
      if (held.type !== 'call') return [held];
      // Without arguments, the last call may be one that had only just begun.
      const isBroken =
        wasCutShort &&
        (held === lastCall || held.call.arguments !== '') &&
        parseJson(held.call.arguments) === undefined;
      return isBroken ? [] : [this.#toolUse(held.call)];
    });
    if (ending.stopReason === 'tool_use' && !lastCall)
      throw malformed('the model stopped to call a tool, but no call came');
    for (const event of events) this.#emit(event);
    return lastCall && !wasCutShort ? { stopReason: 'tool_use' } : ending;
  }

  #toolUse({ id, name: wireName, arguments: text }: WireCall): ReplyEvent {
    if (!wireName?.trim()) throw malformed('a call names no tool');
    const input = text.trim() ? parseJson(text) : {};
    if (!isObject(input)) throw malformed(`the arguments of a call to ${wireName} are not a JSON object`);
    checkNesting("a call's input", input);
    const name = toolCalled(this.#attempt.request, wireName)?.name ?? wireName;
    return { type: 'tool_use', id: mintCallId(this.#attempt.issuer, id), name, input: withoutBlankPages(name, input) };
  }

  #endThinking(): void {
    if (this.#isThinking) this.seal('');
  }

  #write(event: ReplyEvent, characters: number): void {
    this.#grow(characters);
    const isHeld = this.#held.length > 0;
    if (isHeld) this.#held.push(event);
    this.#emit(isHeld ? { type: 'progress', characters: 0 } : event);
  }

  #grow(characters: number): void {
    if ((this.#size += characters) > LIMITS.reply) throw tooLarge('the reply', LIMITS.reply);
  }
}
