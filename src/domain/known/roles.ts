import type { Role } from '../../ports/index.js';

/** A role's prompt is `roles/<name>.md`. */
export interface RoleRow {
  readonly does: string;
  readonly isReadOnly: boolean;
}

export const KNOWN_ROLES: ReadonlyMap<Role, RoleRow> = new Map([
  ['code', { does: 'changes files', isReadOnly: false }],
  ['review', { does: 'checks a change', isReadOnly: true }],
  ['explore', { does: 'answers questions about the code', isReadOnly: true }],
  ['plan', { does: 'plans work', isReadOnly: true }],
]);

export const ROLES: readonly Role[] = [...KNOWN_ROLES.keys()];

export const isRole = (text: string): boolean => KNOWN_ROLES.has(text);
/** Only a row gives leave to write. */
export const isReadOnly = (role: Role): boolean => KNOWN_ROLES.get(role)?.isReadOnly ?? true;
