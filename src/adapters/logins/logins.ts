import type { Logins } from '../../ports/index.js';

export const createLogins = (..._dependencies: unknown[]): Logins => ({});
