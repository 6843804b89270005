import type { Pty } from '../../ports/index.js';

export const createPty = (): Pty => ({});
