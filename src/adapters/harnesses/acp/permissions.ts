import { lstatSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import type { HarnessHost, HarnessTask } from '../../../ports/index.js';
import { approvalOf, isEdit, pathsOf, type ToolCall } from './tool-calls.js';

/** Where a write would land, through links, though the file may not exist yet. Throws for a dangling link. */
const landingOf = (path: string): string =>
  lstatSync(path, { throwIfNoEntry: false })
    ? realpathSync.native(path)
    : join(landingOf(dirname(path)), basename(path));

/** The steps from the directory to where a path really leads, or undefined when that is outside it. */
function stepsTo(directory: string, path: string): string[] | undefined {
  try {
    const landing = landingOf(isAbsolute(path) ? path : directory + sep + path);
    const steps = relative(realpathSync.native(directory), landing).split(sep);
    return steps[0] === '..' ? undefined : steps;
  } catch {
    return undefined;
  }
}

export const isInside = (directory: string, path: string): boolean => stepsTo(directory, path) !== undefined;

/** A hook or a setting in one of these is as good as a command. */
const GUARDED = /^\.(git|sonata|claude|codex|pi|opencode|reasonix)$/i;

const isWorkingFile = (directory: string, path: string): boolean =>
  stepsTo(directory, path)?.every((step) => !GUARDED.test(step)) ?? false;

function needsNoApproval(call: ToolCall, { access, directory }: HarnessTask): boolean {
  if (access === 'full') return true;
  const paths = pathsOf(call);
  return access === 'edit' && isEdit(call) && paths.length > 0 && paths.every((path) => isWorkingFile(directory, path));
}

/** Answers an agent's request for permission as the run's access says, or has the user answer it. */
export async function permit(call: ToolCall, task: HarnessTask, host: HarnessHost): Promise<boolean> {
  if (task.access === 'read-only') return false;
  return needsNoApproval(call, task) || host.approve(approvalOf(call, task.directory));
}
