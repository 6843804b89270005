import type { CommandTable } from '../command.js';
import { agentCommands } from './agents.js';
import { authCommands } from './auth.js';
import { budgetCommands } from './budget.js';
import { catalogCommands } from './catalog.js';
import { dispatchCommands } from './dispatch.js';
import { doctorCommands } from './doctor.js';
import { reportCommands } from './reports.js';
import { routeCommands } from './route.js';
import { routerCommands } from './router.js';
import { sessionCommands } from './session.js';
import { setupCommands } from './setup.js';
import { statusLineCommands } from './status-line.js';
import { teamCommands } from './team.js';
import { trialCommands } from './trial.js';
import { uiCommands } from './ui.js';

export const commandTable: CommandTable = {
  commands: [
    ...setupCommands,
    ...doctorCommands,
    ...agentCommands,
    ...routeCommands,
    ...sessionCommands,
    ...routerCommands,
    ...dispatchCommands,
    ...trialCommands,
    ...reportCommands,
    ...budgetCommands,
    ...teamCommands,
    ...uiCommands,
    ...statusLineCommands,
    ...authCommands,
    ...catalogCommands,
  ],
  topics: [
    { title: 'Everyday', names: ['init', 'status', 'ui', 'usage', 'agents', 'doctor'] },
    { title: 'Keys, models and caps', names: ['auth', 'sync', 'catalog', 'trial', 'budget', 'team'] },
    {
      title: 'Tasks in other coding CLIs',
      names: ['dispatch', 'run', 'runs', 'gc'],
      brief: { label: "With a run's id", names: ['wait', 'tail', 'approve', 'cancel', 'log', 'verify'] },
    },
    {
      title: 'Claude Code and the router',
      names: ['route', 'code', 'env', 'statusline', 'serve', 'stop', 'restart', 'reset', 'uninstall'],
    },
  ],
  groups: {
    route: "Point Claude Code's settings at the router",
    budget: 'Decide on changes to the spend caps',
    team: 'Share one ledger and one cap with a team',
    statusline: "Show models and spend in Claude Code's status line",
    auth: 'Manage gateway keys, and what project configs may reach',
    catalog: 'Manage the cached prices and limits of models',
  },
};
