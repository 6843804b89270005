// Apart from `reset`, since the standalone uninstaller is built with this command alone.
import { command } from '../command.js';

const views = () => import('../views/setup.js');

export const uninstallCommand = command({
  name: 'uninstall',
  summary: 'Take sonata out of every project, and stop the router',
  details:
    "Run it before `npm uninstall`. It shows every path first. Configs, keys, a team's URL, spend history and what you wrote " +
    'yourself stay. It exits with 1 if something could not be removed.',
  options: { yes: { type: 'boolean', describe: 'Do not ask before removing' } },
  examples: [
    ['sonata uninstall', 'See the plan, and agree to it'],
    ['sonata uninstall --yes', 'From a script'],
  ],
  run: async ({ yes = false }, context) =>
    (await import('../../../app/reset/uninstall.js')).uninstall(
      await context.ports('agentFiles', 'clientSettings', 'prompts', 'routerProcess', 'setupFiles'),
      { directory: context.cwd, yes },
      (await import('../plan-host.js')).planHost(context, (await views()).uninstallPlanView),
    ),
  view: async (summary) => (await views()).uninstallView(summary),
  exitCode: ({ failures }) => (failures.length > 0 ? 1 : 0),
});
