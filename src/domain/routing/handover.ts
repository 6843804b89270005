// How much passes between an agent and the one that started it.
import type { Message, MessagesRequest, ReplyEvent } from '../../ports/index.js';
import { HANDBACK } from '../judge/handback.js';
import { bytesAsJson, tokensInText } from './request-size.js';
import { isSearchRequest } from './search.js';
import type { ReplySink, Routed } from './turn.js';
import { isSummaryRequest } from './window.js';

/** The tokens that passed in one turn between an agent and the one that started it. */
export interface Handover {
  readonly brief: number;
  readonly report: number;
}

/** Nothing after the first turn. The client puts its own reminders before the brief. */
export function briefTokens(messages: readonly Message[]): number {
  if (messages.some(({ role }) => role === 'assistant')) return 0;
  const content = messages[0]?.content ?? '';
  const last = typeof content === 'string' ? content : content.at(-1);
  const text = typeof last === 'string' ? last : last?.type === 'text' && last.text;
  return text ? tokensInText(bytesAsJson([text])) : 0;
}

/** Adds up the report in an agent's reply: what it hands back, or its text if it calls no tool. */
class ReportSize {
  #text = 0;
  #handedBack = 0;
  #callsTools = false;

  see(event: ReplyEvent): void {
    if (event.type === 'text') this.#text += event.text.length;
    if (event.type !== 'tool_use') return;
    this.#callsTools = true;
    if (event.name === HANDBACK) this.#handedBack += bytesAsJson(event.input);
  }

  get tokens(): number {
    return tokensInText(this.#callsTools ? this.#handedBack : this.#text);
  }
}

/** Has one of sonata's agents answered, and sizes its brief and its report. */
export async function watchHandover(
  request: MessagesRequest,
  sink: ReplySink,
  answer: (sink: ReplySink) => Promise<Routed>,
  count: (handover: Handover) => void,
): Promise<Routed> {
  const report = new ReportSize();
  const routed = await answer({
    expect: (tokens) => sink.expect?.(tokens),
    emit(event) {
      report.see(event);
      sink.emit(event);
    },
  });
  // A search and a summary only borrow their agent's ids.
  if (routed.kind === 'answered' && !isSearchRequest(request) && !isSummaryRequest(request))
    count({ brief: briefTokens(request.messages), report: report.tokens });
  return routed;
}
