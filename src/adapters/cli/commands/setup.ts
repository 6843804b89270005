import { map, right } from 'fp-ts/lib/Either.js';
import type { DropSummary } from '../../../app/init/drop-only.js';
import type { InitSummary } from '../../../app/init/init.js';
import type { InitRequest, Placement } from '../../../app/init/plan.js';
import { ROLES } from '../../../domain/known/roles.js';
import type { Result } from '../../../ports/index.js';
import { fail } from '../../../ports/problem.js';
import { INTERRUPTED } from '../../terminal/terminal.js';
import { command, type Command } from '../command.js';
import { uninstallCommand } from './uninstall.js';

const views = () => import('../views/setup.js');
const hosts = () => import('../plan-host.js');

const PLACEMENTS = ['project', 'global', 'skip'] as const;
const placement = (describe: string) => ({ type: 'string', choices: PLACEMENTS, describe }) as const;
const placed = (word: (typeof PLACEMENTS)[number] | undefined): Placement | undefined =>
  word === 'global' ? 'machine' : word;
const ranking = (tier: string) =>
  ({ type: 'list', describe: `The ${tier} tier's order, as key or key@effort` }) as const;

async function readPipedKey(gateway: string | undefined): Promise<Result<InitRequest['pipedKey']>> {
  if (gateway === undefined) return right(undefined);
  if (process.stdin.isTTY)
    return fail('bad-input', '--key-stdin needs a key piped in. Leave it out to be asked for one.');
  return map((text: string) => ({ gateway, text }))(await (await import('../read-secret.js')).readSecret(''));
}

const init = command({
  name: 'init',
  summary: 'Set up providers, models, ranked agents and routing',
  details:
    'It shows what it proposes on one screen: enter accepts it, and any part can be opened and changed. ' +
    'Run again, it adds to the config, and keeps your comments, keys and rankings.',
  options: {
    yes: { type: 'boolean', describe: 'Ask nothing: take the defaults, and write' },
    'config-scope': { type: 'string', choices: ['project', 'global'], describe: 'Where the config and agents go' },
    providers: {
      type: 'list',
      describe: 'Gateways to add: a preset such as openrouter or codex, an id at models.dev, or name=url',
    },
    'key-env': { type: 'list', describe: 'Store the key that a variable holds: gateway=VARIABLE' },
    'key-stdin': { type: 'string', describe: 'Store the key on standard input for this gateway' },
    'credential-source': { type: 'list', describe: 'Whose login or key to use: gateway=sonata, codex or opencode' },
    models: { type: 'list', describe: 'Models to add: id, or gateway/id' },
    'unlisted-models': { type: 'list', describe: 'Models to add that their gateway does not list: id, or gateway/id' },
    'harness-models': {
      type: 'list',
      describe: 'Models to add from another CLI: harness, harness/provider or harness/id',
    },
    drop: { type: 'list', describe: 'Models to remove from the config and its tiers, by key' },
    roles: { type: 'list', describe: `The roles to set up: ${ROLES.join(', ')}, or one under [roles]` },
    simple: ranking('simple'),
    normal: ranking('normal'),
    complex: ranking('complex'),
    'repropose-tiers': { type: 'boolean', describe: 'Replace saved rankings with what the scores suggest' },
    'auto-route': {
      type: 'string',
      describe: 'The host of the classifier that picks tiers: typesafe, openrouter, a URL, or off',
    },
    judge: {
      type: 'string',
      describe: "The model that takes over auto mode's safety decision on agents' calls: key, key@effort or off",
    },
    explore: { type: 'string', describe: "The agent that takes the place of Claude's Explore agent, or off" },
    'general-purpose': {
      type: 'string',
      describe: "The agent that takes the place of Claude's general-purpose agent, or off",
    },
    'when-limited': {
      type: 'string',
      describe: "The agent whose tier carries the conversation at Claude's usage limit, or off",
    },
    'daily-usd': { type: 'string', describe: 'The cap on spend in a day, or none. A new config gets 25' },
    'task-usd': {
      type: 'string',
      describe: 'The cap on spend for one task, or none. A new config with a daily cap gets 10',
    },
    routing: placement('Where routing and its hooks go'),
    scope: placement('Which settings list the commands that Claude may run unasked'),
    guidance: placement('Which CLAUDE.md gets the block on delegating'),
    'status-line': { type: 'boolean', describe: "Install sonata's status line, unless you have one" },
    port: { type: 'number', describe: "The router's port. By default the saved one, or a free one" },
    'passthrough-url': { type: 'string', describe: "Where Claude's own traffic goes" },
    prune: { type: 'boolean', describe: 'Delete generated agents that no tier calls for' },
  },
  examples: [
    ['sonata init', 'See what it proposes, and accept or change it'],
    ['sonata init --yes --providers openrouter', 'With the key in OPENROUTER_API_KEY'],
    ['sonata init --drop flash', 'Remove a model, and change nothing else'],
    ['sonata init --repropose-tiers', 'Rank again after `sonata catalog update`'],
  ],
  async run(args, context): Promise<Result<InitSummary | DropSummary>> {
    const pipedKey = await readPipedKey(args['key-stdin']);
    if (pipedKey._tag === 'Left') return pipedKey;
    const { yes, providers, models, roles, simple, normal, complex, port, prune } = args;
    const request: InitRequest = {
      directory: context.cwd,
      yes,
      providers,
      models,
      drop: args.drop,
      roles,
      port,
      prune,
      scope: args['config-scope'] === 'global' ? 'machine' : args['config-scope'],
      keyVariables: args['key-env'],
      credentialSources: args['credential-source'],
      pipedKey: pipedKey.right,
      rankings: { simple, normal, complex },
      reproposeTiers: args['repropose-tiers'],
      autoRoute: args['auto-route'],
      judge: args.judge,
      explore: args.explore,
      generalPurpose: args['general-purpose'],
      whenLimited: args['when-limited'],
      unlistedModels: args['unlisted-models'],
      harnessModels: args['harness-models'],
      dailyUsd: args['daily-usd'],
      taskUsd: args['task-usd'],
      passthroughUrl: args['passthrough-url'],
      routing: placed(args.routing),
      allowList: placed(args.scope),
      guidance: placed(args.guidance),
      statusLine: args['status-line'],
    };
    const ports = await context.ports(
      'agentFiles',
      'catalog',
      'classifier',
      'clientSettings',
      'clock',
      'configEditor',
      'configFiles',
      'credentials',
      'logins',
      'harnesses',
      'modelLists',
      'prompts',
      'routerProcess',
      'setupFiles',
      'store',
    );
    const [{ planHost }, { dropPlanView, initPlanView, shortPath }] = [await hosts(), await views()];
    const { dropOnly, isDropOnly } = await import('../../../app/init/drop-only.js');
    if (isDropOnly(request)) return dropOnly(ports, request, planHost(context, dropPlanView));
    const host = { ...planHost(context, initPlanView), shortPath };
    const done = await (await import('../../../app/init/init.js')).init(ports, request, host);
    if (done._tag === 'Left' || yes || !ports.prompts.isInteractive || done.right.changes.length === 0) return done;
    // The files are written, so Ctrl-C may end the process again.
    process.on('SIGINT', () => process.exit(INTERRUPTED));
    const { FIRST_CALL_PORTS, offerFirstCall } = await import('../../../app/doctor/first-call.js');
    const firstCall = await offerFirstCall(await context.ports(...FIRST_CALL_PORTS), context.cwd, done.right.config);
    return right({ ...done.right, ...(firstCall && { firstCall }) });
  },
  async view(summary, terminal) {
    const { dropView, initView } = await views();
    return 'dropped' in summary ? dropView(summary) : initView(summary, terminal);
  },
});

const reset = command({
  name: 'reset',
  summary: 'Remove what `sonata init` wrote, and keep keys and spend history',
  details: 'It shows every path first. What you wrote yourself stays, and it works under a broken config.',
  options: {
    global: { type: 'boolean', describe: "Remove the machine's files, not this project's" },
    yes: { type: 'boolean', describe: 'Do not ask before removing' },
  },
  examples: [
    ['sonata reset', 'Start over in this project'],
    ['sonata reset --global --yes', 'Start over on this machine, from a script'],
  ],
  run: async ({ global, yes = false }, context) =>
    (await import('../../../app/reset/reset.js')).reset(
      await context.ports('agentFiles', 'clientSettings', 'prompts', 'setupFiles'),
      { directory: context.cwd, scope: global ? 'machine' : 'project', yes },
      (await hosts()).planHost(context, (await views()).resetPlanView),
    ),
  view: async (summary) => (await views()).resetView(summary),
});

export const setupCommands: readonly Command[] = [init, reset, uninstallCommand];
