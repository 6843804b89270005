import type { CommandTable } from '../parse.js';
import { authCommands } from './auth.js';
import { catalogCommands } from './catalog.js';
import { clientCommands } from './client.js';
import { reportCommands } from './reports.js';
import { routerCommands } from './router.js';

export const commandTable: CommandTable = {
  commands: [...clientCommands, ...routerCommands, ...reportCommands, ...authCommands, ...catalogCommands],
  groups: {
    route: "Point Claude Code's settings at the router",
    auth: 'Manage gateway keys, and what project configs may reach',
    catalog: 'Manage the cached prices and limits of models',
  },
};
