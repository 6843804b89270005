import type { MessagesRequest, ModelCall, ReplyEvent, StopReason, Usage } from '../../ports/index.js';
import type { Verdicts } from '../judge/verdicts.js';
import type { Refusal } from './refusal.js';

export interface Incoming extends Pick<ModelCall, 'anthropicVersion' | 'anthropicBeta' | 'signal'> {
  readonly request: MessagesRequest;
  readonly bodyBytes: number;
}

export interface ReplySink {
  /** The prompt's estimated size, given before any event. */
  expect?(promptTokens: number): void;
  emit(event: ReplyEvent): void;
}

export interface Completion {
  readonly stopReason: StopReason;
  readonly stopSequence?: string;
  readonly usage: Usage;
  /** Present when auto mode asked for them and there is a judge. A call that is left out has not passed. */
  readonly verdicts?: Verdicts;
}

export type Routed =
  | ({ readonly kind: 'answered' } & Completion)
  | { readonly kind: 'refused'; readonly refusal: Refusal }
  /** No candidate has a search of its own, so it is Claude's to run, on the session's model if that is known. */
  | { readonly kind: 'search-with-claude'; readonly request: object }
  | { readonly kind: 'abandoned' };
