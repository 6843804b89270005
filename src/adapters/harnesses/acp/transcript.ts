import type { SessionUpdate } from '@agentclientprotocol/sdk';
import type { HarnessHost } from '../../../ports/index.js';
import { inputOf, merged, stepOf, type ToolCall } from './tool-calls.js';

/** Turns a session's updates into whole messages and one step for each tool call. */
export class Transcript {
  readonly #host: HarnessHost;
  readonly #onToolsDone: () => void;
  readonly #calls = new Map<string, ToolCall>();
  readonly #told = new Set<string>();
  #text = '';
  #messageId: string | undefined;

  constructor(host: HarnessHost, onToolsDone: () => void) {
    this.#host = host;
    this.#onToolsDone = onToolsDone;
  }

  add(update: SessionUpdate): void {
    this.#host.emit({ type: 'activity' });
    if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') this.#addCall(update);
    if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text') {
      if (update.messageId && update.messageId !== this.#messageId) this.endMessage();
      this.#messageId = update.messageId ?? this.#messageId;
      this.#text += update.content.text;
    }
  }

  /** A request for permission may leave out what was said of its call before. */
  complete(update: ToolCall): ToolCall {
    return merged(this.#calls.get(update.toolCallId), update);
  }

  #addCall(update: ToolCall): void {
    const id = update.toolCallId;
    if (!this.#calls.has(id)) this.endMessage();
    const call = this.complete(update);
    this.#calls.set(id, call);
    // An agent may announce a call before its arguments have arrived.
    const isDescribed = call.status !== 'pending' || Object.keys(inputOf(call)).some((key) => key !== 'cwd');
    if (isDescribed && !this.#told.has(id)) {
      this.#told.add(id);
      this.#host.emit({ type: 'step', text: stepOf(call) });
    }
    if (call.status === 'completed' || call.status === 'failed') {
      // A model may give a later call the same id.
      this.#calls.delete(id);
      this.#told.delete(id);
      if (this.#calls.size === 0) this.#onToolsDone();
    }
  }

  /** Gives the text since the last tool call began. */
  endMessage(): string {
    const text = this.#text.trim();
    this.#text = '';
    if (text) this.#host.emit({ type: 'message', text });
    return text;
  }
}
