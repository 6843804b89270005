// The Anthropic Messages request, as far as sonata reads it. Objects keep any further fields that the client sent.

export type Json = null | boolean | number | string | readonly Json[] | JsonObject;
export interface JsonObject {
  readonly [key: string]: Json | undefined;
}

export type MediaSource =
  | { readonly type: 'base64' | 'text'; readonly media_type: string; readonly data: string }
  | { readonly type: 'url'; readonly url: string }
  | { readonly type: 'content'; readonly content: string | readonly Block[] }
  | { readonly type: 'file'; readonly file_id: string };

export interface TextBlock {
  readonly type: 'text';
  readonly text: string;
  readonly cache_control?: unknown;
}

export interface MediaBlock {
  readonly type: 'image' | 'document';
  readonly source: MediaSource;
  readonly title?: string | null;
}

export interface ThinkingBlock {
  readonly type: 'thinking';
  readonly thinking: string;
  readonly signature?: string;
}

export interface RedactedThinkingBlock {
  readonly type: 'redacted_thinking';
  readonly data: string;
}

export interface ToolUseBlock {
  readonly type: 'tool_use';
  readonly id: string;
  readonly name: string;
  readonly input: JsonObject;
}

export interface ToolResultBlock {
  readonly type: 'tool_result';
  readonly tool_use_id: string;
  readonly content?: string | readonly Block[] | null;
  readonly is_error?: boolean | null;
}

export interface ToolReferenceBlock {
  readonly type: 'tool_reference';
  readonly tool_name: string;
}

/** A request may also hold blocks of types that are not listed here, so a `switch` on `type` needs a default. */
export type Block =
  TextBlock | MediaBlock | ThinkingBlock | RedactedThinkingBlock | ToolUseBlock | ToolResultBlock | ToolReferenceBlock;

export interface Message {
  readonly role: 'user' | 'assistant' | 'system';
  readonly content: string | readonly Block[];
}

/** A tool that Anthropic runs itself, such as web search, has a `type` and no `input_schema`. */
export interface Tool {
  readonly name: string;
  readonly type?: string | null;
  readonly description?: string;
  readonly input_schema?: JsonObject;
  readonly defer_loading?: boolean;
  readonly max_uses?: number | null;
  readonly allowed_domains?: readonly string[] | null;
  readonly blocked_domains?: readonly string[] | null;
}

export type ToolChoice = (
  { readonly type: 'auto' | 'any' | 'none' } | { readonly type: 'tool'; readonly name: string }
) & { readonly disable_parallel_tool_use?: boolean };

export interface MessagesRequest {
  readonly model: string;
  readonly messages: readonly Message[];
  /** Absent when the client only counts tokens. */
  readonly max_tokens?: number;
  readonly system?: string | readonly TextBlock[];
  readonly tools?: readonly Tool[];
  readonly tool_choice?: ToolChoice;
  readonly stream?: boolean;
  /** Auto mode's request for verdicts, unchecked. */
  readonly safeguards?: unknown;
  readonly temperature?: number;
  readonly top_p?: number;
  readonly stop_sequences?: readonly string[];
  readonly thinking?: { readonly type: string; readonly budget_tokens?: number };
  readonly output_config?: {
    readonly effort?: string | null;
    readonly format?: { readonly type: string; readonly schema?: JsonObject } | null;
  };
}
