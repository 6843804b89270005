import type { Command } from '../command.js';
import { agentCommands } from './agents.js';
import { routeCommands } from './route.js';
import { sessionCommands } from './session.js';

export const clientCommands: readonly Command[] = [...agentCommands, ...routeCommands, ...sessionCommands];
