// A prompt that only adds to one that the model has counted is bounded by that count and the bytes that were added.
import type { Block, Message, MessagesRequest } from '../../ports/index.js';
import { bytesAsJson, measure } from './request-size.js';

/** Of all the prompts that are kept. */
const KEPT_BYTES = 16_000_000;
/** A gateway's hosts may wrap one prompt in different templates. */
const HOST_MARGIN = 1.1;
/** The fields that are compared on their own, or are no part of the prompt. */
const APART: ReadonlySet<string> = new Set(['messages', 'system', 'max_tokens', 'metadata', 'stream']);
/** The client moves its cache markers on each turn. */
const MARKERS: ReadonlySet<string> = new Set(['cache_control']);

export interface Prompt {
  readonly request: MessagesRequest;
  /** All else that decides what the model is sent, such as its adjustments. */
  readonly form: unknown;
  /** By its length alone. */
  readonly estimated: number;
  /** No less than its size. */
  readonly bytes: number;
}

/** Compares JSON values, but for the `ignored` keys at the top. */
function isSame(a: unknown, b: unknown, ignored?: ReadonlySet<string>): boolean {
  if (a === b) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b || Array.isArray(a) !== Array.isArray(b)) return false;
  const [first, second] = [a as Record<string, unknown>, b as Record<string, unknown>];
  for (const key in first) if (!ignored?.has(key) && !isSame(first[key], second[key])) return false;
  for (const key in second) if (!(key in first) && !ignored?.has(key)) return false;
  return true;
}

const blocksOf = (content: Message['content'] = []): readonly object[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : content;

function isSameMessage(a: Message, b: Message | undefined): boolean {
  if (a === b) return true;
  if (a.role !== b?.role) return false;
  const [first, second] = [blocksOf(a.content), blocksOf(b.content)];
  return first.length === second.length && first.every((block, at) => isSame(block, second[at], MARKERS));
}

/** What later messages can push out of a prompt: earlier reasoning, and all but the newest images. */
const displaceableIn = (content: Message['content'] | null | undefined): Block[] =>
  typeof content === 'string'
    ? []
    : (content ?? []).flatMap((block) => {
        if (block.type === 'tool_result') return displaceableIn(block.content);
        return block.type === 'text' || block.type === 'tool_use' ? [] : [block];
      });

/** The most tokens that `now` has beyond those of `before`. From the first message that differs, all are new. */
function addedAtMost(before: MessagesRequest, now: MessagesRequest): number {
  if (!isSame(before, now, APART)) return Infinity;
  const changedAt = before.messages.findIndex((message, at) => !isSameMessage(message, now.messages[at]));
  // With the end that followed it gone, such a part may come back uncounted.
  const displaced = now.messages.slice(0, Math.max(0, changedAt)).flatMap(({ content }) => displaceableIn(content));
  const system = blocksOf(before.system);
  const added = {
    model: now.model,
    messages: [
      { role: 'user' as const, content: displaced },
      ...now.messages.slice(changedAt < 0 ? before.messages.length : changedAt),
    ],
    changedSystem: blocksOf(now.system).filter((block, at) => !isSame(block, system[at], MARKERS)),
    // These were not counted, and a new message may load them.
    tools: now.tools?.filter((tool) => tool.defer_loading),
  };
  const { hasPdf, tokensAtMost } = measure(added, bytesAsJson(added));
  return hasPdf ? Infinity : tokensAtMost;
}

/** The last prompt that each model counted in each conversation. The oldest give way. */
export class CountedPrompts {
  readonly #prompts = new Map<string, Prompt & { readonly tokens: number }>();
  #bytes = 0;

  keep(key: string, prompt: Prompt, counted: number): void {
    this.#forget(key);
    // A gateway that counts only what it did not have cached, or nothing, is no guide.
    if (counted <= prompt.estimated / 3 || prompt.bytes > KEPT_BYTES) return;
    this.#prompts.set(key, { ...prompt, tokens: Math.max(counted, prompt.estimated) });
    this.#bytes += prompt.bytes;
    for (const oldest of this.#prompts.keys()) {
      if (this.#bytes <= KEPT_BYTES) break;
      this.#forget(oldest);
    }
  }

  /** Infinity when no count applies. */
  tokensAtMost(key: string, { request, form }: Prompt): number {
    const last = this.#prompts.get(key);
    if (!last || !isSame(last.form, form)) return Infinity;
    return Math.ceil(last.tokens * HOST_MARGIN) + addedAtMost(last.request, request);
  }

  #forget(key: string): void {
    this.#bytes -= this.#prompts.get(key)?.bytes ?? 0;
    this.#prompts.delete(key);
  }
}
