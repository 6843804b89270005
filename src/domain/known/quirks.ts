import type { DialectName, Level, Target } from '../../ports/index.js';

/** How one model at one gateway departs from its dialect. */
export interface Quirks {
  /** Optional request fields that it refuses. */
  readonly refuses: readonly string[];
  /** The effort levels that it takes. Absent when that is not known. */
  readonly levels?: readonly Level[];
  readonly effortField: 'effort' | 'effort-or-off' | 'on-or-off' | 'reasoning-object' | 'budget';
  /** Its chat template sees only the effort that is in `chat_template_kwargs`, which other hosts refuse. */
  readonly needsTemplateEffort: boolean;
  /** The thinking budget at the highest level. */
  readonly topBudget: number;
  readonly capField: 'max_tokens' | 'max_completion_tokens';
  /** Where its reasoning goes back. When absent, in the field that it came in. */
  readonly reasoningField?: 'reasoning_content' | 'reasoning' | 'reasoning_text' | 'content';
  /** Every assistant message needs the reasoning field, if only an empty one. */
  readonly needsReasoning: boolean;
  /** Its template opens the reasoning tag, so a reply may begin as reasoning with nothing to show it. */
  readonly opensReasoning?: boolean;
  /** It throws away the reasoning of earlier turns, unless it is asked to keep it. */
  readonly clearsReasoning: boolean;
  /** The first call of a step needs a thought signature, if only Google's placeholder. */
  readonly needsSignature: boolean;
  readonly callIds: 'any' | 'nine-characters' | 'numbered';
  readonly schemas: 'portable' | 'moonshot' | 'gemini';
  /** A user message may not follow a result. */
  readonly alternatesRoles: boolean;
  /** The conversation may not end with the model's own words. */
  readonly endsWithUser: boolean;
  readonly forcesToolsWhileThinking: boolean;
  readonly takesJsonSchema: boolean;
  readonly seesImages: boolean;
  readonly readsPdfs: boolean;
  readonly pdfPart: 'file' | 'document_url';
  readonly mediaInResults: boolean;
  /** It runs web searches of its own. */
  readonly searches: boolean;
  readonly takesBearer: boolean;
  readonly takesKeyHeader: boolean;
  /** It is the caller's own account with Claude, which knows a client by its billing line, metadata and betas. */
  readonly knowsCaller: boolean;
  /** It wants the `instructions` field, though the prompt is in a developer item. */
  readonly needsInstructions: boolean;
  /** Over Responses. Ollama leaves a message of that role out of the prompt, and says nothing. */
  readonly takesDeveloperRole: boolean;
  readonly takesCacheKey: boolean;
  readonly needsCacheMarkers: boolean;
  /** The header that keeps a conversation with its cache. */
  readonly sessionHeader?: string;
}

/** A row applies when every one of its conditions holds. */
interface Where {
  readonly dialect?: DialectName;
  readonly auth?: Target['auth'];
  readonly model?: RegExp;
}
export type QuirkRow = readonly [Where, Partial<Quirks>];

export const SAMPLING = ['temperature', 'top_p'];
export const LOW_TO_HIGH: readonly Level[] = ['low', 'medium', 'high'];
export const KIMI: Partial<Quirks> = {
  refuses: SAMPLING,
  needsReasoning: true,
  schemas: 'moonshot',
  forcesToolsWhileThinking: false,
  readsPdfs: false,
};
