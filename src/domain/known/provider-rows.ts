import type { DialectName } from '../../ports/index.js';
import { DEEPSEEK_PEAK, type PeakHours } from './peak-hours.js';
import { KIMI, LOW_TO_HIGH, type QuirkRow, type Quirks } from './quirks.js';

export interface ProviderRow {
  readonly title: string;
  /** Its origin is trusted, and gets the key that is stored under the row's name. */
  readonly baseUrl: string;
  /** Where people usually keep its key. */
  readonly keyVariable: string;
  /** Where other programs look for it, by models.dev. `init` needs them before it has the catalog. */
  readonly otherKeyVariables?: readonly string[];
  /** Those of them that hold keys for other services too, and so show no wish to use this one. */
  readonly generalKeyVariables?: readonly string[];
  /** While this is set, the usual variable may hold the key of another host. */
  readonly urlVariable?: string;
  /** Its id at models.dev, and so in opencode, if that is not the row's name. */
  readonly catalogId?: string;
  /** With this, a gateway's `provider` line may name it. Without, it speaks chat. Its list of models follows suit. */
  readonly dialect?: DialectName;
  /** For a gateway that has it as `provider`, by that line or by its URL. */
  readonly quirks?: readonly QuirkRow[];
  /** For a gateway at its host, whatever `provider` says. These win over `quirks`. */
  readonly hostQuirks?: readonly QuirkRow[];
  /** More hosts that have `hostQuirks`. They are not trusted. */
  readonly otherHosts?: RegExp;
  /** Where each dialect's calls go, if `baseUrl` is only for its list of models. */
  readonly callPaths?: Readonly<Record<DialectName, string>>;
  /** The paths at its host that only a flat-rate plan reaches. */
  readonly planPaths?: RegExp;
  /** What proves a key, under the base URL, where the list of models is public. */
  readonly keyPath?: string;
  /** When these models cost more than the catalog's rates for this provider. */
  readonly peak?: readonly [models: RegExp, hours: PeakHours];
  /** Each reply says what it cost. */
  readonly reportsCost?: boolean;
}

const DEEPSEEK: Partial<Quirks> = {
  levels: ['none', 'low', 'high', 'max'],
  effortField: 'effort-or-off',
  reasoningField: 'reasoning_content',
  needsReasoning: true,
  forcesToolsWhileThinking: false,
  takesJsonSchema: false,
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

/** By gateway name, in the order that `init` offers them. */
export const PROVIDERS = {
  openrouter: {
    title: 'OpenRouter',
    baseUrl: 'https://openrouter.ai/api/v1',
    keyVariable: 'OPENROUTER_API_KEY',
    dialect: 'chat',
    quirks: [
      [{}, OPENROUTER],
      [{ model: /^~?(anthropic|qwen)\// }, { needsCacheMarkers: true }],
    ],
    hostQuirks: [[{}, OPENROUTER]],
    keyPath: '/key',
    reportsCost: true,
  },
  openai: {
    title: 'OpenAI',
    baseUrl: 'https://api.openai.com/v1',
    keyVariable: 'OPENAI_API_KEY',
    urlVariable: 'OPENAI_BASE_URL',
    dialect: 'chat',
    hostQuirks: [[{}, { capField: 'max_completion_tokens', takesCacheKey: true }]],
  },
  gemini: {
    title: 'Google Gemini',
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta',
    keyVariable: 'GEMINI_API_KEY',
    otherKeyVariables: ['GOOGLE_GENERATIVE_AI_API_KEY', 'GOOGLE_API_KEY'],
    generalKeyVariables: ['GOOGLE_API_KEY'],
    catalogId: 'google',
    dialect: 'gemini',
    hostQuirks: [
      [{ dialect: 'chat' }, { levels: LOW_TO_HIGH }],
      [{ dialect: 'chat', model: /gemini-(?![12]\.)/ }, { needsSignature: true }],
    ],
  },
  deepseek: {
    title: 'DeepSeek',
    baseUrl: 'https://api.deepseek.com/v1',
    keyVariable: 'DEEPSEEK_API_KEY',
    dialect: 'chat',
    quirks: [[{}, DEEPSEEK]],
    hostQuirks: [[{}, DEEPSEEK]],
    peak: [/./, DEEPSEEK_PEAK],
  },
  mistral: {
    title: 'Mistral',
    baseUrl: 'https://api.mistral.ai/v1',
    keyVariable: 'MISTRAL_API_KEY',
    dialect: 'chat',
    quirks: [
      [{}, { refuses: ['stream_options'], levels: ['none', 'high'], reasoningField: 'content', needsReasoning: false }],
      [{}, { callIds: 'nine-characters', alternatesRoles: true, endsWithUser: true, pdfPart: 'document_url' }],
      [{ model: /large/ }, { levels: LOW_TO_HIGH }],
    ],
  },
  groq: {
    title: 'Groq',
    baseUrl: 'https://api.groq.com/openai/v1',
    keyVariable: 'GROQ_API_KEY',
    dialect: 'chat',
    quirks: [
      [{}, { levels: LOW_TO_HIGH, reasoningField: 'reasoning', needsReasoning: false, readsPdfs: false }],
      [{ model: /qwen/i }, { levels: ['none', ...LOW_TO_HIGH] }],
      // These think unless they are told not to, and refuse any other effort.
      [{ model: /qwen3(\.[0-7])?-/i }, { levels: ['none'] }],
    ],
  },
  xai: {
    title: 'xAI',
    baseUrl: 'https://api.x.ai/v1',
    keyVariable: 'XAI_API_KEY',
    hostQuirks: [[{}, { sessionHeader: 'x-grok-conv-id' }]],
    reportsCost: true,
  },
  moonshotai: {
    title: 'Moonshot (Kimi)',
    baseUrl: 'https://api.moonshot.ai/v1',
    keyVariable: 'MOONSHOT_API_KEY',
    otherHosts: /(^|\.)(moonshot\.(ai|cn)|kimi\.(ai|com))$/,
    hostQuirks: [
      [{}, { ...KIMI, takesCacheKey: true, levels: ['low', 'high', 'max'] }],
      [{ dialect: 'chat' }, { callIds: 'numbered' }],
      [{ model: /k2/i }, { effortField: 'on-or-off', levels: ['none', 'high'] }],
    ],
  },
  zai: {
    title: 'Z.AI (GLM)',
    baseUrl: 'https://api.z.ai/api/paas/v4',
    keyVariable: 'ZAI_API_KEY',
    otherKeyVariables: ['ZHIPU_API_KEY'],
    planPaths: /^\/api\/coding\//,
    otherHosts: /^open\.bigmodel\.cn$/,
    hostQuirks: [
      [{}, { effortField: 'effort-or-off', clearsReasoning: true }],
      [
        { dialect: 'chat', model: /glm-(4|5(?!\.[2-9]))/i },
        { effortField: 'on-or-off', levels: ['none', 'high'] },
      ],
      [{ model: /glm-(5\.[3-9]|[6-9])/i }, { levels: ['low', 'high', 'max'] }],
    ],
  },
  'fireworks-ai': {
    title: 'Fireworks AI',
    baseUrl: 'https://api.fireworks.ai/inference/v1',
    keyVariable: 'FIREWORKS_API_KEY',
  },
  opencode: {
    title: 'OpenCode Zen',
    baseUrl: 'https://opencode.ai/zen/v1',
    keyVariable: 'OPENCODE_API_KEY',
    otherHosts: /\.opencode\.ai$/,
    hostQuirks: [[{}, { sessionHeader: 'x-opencode-session' }]],
  },
  'opencode-go': {
    title: 'OpenCode Go',
    baseUrl: 'https://opencode.ai/inference/go/v1',
    keyVariable: 'OPENCODE_API_KEY',
    callPaths: {
      chat: '/inference/go/openai/v1',
      responses: '/inference/go/openai/v1',
      anthropic: '/inference/go/anthropic/v1',
      gemini: '/inference/go/google/v1beta',
    },
    planPaths: /^\/(zen|inference)\/go\//,
    peak: [/deepseek/i, DEEPSEEK_PEAK],
  },
  anthropic: {
    title: 'Anthropic',
    baseUrl: 'https://api.anthropic.com/v1',
    keyVariable: 'ANTHROPIC_API_KEY',
    dialect: 'anthropic',
    hostQuirks: [[{}, { takesBearer: false }]],
  },
} satisfies Record<string, ProviderRow>;
