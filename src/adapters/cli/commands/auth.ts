import type { Command } from '../command.js';

export const authCommands: readonly Command[] = [];
