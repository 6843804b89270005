import type { Command } from '../command.js';

export const routerCommands: readonly Command[] = [];
