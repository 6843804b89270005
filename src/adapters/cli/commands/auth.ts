import { count } from '../../../app/wording/words.js';
import { command, type Command } from '../command.js';

const gateway = { describe: "The gateway's name in sonata.toml" } as const;

const add = command({
  name: 'auth add',
  summary: "Store a gateway's key",
  details: 'It asks for the key without showing it, or reads it from standard input when that is not a terminal.',
  positionals: { gateway },
  options: {
    append: { type: 'boolean', default: false, describe: "Keep the gateway's other keys, and use them all" },
  },
  examples: [
    ['sonata auth add openrouter', 'Type the key at a masked prompt'],
    ['sonata auth add acme --append < second-key.txt', 'Add a second key'],
  ],
  async run({ gateway, append }, { ports, cwd }) {
    const typed = await (await import('../read-secret.js')).readSecret(`Key for ${gateway}`);
    if (typed._tag === 'Left') return typed;
    const { addKey } = await import('../../../app/auth/manage-keys.js');
    return addKey(await ports('catalog', 'configFiles', 'credentials', 'logins'), {
      gateway,
      typed: typed.right,
      append,
      directory: cwd,
    });
  },
  view({ gateway, keys, replaced, note }) {
    const others = keys > 1 ? ` It now has ${keys} keys.` : '';
    const replacing = replaced > 0 ? `, in place of ${count(replaced, 'older key')}` : '';
    return [`Stored the key for ${gateway}${replacing}.${others}`, note].filter(Boolean).join('\n');
  },
});

const login = command({
  name: 'auth login',
  summary: 'Log in to a ChatGPT or GitHub Copilot subscription',
  details: "It shows a code to enter in a browser. The login is sonata's own, and leaves codex's and opencode's alone.",
  positionals: { gateway: { describe: "The gateway's name in sonata.toml, or codex or copilot" } },
  examples: [['sonata auth login codex', 'Use a ChatGPT subscription']],
  run: async ({ gateway }, { ports, cwd, terminal }) =>
    (await import('../../../app/auth/log-in.js')).logIn(
      await ports('configFiles', 'logins'),
      { gateway, directory: cwd },
      terminal.warn,
    ),
  view: ({ gateway, plan, email, isDeclared }) =>
    `${gateway} is logged in to ${plan}${email ? ` as ${email}` : ''}.` +
    (isDeclared ? '' : `\nTo add its models, run: sonata init --providers ${gateway}`),
});

const list = command({
  name: 'auth list',
  summary: 'List your masked keys, your logins and what you have trusted',
  isGroupDefault: true,
  examples: [['sonata auth list', 'See which gateways have a key']],
  run: async (_, { ports, cwd }) =>
    (await import('../../../app/auth/manage-keys.js')).listAccess(
      await ports('credentials', 'configFiles', 'logins'),
      cwd,
    ),
  view: async (access) => (await import('../views/access.js')).accessView(access),
});

const remove = command({
  name: 'auth remove',
  summary: "Delete a gateway's keys, and sonata's own login for it",
  positionals: { gateway },
  options: { key: { type: 'number', describe: 'Delete only this one, by its number in `auth list`' } },
  examples: [['sonata auth remove acme --key 2', 'Delete the second of its keys']],
  run: async ({ gateway, key }, { ports }) =>
    (await import('../../../app/auth/manage-keys.js')).removeKeys(await ports('credentials', 'logins'), gateway, key),
  view: ({ gateway, removed, removedLogin }) =>
    `Removed ${[removedLogin && 'the login', removed > 0 && count(removed, 'key')].filter(Boolean).join(' and ')} of ${gateway}.`,
});

const trustCommand = (verb: 'trust' | 'untrust', summary: string): Command =>
  command({
    name: `auth ${verb}`,
    summary,
    positionals: {
      gateway: { ...gateway, count: 'optional' },
      host: { describe: 'A host, host:port or URL. A bare host means https, and on loopback http', count: 'optional' },
    },
    options: {
      project: {
        type: 'boolean',
        describe: "Act on this project's prices and billing, not a host. The machine's caps accept them once trusted",
      },
    },
    examples: [
      [`sonata auth ${verb} acme gateway.acme.example`, 'One gateway at one host'],
      [`sonata auth ${verb} --project`, "The prices in this project's sonata.toml"],
    ],
    run: async ({ gateway, host, project }, { ports, cwd }) =>
      (await import('../../../app/auth/manage-trust.js')).changeTrust(
        await ports('catalog', 'credentials', 'configFiles'),
        {
          isTrusted: verb === 'trust',
          gateway,
          host,
          projectDirectory: project ? cwd : undefined,
        },
      ),
    view(change) {
      const now = verb === 'trust' ? 'now' : 'no longer';
      return 'config' in change
        ? `The prices and billing in ${change.config} ${now} count against the machine's cap.`
        : `${change.origin} is ${now} trusted with your code and the key of ${change.gateway}.`;
    },
  });

export const authCommands: readonly Command[] = [
  add,
  login,
  list,
  remove,
  trustCommand('trust', 'Let project configs reach a host'),
  trustCommand('untrust', 'Withdraw what `auth trust` allowed'),
];
