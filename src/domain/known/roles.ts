import type { Role } from '../../ports/index.js';

export const ROLES: readonly Role[] = ['code', 'review', 'explore', 'plan'];

export const isRole = (text: string): text is Role => (ROLES as readonly string[]).includes(text);
export const isReadOnly = (role: Role): boolean => role !== 'code';
