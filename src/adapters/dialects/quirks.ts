import { localServerNamed } from '../../domain/known/local-servers.js';
import { KNOWN_PROVIDERS, providerNamed } from '../../domain/known/providers.js';
import { KIMI, LOW_TO_HIGH, SAMPLING, type QuirkRow, type Quirks } from '../../domain/known/quirks.js';
import type { ModelFacts, Target } from '../../ports/index.js';

const PLAIN: Quirks = {
  refuses: [],
  effortField: 'effort',
  needsTemplateEffort: false,
  topBudget: 24_576,
  capField: 'max_tokens',
  needsReasoning: false,
  clearsReasoning: false,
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
  takesDeveloperRole: false,
  takesCacheKey: false,
  needsCacheMarkers: false,
};

const OPENAI_REASONER = /^(o\d|gpt-([5-9]|\d\d\b(?!-turbo)))/;

/** What goes with a dialect, or with a model wherever it is served. A later row wins. */
const MODEL_ROWS: readonly QuirkRow[] = [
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
  [
    { model: OPENAI_REASONER },
    { capField: 'max_completion_tokens', refuses: [...SAMPLING, 'stop'], takesDeveloperRole: true },
  ],
  // Claude caches only what is marked, whoever serves it.
  [{ dialect: 'chat', model: /claude|(?<![a-z])(sonnet|opus|haiku)(?![a-z])/i }, { needsCacheMarkers: true }],
  [{ model: /deepseek/i }, { needsReasoning: true }],
  [{ model: /kimi/i }, KIMI],
  [
    { model: /\br1\b|qwq|thinking|qwen-?3\.[5-9](?!.*coder)|glm-?(4\.[7-9]|[5-9]|z1)|minimax-m|nemotron/i },
    { opensReasoning: true },
  ],
  [{ dialect: 'chat', model: /kimi/i }, { callIds: 'numbered' }],
  [
    { model: /(mi|dev|code|magi|mini)stral|mixtral/i },
    { callIds: 'nine-characters', alternatesRoles: true, endsWithUser: true },
  ],
];

const LOGIN_ROWS: readonly QuirkRow[] = [
  [
    { auth: 'codex-oauth' },
    {
      refuses: [...SAMPLING, 'max_output_tokens', 'max_tool_calls'],
      needsInstructions: true,
      takesDeveloperRole: true,
    },
  ],
  [{ auth: 'copilot-oauth' }, { searches: false, takesKeyHeader: false, readsPdfs: false, takesDeveloperRole: true }],
  [{ auth: 'copilot-oauth', dialect: 'anthropic' }, { refuses: ['anthropic-beta', 'context_management'] }],
  [
    { auth: 'copilot-oauth', dialect: 'chat' },
    { capField: 'max_tokens', reasoningField: 'reasoning_text' },
  ],
  // The credential goes in the header that it came in.
  [{ auth: 'session' }, { knowsCaller: true, takesBearer: false, takesKeyHeader: false }],
];

const HOSTS = KNOWN_PROVIDERS.map((known) => ({ ...known, host: new URL(known.baseUrl).hostname }));

/** What goes with a gateway. These win over the catalog's hints, but not over its facts. */
function gatewayRows({ provider, baseUrl }: Pick<Target, 'provider' | 'baseUrl'>): QuirkRow[] {
  const { hostname } = new URL(baseUrl);
  const atHost = HOSTS.find(({ host, otherHosts }) => host === hostname || otherHosts?.test(hostname));
  const named = providerNamed(provider) ?? localServerNamed(provider);
  return [...(named?.quirks ?? []), ...(atHost?.hostQuirks ?? []), ...LOGIN_ROWS];
}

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
  const applies = ([{ dialect, auth, model }]: QuirkRow): boolean =>
    (!dialect || dialect === target.dialect) &&
    (!auth || auth === target.auth) &&
    (!model || model.test(target.modelId));
  const flagsIn = (rows: readonly QuirkRow[]): Partial<Quirks>[] => rows.filter(applies).map(([, flags]) => flags);
  const { capField, levels, isTextOnly, refusedFields } = target.adjustments ?? {};
  const layers = [
    ...flagsIn(MODEL_ROWS),
    catalogHints(target.facts),
    ...flagsIn(gatewayRows(target)),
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
