import type { Access } from '../../ports/index.js';
import { isReadOnly, type InRole } from '../known/roles.js';

const RISING: readonly Access[] = ['read-only', 'ask', 'edit', 'full'];

const ACCESS_BY_MODE = new Map<string, Access>([
  ['plan', 'read-only'],
  ['dontAsk', 'read-only'],
  ['default', 'ask'],
  ['acceptEdits', 'edit'],
  ['auto', 'edit'],
  ['bypassPermissions', 'full'],
]);

/** Claude Code's names for them. */
export const PERMISSION_MODES: readonly string[] = [...ACCESS_BY_MODE.keys()];

export const accessOfMode = (mode: string | undefined): Access => ACCESS_BY_MODE.get(mode ?? '') ?? 'ask';

const lower = (a: Access, b: Access): Access => (RISING.indexOf(a) < RISING.indexOf(b) ? a : b);

/** What a session or a run may do, and in which folder. */
export interface Grant {
  readonly access: Access;
  readonly directory?: string;
}

export const isWithin = (folder: string, path: string): boolean => `${path}/`.startsWith(folder.replace(/\/?$/, '/'));

export interface AccessRequest extends InRole {
  readonly directory: string;
  /** From `--permission-mode`. */
  readonly mode?: string;
  /** Those of the session and the run that it is started from. The user's own shell has none. */
  readonly grants: readonly Grant[];
}

export function accessFor(request: AccessRequest): { access: Access; isLowered: boolean } {
  const { directory, mode, grants } = request;
  if (isReadOnly(request)) return { access: 'read-only', isLowered: false };
  // Leave to edit one folder unasked is no leave to edit another.
  const limits = grants.map(({ access, directory: folder }) =>
    access === 'edit' && (folder === undefined || !isWithin(folder, directory)) ? 'ask' : access,
  );
  const wanted = mode === undefined && grants.length > 0 ? 'full' : accessOfMode(mode);
  const access = limits.reduce(lower, wanted);
  return { access, isLowered: mode !== undefined && access !== wanted };
}
