import type { Json, JsonObject, ReplyEvent } from '../../ports/index.js';

/** Marks a block that only held the connection open. No gateway issued it, so none gets it back. */
const KEEP_ALIVE_SIGNATURE = 'sonata-keep-alive';

type Growing = 'text' | 'thinking';

/** Where content blocks go: into stream events, or into a list. */
export interface BlockOutput {
  start(block: JsonObject): void;
  append(field: Growing | 'signature', text: string): void;
  setInput(input: Json): void;
  stop(): void;
}

/** Turns reply events into Anthropic's content blocks, one open at a time. */
export class BlockEncoder {
  #open: Growing | 'keep-alive' | undefined;

  constructor(private readonly output: BlockOutput) {}

  get isInText(): boolean {
    return this.#open === 'text';
  }

  encode(event: ReplyEvent): void {
    switch (event.type) {
      case 'text':
      case 'thinking':
        if (event.text === '') return;
        this.#enter(event.type);
        this.output.append(event.type, event.text);
        return;
      case 'signature':
        this.#enter('thinking');
        this.output.append('signature', event.signature);
        return this.close();
      case 'tool_use':
        return this.#whole({ type: 'tool_use', id: event.id, name: event.name, input: event.input });
      case 'block':
        return this.#whole(event.block);
      case 'progress':
    }
  }

  /** Pings keep Claude Code waiting for ten minutes at most. Empty thinking keeps it for as long as it lasts. */
  keepAlive(): void {
    if (this.#open !== 'thinking') this.#enter('keep-alive');
    this.output.append('thinking', '');
  }

  close(): void {
    if (this.#open === 'keep-alive') this.output.append('signature', KEEP_ALIVE_SIGNATURE);
    if (this.#open) this.output.stop();
    this.#open = undefined;
  }

  #enter(kind: Growing | 'keep-alive'): void {
    if (this.#open === kind) return;
    this.close();
    this.#open = kind;
    this.output.start(kind === 'text' ? { type: 'text', text: '' } : { type: 'thinking', thinking: '', signature: '' });
  }

  #whole(block: JsonObject): void {
    this.close();
    // Claude Code reads a call's input only from deltas.
    this.output.start(block.input === undefined ? block : { ...block, input: {} });
    if (block.input !== undefined) this.output.setInput(block.input);
    this.output.stop();
  }
}
