// The one place that repairs a conversation, which other models may have written, for the model that gets it next.
import { takes } from '../../../domain/routing/steps.js';
import type { Block, Message, ToolResultBlock, ToolUseBlock } from '../../../ports/index.js';
import { wellFormed } from '../json.js';
import { fingerprint, unseal } from '../provider-state.js';
import type { Attempt } from './attempt.js';
import { callIdsFor } from './call-ids.js';
import { blocksOf, cleanText, contentFor, isMedia, joinText, textBlock } from './content.js';
import { wireName } from './tools.js';

export interface Result {
  readonly call: ToolUseBlock;
  /** As the client sent it. */
  readonly block: Pick<ToolResultBlock, 'content' | 'is_error'>;
  readonly content: readonly Block[];
}

export interface UserTurn {
  readonly role: 'user';
  /** One for each call of the turn before, in the calls' order. */
  readonly results: Result[];
  readonly blocks: Block[];
}

/** Its calls have the gateway's ids and names. Its thinking is the model's own, with the state as the signature. */
export interface AssistantTurn {
  readonly role: 'assistant';
  readonly blocks: Block[];
}

export type Turn = UserTurn | AssistantTurn;

const NO_RESULT = { is_error: true, content: 'The call was interrupted, and has no result.' };
const isThinking = ({ type }: Block): boolean => type === 'thinking' || type === 'redacted_thinking';

/** The client sends the same system message as blocks on one turn and as a string on the next. */
function systemContent(blocks: readonly Block[]): Block[] {
  const texts = blocks.filter((block) => block.type === 'text');
  return texts.length < 2
    ? [...blocks]
    : [{ ...texts.at(-1), ...textBlock(joinText(texts)) }, ...blocks.filter(({ type }) => type !== 'text')];
}

class History {
  readonly turns: Turn[] = [];
  readonly #attempt: Attempt;
  readonly #wireId: (id: string, name: string) => string;
  readonly #stale: ReadonlySet<string>;
  /** The last assistant turn's calls, under the client's ids. */
  #calls: { readonly id: string; readonly call: ToolUseBlock; block?: Result['block'] }[] = [];
  #said: Block[] = [];
  #hasResults = false;

  constructor(attempt: Attempt) {
    this.#attempt = attempt;
    this.#wireId = callIdsFor(attempt);
    this.#stale = new Set(attempt.target.adjustments.staleSeals);
  }

  add({ role, content }: Message): void {
    if (role === 'assistant') this.#addAssistant(blocksOf(content));
    else if (role === 'system') this.#said.push(...systemContent(contentFor(this.#attempt, content)));
    else for (const block of blocksOf(content)) this.#addUserBlock(block);
  }

  /** Ends the user's turn, with a result for every call. */
  closeUserTurn(): void {
    if (this.#calls.length + this.#said.length === 0) return;
    const results = this.#calls.map(({ call, block = NO_RESULT }) => ({
      call,
      block,
      content: contentFor(this.#attempt, block.content),
    }));
    this.turns.push({ role: 'user', results, blocks: this.#said });
    this.#calls = [];
    this.#said = [];
    this.#hasResults = false;
  }

  #addUserBlock(block: Block): void {
    if (block.type !== 'tool_result') return void this.#said.push(...contentFor(this.#attempt, [block]));
    const waiting = this.#calls.find((call) => call.id === block.tool_use_id && !call.block);
    if (!waiting)
      return void this.#said.push(
        textBlock('The result of an earlier call:'),
        ...contentFor(this.#attempt, block.content),
      );
    waiting.block = block;
    this.#hasResults = true;
  }

  #addAssistant(content: readonly Block[]): void {
    if (!content.some((block) => this.#isSubstance(block))) return;
    if (this.#hasResults || this.#said.length > 0) this.closeUserTurn();
    let turn = this.turns.at(-1);
    if (turn?.role !== 'assistant') this.turns.push((turn = { role: 'assistant', blocks: [] }));
    for (const block of content) turn.blocks.push(...this.#assistantBlock(block));
  }

  #isSubstance(block: Block): boolean {
    if (block.type === 'text') return block.text.trim() !== '';
    return block.type === 'tool_use' || (this.#attempt.target.dialect === 'anthropic' && !isThinking(block));
  }

  #assistantBlock(block: Block): Block[] {
    switch (block.type) {
      case 'text':
        return cleanText(block);
      case 'tool_use':
        return [this.#call(block)];
      case 'thinking': {
        const signature = this.#ownState(block.signature);
        return signature === undefined ? [] : [{ ...block, thinking: block.thinking.toWellFormed(), signature }];
      }
      case 'redacted_thinking': {
        const data = this.#ownState(block.data);
        return data === undefined ? [] : [{ ...block, data }];
      }
      default:
        return this.#isSubstance(block) ? [block] : [];
    }
  }

  #call(block: ToolUseBlock): Block {
    if (!block.name.trim()) return textBlock(`[A call that named no tool: ${JSON.stringify(block.input)}]`);
    const name = wireName(block.name);
    const call = { ...block, id: this.#wireId(block.id, name), name, input: wellFormed(block.input) };
    this.#calls.push({ id: block.id, call });
    return call;
  }

  #ownState(signature: string | undefined): string | undefined {
    const state = unseal(this.#attempt.issuer, signature);
    return state && this.#stale.size > 0 && this.#stale.has(fingerprint(state)) ? undefined : state;
  }
}

/** Some templates take the user's words only first or after the model's, and results do not count as either. */
function inStrictOrder(turns: readonly Turn[]): Turn[] {
  const parted = turns.flatMap((turn): Turn[] =>
    turn.role === 'user' && turn.results.length > 0 && turn.blocks.length > 0
      ? [
          { ...turn, blocks: [] },
          { role: 'assistant', blocks: [textBlock('Noted.')] },
          { ...turn, results: [] },
        ]
      : [turn],
  );
  return turns[0]?.role === 'user' ? parted : [{ role: 'user', results: [], blocks: [textBlock('Begin.')] }, ...parted];
}

/** Turns that alternate and are never empty. A system message is user text in its place, after any results. */
export function historyFor(attempt: Attempt): Turn[] {
  const history = new History(attempt);
  for (const message of attempt.request.messages) history.add(message);
  history.closeUserTurn();
  const { turns } = history;
  if (attempt.quirks.endsWithUser && turns.at(-1)?.role !== 'user')
    turns.push({ role: 'user', results: [], blocks: [textBlock('Continue.')] });
  return takes(attempt.target.adjustments, 'role-order') ? inStrictOrder(turns) : turns;
}

/** A result's text, for the dialects that have no error flag. */
export function resultText({ block, content }: Result): string {
  const text = joinText(content) || (content.length > 0 ? 'The result is attached.' : '(no output)');
  return block.is_error ? `Error: ${text}` : text;
}

/** The fingerprints of all the state that this request gives back to its issuer. */
export const sealsSent = (attempt: Attempt): string[] =>
  historyFor(attempt)
    .flatMap(({ blocks }) => blocks)
    .flatMap(
      (block) =>
        (block.type === 'redacted_thinking' && block.data) || (block.type === 'thinking' && block.signature) || [],
    )
    .map(fingerprint);

/** The images and PDFs in results, for a model that takes them only from the user. */
export function mediaOfResults(results: readonly Result[]): Block[] {
  const blocks: Block[] = [];
  for (const { call, content } of results)
    if (content.some(isMedia))
      blocks.push(textBlock(`Attached to the result of ${call.name} (${call.id}):`), ...content.filter(isMedia));
  return blocks;
}
