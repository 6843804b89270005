import { lstatSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import type { HarnessHost, HarnessTask } from '../../../ports/index.js';
import { approvalOf, isEdit, pathsOf, type ToolCall } from './tool-calls.js';

/** Where a write would land, through links, though the file may not exist yet. Throws for a dangling link. */
const landingOf = (path: string): string =>
  lstatSync(path, { throwIfNoEntry: false })
    ? realpathSync.native(path)
    : join(landingOf(dirname(path)), basename(path));

/** A file in `.git`, such as a hook, is as good as a command. */
export function isWorkingFile(directory: string, path: string): boolean {
  try {
    const landing = landingOf(isAbsolute(path) ? path : directory + sep + path);
    const parts = relative(realpathSync.native(directory), landing).toLowerCase().split(sep);
    return parts[0] !== '..' && !parts.includes('.git');
  } catch {
    return false;
  }
}

export function needsNoApproval(call: ToolCall, { access, directory }: HarnessTask): boolean {
  if (access === 'full') return true;
  const paths = pathsOf(call);
  return access === 'edit' && isEdit(call) && paths.length > 0 && paths.every((path) => isWorkingFile(directory, path));
}

/** Answers an agent's request for permission as the run's access says, or has the user answer it. */
export async function permit(call: ToolCall, task: HarnessTask, host: HarnessHost): Promise<boolean> {
  if (task.access === 'read-only') return false;
  return needsNoApproval(call, task) || host.approve(approvalOf(call));
}
