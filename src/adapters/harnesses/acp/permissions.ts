import type { HarnessHost, HarnessTask } from '../../../ports/index.js';
import { marked } from '../approval.js';
import { isWorkingFile } from '../tree-paths.js';
import { approvalOf, inputOf, isEdit, pathsOf, type ToolCall } from './tool-calls.js';

function needsNoApproval(call: ToolCall, { access, directory }: HarnessTask): boolean {
  if (access === 'full') return true;
  const paths = pathsOf(call);
  return access === 'edit' && isEdit(call) && paths.length > 0 && paths.every((path) => isWorkingFile(directory, path));
}

/** Answers an agent's request for permission as the run's access says, or has the user answer it. */
export async function permit(call: ToolCall, task: HarnessTask, host: HarnessHost): Promise<boolean> {
  if (task.access === 'read-only') return false;
  const { command, workdir: cwd } = inputOf(call);
  const reach = { command, cwd, paths: isEdit(call) ? pathsOf(call) : [] };
  const approval = marked(approvalOf(call, task.directory), reach, task);
  return (!approval.changesConfig && needsNoApproval(call, task)) || host.approve(approval);
}
