import type { Either } from 'fp-ts/lib/Either.js';
import type { ModelFacts } from './catalog.js';
import type { CallExtras, DialectName, GatewayAuth, Level, Provider } from './config.js';
import type { JsonObject, MessagesRequest } from './messages.js';

/** A step that sends the same conversation in a plainer form. */
export type FormStep =
  | 'cache-markers'
  | 'rare-levels'
  | 'effort'
  | 'past-reasoning'
  | 'optional-fields'
  | 'cap-field'
  | 'reply-schema'
  | 'forced-choice'
  | 'developer-role'
  | 'system-role'
  | 'null-content'
  | 'role-order'
  | 'schema-keywords'
  | 'pdfs';

/** Images, tools and output tokens. */
export type Counted = 'images' | 'tools' | 'cap';

/** One way to make a request plainer. `images:1` sends one image at most. */
export type Step = FormStep | `${Counted}:${number}`;

/** The plainer forms in which a refused request may pass. Every step changes this request. */
export interface Plainer {
  /** The steps that the refusal's words point to, likeliest first. */
  readonly suspects: readonly Step[];
  /** The others, from the least loss to the most. */
  readonly others: readonly Step[];
  /** Steps that would change nearly any request, so that applying to this one is no sign. */
  readonly longShots: readonly Step[];
  /** They cost the most, and are added only when all the rest together were refused. */
  readonly lastResorts?: readonly Step[];
  /** The status more often means an outage, a bad key or no credit, which no step gets past. */
  readonly isDoubtful?: boolean;
  /** The cause is this request's own, such as its size, so a step that loses content is not to be remembered. */
  readonly holdsOnce?: boolean;
}

/** What a model's own refusals have taught about it. */
export interface Adjustments {
  readonly capField?: 'max_tokens' | 'max_completion_tokens';
  readonly maxOutputTokens?: number;
  /** Digests of sealed reasoning that its issuer no longer accepts. */
  readonly staleSeals?: readonly string[];
  /** It has refused an image. */
  readonly isTextOnly?: true;
  /** Optional request fields that the model refuses. */
  readonly refusedFields?: readonly string[];
  /** The effort levels that the model takes. */
  readonly levels?: readonly Level[];
  /** The window that it turned out to have. */
  readonly contextWindow?: number;
  /** The steps of the ladder that its requests take. */
  readonly steps?: readonly Step[];
}

/** One model at one gateway, with all that a call needs. */
export interface Target {
  readonly baseUrl: string;
  readonly dialect: DialectName;
  /** Whose quirks apply. Absent for a host that sonata does not know. */
  readonly provider?: Provider;
  readonly modelId: string;
  /** The key, or a login's token. */
  readonly apiKey?: string;
  /** Absent for an API key. */
  readonly auth?: Exclude<GatewayAuth, 'api-key'>;
  /** What goes with a login. For a session they hold the credential itself, as the caller sent it. */
  readonly headers?: Readonly<Record<string, string>>;
  readonly extras?: CallExtras;
  /** The pinned level. The client's own effort is never sent. */
  readonly level?: Level;
  /** From the catalog, when it has the model, and from the config. */
  readonly facts?: ModelFacts;
  readonly adjustments: Adjustments;
}

export interface ModelCall {
  readonly target: Target;
  /** `max_tokens` is already lowered to the model's output limit, where that is known. */
  readonly request: MessagesRequest & { readonly max_tokens: number };
  /** The prompt's estimated size, beside which a refusal's numbers are read. */
  readonly promptTokens?: number;
  /** The same on every turn of a conversation, for cache keys and session headers. Any length, any characters. */
  readonly conversation: string;
  /** An agent began the conversation, and not a person. */
  readonly isSubagent?: boolean;
  /** Nobody sees the reply until it is whole, so its text need not be given as it comes. */
  readonly isHeld?: boolean;
  readonly anthropicVersion?: string;
  readonly anthropicBeta?: string;
  readonly signal: AbortSignal;
}

/** The four billed kinds do not overlap. `reasoning` is a part of `output`. */
export interface Usage {
  readonly input: number;
  readonly cacheRead: number;
  readonly cacheWrite: number;
  /** The part of `cacheWrite` that is kept for an hour, and costs more. */
  readonly hourCacheWrite?: number;
  readonly output: number;
  readonly reasoning: number;
}

/** What every dialect's stream decodes into. Neighbouring `text` or `thinking` events form one block. */
export type ReplyEvent =
  | { readonly type: 'text'; readonly text: string }
  | { readonly type: 'thinking'; readonly text: string }
  /** Ends the open thinking block with this signature, or is an empty thinking block when none is open. */
  | { readonly type: 'signature'; readonly signature: string }
  /** A whole call. Its id is valid for Claude Code and unique, and its name is the client's. */
  | { readonly type: 'tool_use'; readonly id: string; readonly name: string; readonly input: JsonObject }
  /** Any other whole Anthropic content block, such as redacted thinking or search results. */
  | { readonly type: 'block'; readonly block: JsonObject }
  /**
   * The model is at work on something that is not whole yet, such as a call's arguments. Characters that are then
   * given as text are first taken back, by a negative count.
   */
  | { readonly type: 'progress'; readonly characters: number };

export type StopReason = 'end_turn' | 'tool_use' | 'max_tokens' | 'stop_sequence' | 'refusal' | 'pause_turn';

/** One of the periods over which a plan is rationed. */
export interface QuotaWindow {
  /** Such as `5-hour`. */
  readonly name: string;
  readonly leftPercent: number;
  readonly resetsAt?: number;
}

/** What is known of a call however it ended. */
export interface CallReport {
  /** The gateway's own count, when it gave a final one. */
  readonly usage?: Usage;
  /** Its count of the prompt, when it gave that early and the reply then broke off. */
  readonly promptUsage?: Usage;
  /** What the gateway says that the call cost. */
  readonly reportedUsd?: number;
  /** The list price of the web searches that it ran. `reportedUsd` includes their cost. */
  readonly feesUsd?: number;
  /** The level that went on the wire, after the provider's own mapping. */
  readonly sentLevel?: Level;
  /** The reply bore Ollama's mark. */
  readonly isFromOllama?: true;
  /** What the reply said of the plan's allowance. */
  readonly quota?: readonly QuotaWindow[];
}

/** A kind of slip that leaves a reply one sound reading. */
export type Mend =
  | 'reasoning-tags'
  | 'written-call'
  | 'tool-name'
  | 'arguments'
  | 'null'
  | 'repeated-call'
  | 'finish-reason'
  | 'keep-alive';

export interface CallSuccess extends CallReport {
  readonly stopReason: StopReason;
  readonly stopSequence?: string;
  /** Absent from a clean reply. */
  readonly mends?: readonly Mend[];
}

export type FailureKind =
  /** The gateway refuses this request (400, 422), and may take the next. */
  | 'bad-request'
  /** The conversation does not fit the model's window. */
  | 'overflow'
  | 'bad-key'
  | 'no-credit'
  /** No such model or path, or a redirect, which is never followed. */
  | 'not-found'
  | 'rate-limit'
  /** An allowance is used up, and will be for long. */
  | 'quota'
  /** No connection was made. */
  | 'unreachable'
  /** A 5xx status, or an error inside the stream. */
  | 'server-error'
  /** The stream ended before the reply did. */
  | 'cut'
  | 'stall'
  /** The stream, or a call in it, cannot be read. */
  | 'malformed'
  /** A reply with neither text nor call. */
  | 'empty';

export interface CallFailure extends CallReport {
  readonly kind: FailureKind;
  /** The gateway's words where it gave any: bounded, and without the key. */
  readonly message: string;
  /** The HTTP status. Absent when no reply began. */
  readonly status?: number;
  /** No code, number or word confirms `kind`, so what has passed before may overrule it. */
  readonly isGuess?: true;
  /** It speaks of this model, and says nothing of the gateway's others. */
  readonly namesModel?: true;
  /** How long the gateway asks to be left alone. */
  readonly waitMs?: number;
  /** The sizes in an overflow's message. */
  readonly overflow?: { readonly tokens: number; readonly limit: number };
  /** The target's adjustments, changed so that the same request should now succeed. */
  readonly repair?: Adjustments;
  /** The repair fits only this request, such as a cap lowered to the room that its prompt left. Do not remember it. */
  readonly repairHoldsOnce?: true;
  /** Present when the gateway refused before any reply began, and the request's form may be why. */
  readonly plainer?: Plainer;
}

export type CallOutcome = Either<CallFailure, CallSuccess>;

export interface Gateways {
  /** Streams one reply into `emit`. Never rejects; an abort ends it promptly as a `cut`. */
  call(call: ModelCall, emit: (event: ReplyEvent) => void): Promise<CallOutcome>;
  /** Whether a WebSearch request sent to this target runs a real search. */
  canSearch(target: Pick<Target, 'baseUrl' | 'dialect' | 'provider' | 'modelId' | 'auth'>): boolean;
}
