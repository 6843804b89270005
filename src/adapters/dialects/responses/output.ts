import { malformed } from '../failure/errors.js';
import { LIMITS } from '../reply/limits.js';
import { Fragments } from '../reply/mend/fragments.js';
import { argumentsText, type ReplyWriter } from '../reply/writer.js';
import type { Item, Link } from './events.js';
import type { ResponsesState } from './input.js';

const textsOf = (parts: Item['content']): string[] => (parts ?? []).map(({ text, refusal }) => text ?? refusal ?? '');

function reasoningOf({ summary, content, encrypted_content }: Item): ResponsesState['reasoning'] {
  const summaries = textsOf(summary).map((text) => ({ type: 'summary_text' as const, text }));
  if (encrypted_content) return { summary: summaries, encrypted_content };
  // Open models have no sealed form, and take their reasoning back as text.
  return content?.length
    ? { summary: summaries, content: textsOf(content).map((text) => ({ type: 'reasoning_text' as const, text })) }
    : undefined;
}

/** One item of a reply's output. Its content may come in deltas, in its `done` event, or only in the final one. */
export class OutputItem {
  /** All that is known of it so far. */
  item: Item;
  readonly #reply: ReplyWriter;
  readonly #arguments = new Fragments();
  #written = 0;
  #part: number | undefined;
  #hasState = false;
  #isDone = false;

  constructor(item: Item, reply: ReplyWriter) {
    this.item = item;
    this.#reply = reply;
  }

  get isDone(): boolean {
    return this.#isDone;
  }

  say(text: string): void {
    if (!text) return;
    if (this.#written === 0 && this.item.phase) this.#seal({ phase: this.item.phase });
    this.#written += text.length;
    this.#reply.text(text);
  }

  think(text: string, part?: number): void {
    if (!text) return;
    this.#reply.thinking(this.#written > 0 && part !== this.#part ? `\n\n${text}` : text);
    this.#written += text.length;
    this.#part = part;
  }

  addArguments(text: string): void {
    this.#reply.progress(this.#arguments.add(text));
  }

  setArguments(text: string): void {
    const { text: known, restarts } = this.#arguments;
    // A gateway that sends cumulative fragments may also join them all for its last event.
    const isJoined =
      restarts.length > 0 && text.length === restarts.reduce((sum, length) => sum + length, known.length);
    if (!text || isJoined) return;
    this.#reply.progress(Math.max(0, text.length - known.length));
    this.#arguments.replace(text);
  }

  cite(links: readonly Link[], query?: string): void {
    this.#reply.found(
      links.flatMap(({ url, title }) => (url ? { url, title } : [])),
      query,
    );
  }

  /** Writes whatever is still unwritten. The final event may say more than the item's own did, so it can run twice. */
  finish(latest: Item = this.item): void {
    const item = (this.item = { ...this.item, ...latest });
    if (item.type === 'message') this.#finishMessage(item);
    else if (item.type === 'reasoning') this.#finishReasoning(item);
    else if (item.type === 'web_search_call')
      this.cite(item.action?.sources ?? [], item.action?.query ?? item.action?.queries?.[0]);
    else if (item.type === 'function_call' && !this.#isDone) {
      const text = argumentsText(item.arguments ?? '');
      this.setArguments(text.length < this.#arguments.text.length ? '' : text);
      const { text: given, restarts } = this.#arguments;
      this.#reply.call({ id: item.call_id, name: item.name, arguments: given, restarts });
    }
    this.#isDone = true;
  }

  #finishMessage({ content, phase }: Item): void {
    this.say(textsOf(content).join('').slice(this.#written));
    if (phase && this.#written > 0 && !this.#hasState) this.#seal({ phase, isLate: true });
    this.cite((content ?? []).flatMap(({ annotations }) => annotations ?? []));
  }

  #finishReasoning(item: Item): void {
    if (this.#written === 0 && !this.#isDone)
      this.think([...textsOf(item.summary), ...textsOf(item.content)].join('\n\n'));
    const reasoning = this.#hasState ? undefined : reasoningOf(item);
    if (reasoning) this.#seal({ reasoning, ...(this.#isDone && { isLate: true }) });
    else if (this.#reply.isThinking) this.#reply.seal('');
  }

  #seal(state: ResponsesState): void {
    this.#hasState = true;
    this.#reply.seal(JSON.stringify(state));
  }
}

function checkCount(items: number): void {
  if (items > LIMITS.items) throw malformed(`the reply has more than ${LIMITS.items} items`);
}

/** A reply's items. Events name one by index; the final list may leave some out, so there ids come first. */
export class Output {
  readonly #items = new Map<number | string, OutputItem>();
  readonly #reply: ReplyWriter;

  constructor(reply: ReplyWriter) {
    this.#reply = reply;
  }

  at(key: number | string, item: Item): OutputItem {
    const known = this.#items.get(key);
    if (known?.item.type === item.type && (!known.item.call_id || !item.call_id || known.item.call_id === item.call_id))
      return known;
    // A gateway that gives every item one index has moved on to the next.
    if (known) this.#items.set(`earlier ${this.#items.size}`, known);
    known?.finish();
    const added = new OutputItem(item, this.#reply);
    checkCount(this.#items.set(key, added).size);
    return added;
  }

  /** Every item has had its `done` event, and they are more than thought. */
  isWhole(): boolean {
    const items = [...this.#items.values()];
    return items.every(({ isDone }) => isDone) && items.some(({ item }) => item.type !== 'reasoning');
  }

  items(): Item[] {
    return [...this.#items.values()].map(({ item }) => item);
  }

  finish(listed: readonly Item[]): void {
    checkCount(listed.length);
    const listedIds = new Set(listed.map(({ id }) => id));
    const unlisted = [...this.#items.values()];
    const pairs = listed.map((item) => {
      const ofType = unlisted.filter((known) => known.item.type === item.type);
      const isSame = ({ item: known }: OutputItem): boolean =>
        item.call_id ? known.call_id === item.call_id : known.id === item.id;
      // Some gateways give an item a new id in every event, so the next of its type stands in, unless that is listed too.
      const match = ofType.find(isSame) ?? ofType.find(({ item: known }) => !known.id || !listedIds.has(known.id));
      if (match) unlisted.splice(unlisted.indexOf(match), 1);
      return [match ?? new OutputItem(item, this.#reply), item] as const;
    });
    for (const [known, item] of pairs) known.finish(item);
    for (const known of unlisted) known.finish();
  }
}
