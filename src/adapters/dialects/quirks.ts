import type { DialectName, Level, ModelFacts, Provider, Target } from '../../ports/index.js';

/** How one model at one gateway departs from its dialect. */
export interface Quirks {
  /** Optional request fields that it refuses. */
  readonly refuses: readonly string[];
  /** The effort levels that it takes. Absent when that is not known. */
  readonly levels?: readonly Level[];
  readonly effortField: 'effort' | 'effort-or-off' | 'on-or-off' | 'reasoning-object' | 'budget';
  /** The thinking budget at the highest level. */
  readonly topBudget: number;
  readonly capField: 'max_tokens' | 'max_completion_tokens';
  /** Where its reasoning goes back. When absent, in the field that it came in. */
  readonly reasoningField?: 'reasoning_content' | 'reasoning' | 'reasoning_text' | 'content';
  /** Every assistant message needs the reasoning field, if only an empty one. */
  readonly needsReasoning: boolean;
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
  readonly takesCacheKey: boolean;
  readonly needsCacheMarkers: boolean;
  /** The header that keeps a conversation with its cache. */
  readonly sessionHeader?: string;
}

const PLAIN: Quirks = {
  refuses: [],
  effortField: 'effort',
  topBudget: 24_576,
  capField: 'max_tokens',
  needsReasoning: false,
  needsSignature: false,
  callIds: 'any',
  schemas: 'portable',
  alternatesRoles: false,
  endsWithUser: false,
  forcesToolsWhileThinking: true,
  takesJsonSchema: true,
  seesImages: true,
  readsPdfs: true,
  pdfPart: 'file',
  mediaInResults: true,
  searches: false,
  takesBearer: true,
  takesKeyHeader: true,
  knowsCaller: false,
  needsInstructions: false,
  takesCacheKey: false,
  needsCacheMarkers: false,
};

/** A row applies when every one of its conditions holds. */
interface Where {
  readonly dialect?: DialectName;
  readonly provider?: Provider;
  readonly auth?: Target['auth'];
  readonly host?: RegExp;
  readonly model?: RegExp;
}
type Row = readonly [Where, Partial<Quirks>];

const SAMPLING = ['temperature', 'top_p'];
const LOW_TO_HIGH: readonly Level[] = ['low', 'medium', 'high'];
const MOONSHOT = /(^|\.)(moonshot\.(ai|cn)|kimi\.(ai|com))$/;
const ZAI = /^(api\.z\.ai|open\.bigmodel\.cn)$/;
const GOOGLE = /^generativelanguage\.googleapis\.com$/;
const OPENAI_REASONER = /^(o\d|gpt-([5-9]|\d\d\b(?!-turbo)))/;
const GEMINI_3_ON = /gemini-(?![12]\.)/;

const DEEPSEEK: Partial<Quirks> = {
  levels: ['none', 'low', 'high', 'max'],
  effortField: 'effort-or-off',
  reasoningField: 'reasoning_content',
  needsReasoning: true,
  forcesToolsWhileThinking: false,
  takesJsonSchema: false,
  readsPdfs: false,
};
const KIMI: Partial<Quirks> = {
  refuses: SAMPLING,
  needsReasoning: true,
  schemas: 'moonshot',
  forcesToolsWhileThinking: false,
  readsPdfs: false,
};
const OPENROUTER: Partial<Quirks> = {
  effortField: 'reasoning-object',
  capField: 'max_tokens',
  reasoningField: 'reasoning',
  needsReasoning: false,
  readsPdfs: true,
  searches: true,
  sessionHeader: 'x-session-id',
};

/** What goes with a dialect, or with a model wherever it is served. A later row wins. */
const MODEL_ROWS: readonly Row[] = [
  [{ dialect: 'responses' }, { searches: true, takesCacheKey: true }],
  [{ dialect: 'anthropic' }, { searches: true, levels: ['none', ...LOW_TO_HIGH, 'xhigh', 'max'] }],
  [
    { dialect: 'gemini' },
    { searches: true, schemas: 'gemini', needsSignature: true, endsWithUser: true, levels: LOW_TO_HIGH },
  ],
  [{ dialect: 'gemini', model: /gemini-3-pro/ }, { levels: ['low', 'high'] }],
  [{ dialect: 'gemini', model: /gemini-3(\.[1-6])?-flash|flash-lite/ }, { levels: ['minimal', ...LOW_TO_HIGH] }],
  [
    { dialect: 'gemini', model: /gemini-[12]\.|gemma/ },
    { needsSignature: false, mediaInResults: false },
  ],
  [
    { dialect: 'gemini', model: /gemini-(1\.|2\.0)|gemma/ },
    { levels: [], refuses: ['thinkingConfig'] },
  ],
  [
    { dialect: 'gemini', model: /gemini-2\.5/ },
    { effortField: 'budget', levels: ['none', ...LOW_TO_HIGH] },
  ],
  [
    { dialect: 'gemini', model: /gemini-2\.5-pro/ },
    { levels: LOW_TO_HIGH, topBudget: 32_768 },
  ],
  [{ model: OPENAI_REASONER }, { capField: 'max_completion_tokens', refuses: [...SAMPLING, 'stop'] }],
  [{ model: /deepseek/i }, { needsReasoning: true }],
  [{ model: /kimi/i }, KIMI],
  [{ dialect: 'chat', model: /kimi/i }, { callIds: 'numbered' }],
  [
    { model: /(mi|dev|code|magi|mini)stral|mixtral/i },
    { callIds: 'nine-characters', alternatesRoles: true, endsWithUser: true },
  ],
];

/** What goes with a gateway. These win over the catalog's hints, but not over its facts. */
const GATEWAY_ROWS: readonly Row[] = [
  [{ host: /^api\.openai\.com$/ }, { capField: 'max_completion_tokens', takesCacheKey: true }],
  [{ host: /^api\.anthropic\.com$/ }, { takesBearer: false }],
  [{ provider: 'deepseek' }, DEEPSEEK],
  [{ host: /^api\.deepseek\.com$/ }, DEEPSEEK],
  [{ host: MOONSHOT }, { ...KIMI, takesCacheKey: true, levels: ['low', 'high', 'max'] }],
  [{ host: MOONSHOT, dialect: 'chat' }, { callIds: 'numbered' }],
  [
    { host: MOONSHOT, model: /k2/i },
    { effortField: 'on-or-off', levels: ['none', 'high'] },
  ],
  [
    { provider: 'mistral' },
    {
      refuses: ['stream_options'],
      levels: ['none', 'high'],
      reasoningField: 'content',
      needsReasoning: false,
      callIds: 'nine-characters',
      alternatesRoles: true,
      endsWithUser: true,
      pdfPart: 'document_url',
    },
  ],
  [{ provider: 'mistral', model: /large/ }, { levels: LOW_TO_HIGH }],
  [{ provider: 'groq' }, { levels: LOW_TO_HIGH, reasoningField: 'reasoning', needsReasoning: false, readsPdfs: false }],
  [{ provider: 'groq', model: /qwen/i }, { levels: ['none', ...LOW_TO_HIGH] }],
  [{ provider: 'openrouter' }, OPENROUTER],
  [{ host: /^openrouter\.ai$/ }, OPENROUTER],
  [{ provider: 'openrouter', model: /^~?(anthropic|qwen)\// }, { needsCacheMarkers: true }],
  [{ host: GOOGLE, dialect: 'chat' }, { levels: LOW_TO_HIGH }],
  [{ host: GOOGLE, dialect: 'chat', model: GEMINI_3_ON }, { needsSignature: true }],
  [{ host: ZAI }, { effortField: 'effort-or-off' }],
  [
    { host: ZAI, dialect: 'chat', model: /glm-(4|5(?!\.[2-9]))/i },
    { effortField: 'on-or-off', levels: ['none', 'high'] },
  ],
  [{ host: ZAI, model: /glm-(5\.[3-9]|[6-9])/i }, { levels: ['low', 'high', 'max'] }],
  [{ host: /^api\.x\.ai$/ }, { sessionHeader: 'x-grok-conv-id' }],
  [{ host: /(^|\.)opencode\.ai$/ }, { sessionHeader: 'x-opencode-session' }],
  [{ auth: 'codex-oauth' }, { refuses: [...SAMPLING, 'max_output_tokens'], needsInstructions: true }],
  [{ auth: 'copilot-oauth' }, { searches: false, takesKeyHeader: false, readsPdfs: false }],
  [{ auth: 'copilot-oauth', dialect: 'anthropic' }, { refuses: ['anthropic-beta', 'context_management'] }],
  [
    { auth: 'copilot-oauth', dialect: 'chat' },
    { capField: 'max_tokens', reasoningField: 'reasoning_text' },
  ],
  // The credential goes in the header that it came in.
  [{ auth: 'session' }, { knowsCaller: true, takesBearer: false, takesKeyHeader: false }],
];

const catalogHints = (facts?: ModelFacts): Partial<Quirks> =>
  facts?.reasoningField === 'reasoning_content' ? { needsReasoning: true } : {};

const catalogFacts = ({
  levels,
  reasons,
  seesImages,
  readsPdfs,
  takesTemperature,
}: Partial<ModelFacts> = {}): Partial<Quirks> => ({
  ...(levels && { levels }),
  ...(reasons === false && { levels: [] }),
  ...(seesImages !== undefined && { seesImages }),
  ...(readsPdfs !== undefined && { readsPdfs }),
  ...(takesTemperature === false && { refuses: SAMPLING }),
});

export function quirksOf(target: Omit<Target, 'adjustments'> & Partial<Pick<Target, 'adjustments'>>): Quirks {
  const { hostname } = new URL(target.baseUrl);
  const applies = ([{ dialect, provider, auth, host, model }]: Row): boolean =>
    (!dialect || dialect === target.dialect) &&
    (!provider || provider === target.provider) &&
    (!auth || auth === target.auth) &&
    (!host || host.test(hostname)) &&
    (!model || model.test(target.modelId));
  const flagsIn = (rows: readonly Row[]): Partial<Quirks>[] => rows.filter(applies).map(([, flags]) => flags);
  const { capField, levels, isTextOnly, refusedFields } = target.adjustments ?? {};
  const layers = [
    ...flagsIn(MODEL_ROWS),
    catalogHints(target.facts),
    ...flagsIn(GATEWAY_ROWS),
    catalogFacts(target.facts),
    {
      ...(capField && { capField }),
      ...(levels && { levels }),
      ...(isTextOnly && { seesImages: false }),
      refuses: refusedFields,
    },
  ];
  const merged = layers.reduce<Quirks>((quirks, layer) => Object.assign(quirks, layer), { ...PLAIN });
  return { ...merged, refuses: layers.flatMap(({ refuses }) => refuses ?? []) };
}
