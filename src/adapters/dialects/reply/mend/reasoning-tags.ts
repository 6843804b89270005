// A server with no parser for a model's reasoning sends it as text, in the model's own tags.
import type { MessagesRequest } from '../../../../ports/index.js';
import { isInMarkdownQuote } from './quoted.js';

interface Tags {
  readonly opener: string;
  /** Without one, the opener only announces the answer. */
  readonly closer?: string;
  /** Prompts also ask for tags of this name. */
  readonly isOrdinary?: boolean;
}

const element = (name: string): Tags => ({ opener: `<${name}>`, closer: `</${name}>` });

const TAGS: readonly Tags[] = [
  ...['think', 'seed:think', 'mm:think'].map(element),
  ...['thinking', 'thought', 'reasoning'].map((name) => ({ ...element(name), isOrdinary: true })),
  { opener: '[THINK]', closer: '[/THINK]' }, // Mistral
  { opener: '◁think▷', closer: '◁/think▷' }, // Kimi
  { opener: '<|channel>thought', closer: '<channel|>' }, // Gemma
  { opener: '<|START_THINKING|>', closer: '<|END_THINKING|>' }, // Cohere
  { opener: '<|begin_of_thought|>', closer: '<|end_of_thought|>' },
  { opener: '<|channel|>analysis<|message|>', closer: '<|end|>' }, // gpt-oss
  { opener: '<|start|>assistant' },
  { opener: '<|channel|>final<|message|>' },
];

/** What follows a tag that is the subject of a sentence. */
const SPOKEN_OF = /^( [a-z]|[,.:;)…])/;
const QUOTE_MARKS = '`"\'';

export interface TextSink {
  text(text: string): void;
  thinking(text: string): void;
}

/** How much of the end of `text` may be the start of `marker`. */
export function overlap(text: string, marker: string): number {
  const first = marker.charAt(0);
  for (let at = text.indexOf(first, text.length - marker.length + 1); at >= 0; at = text.indexOf(first, at + 1))
    if (marker.startsWith(text.slice(at))) return text.length - at;
  return 0;
}

const isAskedFor = ({ opener, isOrdinary }: Tags, { system = '', messages }: MessagesRequest): boolean =>
  isOrdinary === true &&
  [system, ...messages.filter(({ role }) => role !== 'assistant').map(({ content }) => content)].some((content) =>
    typeof content === 'string'
      ? content.includes(opener)
      : content.some((block) => block.type === 'text' && block.text.includes(opener)),
  );

/** Takes tagged reasoning off the start of a reply as it streams. Once the answer has begun, a tag is a part of it. */
export class ReasoningTags {
  wasFound = false;
  #hasAnswer = false;
  #closer: string | undefined;
  #pending = '';
  #lastThought = '';

  constructor(
    private readonly request: MessagesRequest,
    private readonly sink: TextSink,
  ) {}

  /** Says whether the answer has begun. */
  add(text: string): boolean {
    if (this.#hasAnswer) this.sink.text(text);
    else {
      this.#pending += text;
      while (this.#closer === undefined ? this.#readStart() : this.#readThought(this.#closer));
    }
    return this.#hasAnswer;
  }

  /** Lets go of what was waiting for the next chunk. */
  flush(): void {
    const text = this.#pending;
    if (!text) return;
    this.#pending = '';
    if (this.#closer !== undefined) this.sink.thinking(text);
    else if (TAGS.some(({ opener, closer }) => [opener, closer].includes(text.trim()))) this.wasFound = true;
    else if (!this.wasFound || text.trim()) this.sink.text(text);
  }

  /** Like `#readThought`, says whether it passed a tag, so that there may be more to read. */
  #readStart(): boolean {
    const start = this.#pending.trimStart();
    const isUndecided = ({ opener, closer }: Tags): boolean =>
      [opener, closer].some((tag) => tag !== undefined && `${tag} `.startsWith(start));
    // Endless white space is not held.
    if (this.#pending.length < 200 && TAGS.some(isUndecided)) return false;
    for (const tags of TAGS) {
      const tag = [tags.opener, tags.closer].find((each) => each !== undefined && start.startsWith(each));
      if (!tag || SPOKEN_OF.test(start.slice(tag.length)) || isAskedFor(tags, this.request)) continue;
      this.wasFound = true;
      this.#pending = start.slice(tag.length);
      this.#closer = tag === tags.opener ? tags.closer : undefined;
      return true;
    }
    this.#hasAnswer = true;
    this.sink.text((this.wasFound && start) || this.#pending);
    this.#pending = '';
    return false;
  }

  #readThought(closer: string): boolean {
    const text = this.#pending;
    const isQuoted = (at: number): boolean => {
      const before = at === 0 ? this.#lastThought : text.charAt(at - 1);
      const after = text.charAt(at + closer.length);
      return before !== '' && QUOTE_MARKS.includes(before) && (after === before || after === '');
    };
    let at = text.indexOf(closer);
    while (at >= 0 && isQuoted(at) && at + closer.length < text.length) at = text.indexOf(closer, at + 1);
    const isClosed = at >= 0 && !isQuoted(at);
    const end = at >= 0 ? at : text.length - overlap(text, closer);
    if (end > 0) {
      this.#lastThought = text.charAt(end - 1);
      this.sink.thinking(text.slice(0, end));
    }
    this.#pending = text.slice(isClosed ? end + closer.length : end);
    if (isClosed) this.#closer = undefined;
    return isClosed;
  }
}

const LONE_CLOSER = /<\/(?:seed:|mm:)?think(?:ing)?>|\[\/THINK\]|◁\/think▷/g;

/**
 * Some templates put the opening tag in the prompt, so that only the closing one is in the reply. It counts where it
 * ends a sentence or a line, outside code and quotes, and only if no other does.
 */
export function splitAtLoneCloser(text: string): { thinking: string; answer: string } | undefined {
  const found = [...text.matchAll(LONE_CLOSER)].slice(0, 20).flatMap(({ 0: closer, index }) => {
    const opener = closer.replace('/', '');
    const start = text.startsWith(opener) ? opener.length : 0;
    const [thinking, answer] = [text.slice(start, index), text.slice(index + closer.length)];
    const end = thinking.slice(-20);
    const isPlaced = /([\n\p{L}]|[.!?。！？] ?)$/u.test(end) || (/\S$/.test(end) && /^(\n|$)/.test(answer));
    const line = thinking.slice(thinking.lastIndexOf('\n') + 1);
    const isInCode = thinking.split(/```|~~~/).length % 2 === 0 || isInMarkdownQuote(thinking);
    const isInString = /^["']/.test(answer) || (line.split('"').length % 2 === 0 && /^[^\n]*"/.test(answer));
    const isQuoted = isInCode || isInString || end.trimEnd().endsWith(':') || SPOKEN_OF.test(answer);
    const isOpened = thinking.replace(/`[^`\n]*`/g, '').includes(opener);
    return isPlaced && !isQuoted && !isOpened ? { thinking, answer: answer.trimStart() } : [];
  });
  return found.length === 1 ? found[0] : undefined;
}
