import type { Command } from '../command.js';

export const dispatchCommands: readonly Command[] = [];
