// Every key of sonata.toml. Rules that span several keys are in the files beside this one.
// The descriptions are Markdown: editors show them, and `npm run docs` lists them in docs/configuration.md.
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
  input: rate.describe('The price of a million input tokens.'),
  cached_input: rate.describe('The price of a million tokens read from the cache.'),
  cache_write: rate.describe('The price of a million tokens written to the cache.'),
  output: rate.describe('The price of a million output tokens.'),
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
  windows: list(priceWindow, 'a list of tables').describe(
    'Other prices for some hours of the day. The first window that matches wins.',
  ),
}).describe("Your own prices in US dollars. A model's prices override its gateway's. A price of 0 means free.");

const gateway = table({
  base_url: value
    .baseUrl(/\/(chat\/completions|completions|responses|messages|models\/[^/]+:\w*[gG]enerateContent)$/, {
      takesQuery: true,
    })
    .describe("The API's URL, without an endpoint such as `/chat/completions`. Required with an API key."),
  auth: value
    .oneOf(['api-key', 'codex-oauth', 'copilot-oauth', 'session'])
    .describe(
      'Use "api-key", or a login: "codex-oauth" for ChatGPT, "copilot-oauth" for Copilot, "session" for Claude.',
      { default: 'api-key' },
    ),
  provider: value
    .oneOf([...KNOWN_PROVIDERS.filter(({ dialect }) => dialect), ...LOCAL_SERVERS].map(({ name }) => name))
    .describe('Whose API the gateway speaks, if its URL does not show that.'),
  wire_format: value.oneOf(['openai', 'anthropic']).describe('An older key. Use `provider` instead.'),
  credential_source: value
    .oneOf(['sonata', 'codex', 'opencode'])
    .describe('The program whose stored login or key is used.'),
  api_key_env: value.variableName.describe('The environment variable that holds the key. Machine config only.'),
  api_key_command: command.describe('A command that prints the key, as a list of words. Machine config only.'),
  headers: headerTable.describe('Extra HTTP headers for each request.'),
  body: bodyTable.describe('Extra JSON fields for each request.'),
  billing: value.oneOf(['subscription', 'metered']).describe('Whether the API key is on a flat-rate plan.'),
  included_usd: dollars.describe("A plan's monthly allowance in US dollars, at list prices."),
  price,
  pricing_provider: oneOrMore(value.name, 'is empty. Name a models.dev provider, or remove this line.').describe(
    'The provider on models.dev whose prices apply, or a list of them.',
  ),
});

const nativeRoute = {
  gateway: value.name.describe('The name of the gateway that serves the model.'),
  id: value.modelId.describe("The model's id at its gateway, or at its harness if it has no gateway."),
  api: value.oneOf(['responses', 'google']).describe("The model's API, if it differs from the gateway's."),
  context_window: value.contextWindow.describe('How many tokens the model holds.', {
    default: defaults.DEFAULT_CONTEXT_WINDOW,
  }),
  max_output_tokens: value
    .integer('a whole number of tokens, 16 or more', { minimum: 16 })
    .describe('The most tokens in one reply. By default the catalog decides.'),
  images: value.flag.describe('Whether the model can see images. By default the catalog decides.'),
  body: bodyTable.describe("Extra JSON fields, which win over the gateway's."),
  price,
};

const model = table({
  ...nativeRoute,
  harness: value.name.describe(`The coding CLI that runs the model: ${BUILT_IN_HARNESSES.join(', ')} or your own.`),
  harness_id: value.modelId.describe("The model's id at its harness, if that differs."),
});

const A_RANKING = 'a list of model keys, such as ["flash"]';
const ranking = (fix: string): Field<(Candidate | null)[]> => list(value.candidate, A_RANKING, `is empty. ${fix}.`);

const roleTiers = table(
  {
    simple: ranking('List at least one model').describe('The models for mechanical tasks.'),
    normal: ranking('List at least one model, or remove this line').describe('The models for everyday tasks.'),
    complex: ranking('List at least one model').describe('The models for hard tasks.'),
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
  description: value.description.describe('What the role does. Claude reads this to choose an agent.'),
  prompt: value.filePath.describe("The file with the role's instructions, relative to the config's folder."),
  writes: value.flag.describe('Set to `true` to let a new role change files and run commands.'),
  skills: list(value.skillName, 'a list of skills, such as ["style-guide"]').describe(
    'The skills that its agents start with. Machine config only if the role is read-only.',
  ),
  mcp_tools: list(value.mcpTool, 'a list of MCP tools, such as ["mcp__tracker__get_issue"]').describe(
    'The only MCP tools that its agents get. Machine config only if the role is read-only.',
  ),
});

const harness = table(
  {
    protocol: value.oneOf(['acp', 'terminal']).describe('How sonata talks to the program, "acp" or "terminal".'),
    command: command.describe('The program and its arguments, as a list.'),
  },
  ['protocol', 'command'],
);

const native = table({
  gateways: named(value.name, gateway).describe('A gateway is an API that serves models.'),
  ports: table({
    router: port.describe("The router's port.", { default: defaults.DEFAULT_ROUTER_SETTINGS.port }),
    litellm: port.describe('Has no effect.', { deprecated: true }),
  }).describe('Machine config only.'),
  passthrough_url: value
    .baseUrl(/\/v1\/messages$/)
    .describe("Where requests for Claude's own models go. Machine config only.", {
      default: defaults.DEFAULT_ROUTER_SETTINGS.passthroughUrl,
    }),
  models: named(value.modelKey, table(nativeRoute, ['gateway'])).describe('An older form of `[models]`.', {
    deprecated: true,
  }),
});

const wait = (description: string, key: keyof RunSettings): Field<number> =>
  seconds.describe(description, { default: defaults.DEFAULT_RUN_SETTINGS[key] });

const run = table({
  tail_window_seconds: wait('How long `sonata tail` waits.', 'tailWindowSeconds'),
  stall_timeout_seconds: wait('How long a run may be silent before it is STALLED.', 'stallTimeoutSeconds'),
  run_timeout_seconds: wait('How long each model may work on a run.', 'runTimeoutSeconds'),
  dispatch_window_seconds: wait('How long `sonata dispatch` and `sonata wait` wait.', 'dispatchWindowSeconds'),
});

const autoRoute = table(
  {
    classifier: value.oneOf(['jev']).describe('The service that picks the tier. The only one is "jev".'),
    base_url: value
      .baseUrl(/\/v1(\/systemone)?$/)
      .describe("The classifier's URL.", { default: defaults.DEFAULT_CLASSIFIER_URL }),
    model: value.modelId.describe("The classifier's model. By default sonata takes the best one."),
    min_confidence: value
      .number('a number from 0 to 1', { minimum: 0, maximum: 1 })
      .describe('A pick with less confidence than this, from 0 to 1, is ignored.', {
        default: defaults.DEFAULT_MIN_CONFIDENCE,
      }),
  },
  ['classifier'],
);

const claude = table({
  judge: value.candidate.describe(
    "The model that decides, in Claude Code's auto mode, whether an agent's tool call is safe.",
  ),
  when_limited: value.agentName.describe("The agent whose models take over your conversation at Claude's usage limit."),
  explore: value.agentName.describe('The agent that replaces the built-in Explore agent.'),
  general_purpose: value.agentName.describe('The agent that replaces the built-in general-purpose agent.'),
});

/** The codec of a whole sonata.toml. Its `schema` is the file's JSON Schema. */
export const configFile = table({
  schema_version: value
    .integer(`a whole number from 0 to ${defaults.SCHEMA_VERSION}`, { minimum: 0, maximum: defaults.SCHEMA_VERSION })
    .describe(`The version of the file's format, at most ${defaults.SCHEMA_VERSION}.`),
  avoid_gateways: gatewayNames.describe('A list of gateways whose models rank last in every tier.'),
  gateway_order: gatewayNames.describe('Gateways in the order that you prefer, to break ties in a ranking.'),
  models: named(value.modelKey, model).describe('A model needs a `gateway`, a `harness` or both.'),
  native: native.describe("The router's settings."),
  roles: named(value.roleName, role).describe(
    'Adds a role, or changes a built-in one. A new role needs `description` and `prompt`.',
  ),
  tiers: named(value.name, roleTiers).describe(
    'One table for each role. Its lists hold models in the order that sonata tries them.',
    {
      properties: byRole(roleTiers).schema.properties,
    },
  ),
  budget: table({
    daily_usd: dollars.describe('The most to spend in a UTC day.'),
    task_usd: dollars.describe('The most to spend on one task, which includes the agents that an agent starts.'),
  }).describe('Caps on what is billed per token, in US dollars.'),
  run: run.describe('Time limits for `sonata dispatch`.'),
  auto_route: autoRoute.describe('Lets an outside service pick the tier for a task.'),
  claude: claude.describe("Gives some of Claude's own work to other models. Machine config only."),
  harnesses: named(value.customHarnessName, harness).describe('Declares another coding CLI. Machine config only.'),
  generate: table({
    roles: byRole(list(value.candidate, A_RANKING)).describe("Each role's models, from `[models]`."),
    native: byRole(list(value.candidate, A_RANKING)).describe("Each role's models, from `[native.models]`."),
  }).describe('An older form of `[tiers]`. `sonata init` converts it.', { deprecated: true }),
});

export type WrittenConfig = t.TypeOf<typeof configFile>;
export type WrittenGateway = t.TypeOf<typeof gateway>;
export type WrittenModel = t.TypeOf<typeof model>;
export type WrittenRole = t.TypeOf<typeof role>;
export type WrittenPrice = t.TypeOf<typeof price>;
