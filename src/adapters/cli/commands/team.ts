import { command, type Command } from '../command.js';

const useCases = () => import('../../../app/team/membership.js');
const views = () => import('../views/team.js');

const join = command({
  name: 'team join',
  summary: "Share this machine's spend with a team, and come under its caps",
  details:
    'It asks for the PostgreSQL URL without showing it, or reads it from standard input when that is not a terminal. ' +
    'Only figures are shared: no prompt, key, gateway message or local path.',
  options: { as: { type: 'string', describe: 'Your name in the team. Use the same one on all your machines' } },
  examples: [
    ['sonata team join --as member1', 'Paste the URL at a masked prompt'],
    ['sonata team join --as member1 < url.txt', 'From a script'],
  ],
  run: async ({ as = '' }, { ports }) =>
    (await useCases()).joinTeam(await ports('team'), {
      name: as,
      env: process.env,
      askUrl: async () => (await import('../read-secret.js')).readSecret("The team's PostgreSQL URL"),
    }),
  view: async (today, terminal) => (await views()).joinedView(today, terminal),
});

const status = command({
  name: 'team status',
  summary: "Show the members, today's spend and the caps",
  details: 'It exits with 1 if the database cannot be used, and shows the last figures that this machine saw.',
  isGroupDefault: true,
  examples: [['sonata team status', 'See who has spent what today']],
  run: async (_, { ports }) => (await useCases()).teamStatus(await ports('team')),
  view: async (today, terminal) => (await views()).teamView(today, terminal),
  exitCode: ({ problem }) => (problem === undefined ? 0 : 1),
});

const cap = command({
  name: 'team cap',
  summary: "Cap the team's priced spend in a UTC day, or one member's",
  details: "Each machine's and project's own caps still apply. A change reaches running routers within a second.",
  options: {
    'daily-usd': { type: 'string', describe: 'The cap in US dollars, above 0' },
    member: { type: 'string', describe: "This member's cap, not the team's" },
    remove: { type: 'boolean', describe: 'Remove the cap', conflicts: ['daily-usd'] },
  },
  examples: [
    ['sonata team cap --daily-usd 50', 'For the whole team'],
    ['sonata team cap --daily-usd 10 --member member1', 'For one member'],
    ['sonata team cap --remove --member member1', "Leave that member under the team's cap alone"],
  ],
  run: async ({ 'daily-usd': dailyUsd, member, remove }, { ports }) =>
    (await useCases()).capTeam(await ports('team'), { dailyUsd, member, remove, env: process.env }),
  view: async (change, terminal) => (await views()).capView(change, terminal),
});

const leave = command({
  name: 'team leave',
  summary: "Stop sharing, and forget the database's URL",
  details: "What the team already has stays there, and this machine's own ledger stays whole.",
  examples: [['sonata team leave', "Work under this machine's own caps alone"]],
  run: async (_, { ports }) => (await useCases()).leaveTeam(await ports('team'), process.env),
  view: async ({ unsent }) => (await views()).leftView(unsent),
});

export const teamCommands: readonly Command[] = [join, status, cap, leave];
