// Every key of sonata.toml. Rules that span several keys are in the files beside this one.
import type * as t from 'io-ts';
import type { Candidate, Role, RunSettings } from '../../ports/index.js';
import { BUILT_IN_HARNESSES } from '../known/harnesses.js';
import { LOCAL_SERVERS } from '../known/local-servers.js';
import { KNOWN_PROVIDERS } from '../known/providers.js';
import { KNOWN_ROLES } from '../known/roles.js';
import { bodyTable } from './body.js';
import { list, named, oneOrMore, table } from './containers.js';
import * as defaults from './defaults.js';
import type { Field } from './field.js';
import { headerTable } from './headers.js';
import * as value from './values.js';

const { rate, seconds } = value;
const dollars = value.number('a number of US dollars above 0', { exclusiveMinimum: 0 });
const port = value.integer('a whole number from 1 to 65535', { minimum: 1, maximum: 65_535 });
const gatewayNames = list(value.name, 'a list of gateway names, such as ["acme"]');

const command = list(value.argument, 'a list such as ["program", "argument"]', 'is empty. Name the program.');

const rates = {
  input: rate.describe('US dollars per million input tokens.'),
  cached_input: rate.describe('US dollars per million tokens read from the cache.'),
  cache_write: rate.describe('US dollars per million tokens written to the cache.'),
  output: rate.describe('US dollars per million output tokens.'),
};

const priceWindow = table(
  {
    from: value.timeOfDay.describe('When the window opens, as "HH:MM" in UTC.'),
    to: value.timeOfDay.describe('When the window closes, as "HH:MM" in UTC.'),
    ...rates,
  },
  ['from', 'to'],
);

const price = table({
  ...rates,
  windows: list(priceWindow, 'a list of tables').describe('Rates by time of day. The first window that matches wins.'),
}).describe('Rates in US dollars per million tokens.');

const gateway = table({
  base_url: value
    .baseUrl(/\/(chat\/completions|completions|responses|messages|models\/[^/]+:\w*[gG]enerateContent)$/, {
      takesQuery: true,
    })
    .describe('The URL that the endpoints are under, with any query. Required with an API key.'),
  auth: value
    .oneOf(['api-key', 'codex-oauth', 'copilot-oauth', 'session'])
    .describe('How requests are authorised.', { default: 'api-key' }),
  provider: value
    .oneOf([...KNOWN_PROVIDERS.filter(({ dialect }) => dialect), ...LOCAL_SERVERS].map(({ name }) => name))
    .describe('Whose dialect the gateway speaks, or which local server it is.'),
  wire_format: value.oneOf(['openai', 'anthropic']).describe('The older spelling of provider, which wins over it.'),
  credential_source: value.oneOf(['sonata', 'codex', 'opencode']).describe('Whose stored login the gateway uses.'),
  api_key_env: value.variableName.describe('The environment variable that holds the key. Machine config only.'),
  api_key_command: command.describe(
    'A program that prints the key, and its arguments, as a list. No shell reads them. Machine config only.',
  ),
  headers: headerTable.describe('Further HTTP headers for each request.'),
  body: bodyTable.describe('Further JSON fields for each request.'),
  billing: value.oneOf(['subscription', 'metered']).describe('Whether the API key is on a flat-rate plan.'),
  included_usd: dollars.describe("A plan's monthly allowance in US dollars, at list prices."),
  price,
  pricing_provider: oneOrMore(value.name, 'is empty. Name a models.dev provider, or remove this line.').describe(
    "The models.dev providers whose rates price the gateway's models.",
  ),
});

const nativeRoute = {
  gateway: value.name.describe('The gateway that serves the model, by its name under [native.gateways].'),
  id: value.modelId.describe("The model's id at its gateway, or at its harness if it has no gateway."),
  api: value.oneOf(['responses', 'google']).describe("The protocol that serves the model, if not the gateway's own."),
  context_window: value.contextWindow.describe('How many tokens the model holds.', {
    default: defaults.DEFAULT_CONTEXT_WINDOW,
  }),
  max_output_tokens: value
    .integer('a whole number of tokens, 16 or more', { minimum: 16 })
    .describe("The most tokens to ask for in one reply, in place of the catalog's limit."),
  images: value.flag.describe("Whether the model sees images, in place of the catalog's word."),
  body: bodyTable.describe("Further JSON fields for each request. They win over the gateway's."),
  price,
};

const model = table({
  ...nativeRoute,
  harness: value.name.describe(`The CLI that runs it: ${BUILT_IN_HARNESSES.join(', ')}, or a declared one.`),
  harness_id: value.modelId.describe("The model's id at its harness, where that differs."),
});

const A_RANKING = 'a list of model keys, such as ["flash"]';
const ranking = (fix: string): Field<(Candidate | null)[]> => list(value.candidate, A_RANKING, `is empty. ${fix}.`);

const roleTiers = table(
  {
    simple: ranking('List at least one model').describe('The models for mechanical tasks, in the order to try them.'),
    normal: ranking('List at least one model, or remove this line').describe('The models for everyday tasks.'),
    complex: ranking('List at least one model').describe('The models for hard tasks, in the order to try them.'),
  },
  ['simple', 'complex'],
);

const byRole = <A>(field: Field<A>): Field<Partial<Record<Role, A | null>>> =>
  table(
    Object.fromEntries(
      [...KNOWN_ROLES].map(([name, { does, isReadOnly }]) => [
        name,
        field.describe(`The ${isReadOnly ? 'read-only ' : ''}role that ${does}.`),
      ]),
    ),
  );

const role = table({
  description: value.description.describe('What the role does. Claude picks an agent by it.'),
  prompt: value.filePath.describe("The file with the role's instructions, by its path from this config's folder."),
  writes: value.flag.describe('Whether the role may change files and run commands. A new role may not, unless set.'),
  skills: list(value.skillName, 'a list of skills, such as ["style-guide"]').describe(
    'The skills that its agents start with. For a read-only role, machine config only.',
  ),
  mcp_tools: list(value.mcpTool, 'a list of MCP tools, such as ["mcp__tracker__get_issue"]').describe(
    'The only MCP tools that its agents get. For a read-only role, machine config only.',
  ),
});

const harness = table(
  {
    protocol: value.oneOf(['acp', 'terminal']).describe('How sonata drives the program: "acp" or "terminal".'),
    command: command.describe('The program and its arguments, as a list. No shell reads them.'),
  },
  ['protocol', 'command'],
);

const native = table({
  gateways: named(value.name, gateway).describe('The APIs that serve models, by name.'),
  ports: table({
    router: port.describe("The router's port.", { default: defaults.DEFAULT_ROUTER_SETTINGS.port }),
    litellm: port.describe('Accepted and unused.', { deprecated: true }),
  }).describe('Where sonata listens. Machine config only.'),
  passthrough_url: value.baseUrl(/\/v1\/messages$/).describe("Where Claude's own traffic goes. Machine config only.", {
    default: defaults.DEFAULT_ROUTER_SETTINGS.passthroughUrl,
  }),
  models: named(value.modelKey, table(nativeRoute, ['gateway'])).describe('The older form of [models].', {
    deprecated: true,
  }),
});

const wait = (description: string, key: keyof RunSettings): Field<number> =>
  seconds.describe(description, { default: defaults.DEFAULT_RUN_SETTINGS[key] });

const run = table({
  tail_window_seconds: wait('How long `sonata tail` blocks.', 'tailWindowSeconds'),
  stall_timeout_seconds: wait('The silence after which a run is reported as stalled.', 'stallTimeoutSeconds'),
  run_timeout_seconds: wait('The time after which a run is killed.', 'runTimeoutSeconds'),
  dispatch_window_seconds: wait('How long `sonata wait` blocks.', 'dispatchWindowSeconds'),
});

const autoRoute = table(
  {
    classifier: value.oneOf(['jev']).describe('What chooses the tier. The only one is "jev".'),
    base_url: value
      .baseUrl(/\/v1(\/systemone)?$/)
      .describe('Where the classifier is asked.', { default: defaults.DEFAULT_CLASSIFIER_URL }),
    model: value.modelId.describe('The decision model to use, in place of the best one that the URL serves.'),
    min_confidence: value
      .number('a number from 0 to 1', { minimum: 0, maximum: 1 })
      .describe('The confidence below which a choice is set aside.', { default: defaults.DEFAULT_MIN_CONFIDENCE }),
  },
  ['classifier'],
);

const claude = table({
  judge: value.candidate.describe(
    'The model that decides in auto mode whether a call by one of the agents is safe, as "key" or "key@effort".',
  ),
  when_limited: value.agentName.describe(
    "The agent whose tier carries the main conversation while Claude's usage limit is reached.",
  ),
  explore: value.agentName.describe('The agent that takes the place of the built-in Explore agent.'),
  general_purpose: value.agentName.describe('The agent that takes the place of the built-in general-purpose agent.'),
});

/** The codec of a whole sonata.toml. Its `schema` is the file's JSON Schema. */
export const configFile = table({
  schema_version: value
    .integer(`a whole number from 0 to ${defaults.SCHEMA_VERSION}`, { minimum: 0, maximum: defaults.SCHEMA_VERSION })
    .describe('The version of this grammar that the file was written for.'),
  avoid_gateways: gatewayNames.describe('Gateways whose models rank last in every tier.'),
  gateway_order: gatewayNames.describe('The order of gateways that breaks ties in a ranking.'),
  models: named(value.modelKey, model).describe('The models, by the keys that tiers use.'),
  native: native.describe('The router and its gateways.'),
  roles: named(value.roleName, role).describe('Roles of your own, and changes to the built-in ones, by name.'),
  tiers: named(value.name, roleTiers).describe("Each role's ranked models.", {
    properties: byRole(roleTiers).schema.properties,
  }),
  budget: table({
    daily_usd: dollars.describe('The cap on priced spend in a UTC day, in US dollars.'),
    task_usd: dollars.describe('The cap on priced spend for one task, in US dollars.'),
  }).describe('Spend caps.'),
  run: run.describe('Time limits of dispatch runs.'),
  auto_route: autoRoute.describe('Lets a classifier choose the tier.'),
  claude: claude.describe('What sonata may take over from Claude. Machine config only.'),
  harnesses: named(value.customHarnessName, harness).describe('Other coding CLIs, by name. Machine config only.'),
  generate: table({
    roles: byRole(list(value.candidate, A_RANKING)).describe("Each role's keys of [models]."),
    native: byRole(list(value.candidate, A_RANKING)).describe("Each role's keys of [native.models]."),
  }).describe('The older form of [tiers].', { deprecated: true }),
});

export type WrittenConfig = t.TypeOf<typeof configFile>;
export type WrittenGateway = t.TypeOf<typeof gateway>;
export type WrittenModel = t.TypeOf<typeof model>;
export type WrittenRole = t.TypeOf<typeof role>;
export type WrittenPrice = t.TypeOf<typeof price>;
