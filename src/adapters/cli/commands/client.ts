import type { Command } from '../command.js';

export const clientCommands: readonly Command[] = [];
