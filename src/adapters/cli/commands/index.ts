import type { CommandTable } from '../parse.js';
import { authCommands } from './auth.js';
import { clientCommands } from './client.js';
import { routerCommands } from './router.js';

export const commandTable: CommandTable = {
  commands: [...clientCommands, ...routerCommands, ...authCommands],
  groups: {
    route: "Point Claude Code's settings at the router",
    auth: 'Manage gateway keys, and what project configs may reach',
  },
};
