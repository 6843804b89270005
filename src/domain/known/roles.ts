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

export interface InRole {
  readonly role: Role;
  /** What its config says of a role that is not built in. Absent when that is not known. */
  readonly writes?: boolean;
}

/** Nothing overrules a row, and a role of which nothing is known has no leave to write. */
export const isReadOnly = ({ role, writes }: InRole): boolean => KNOWN_ROLES.get(role)?.isReadOnly ?? !writes;
