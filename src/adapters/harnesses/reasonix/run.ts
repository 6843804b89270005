import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { shellWord } from '../../../domain/config/shell-word.js';
import type { Access, HarnessHost, HarnessOutcome, HarnessTask } from '../../../ports/index.js';
import { permit } from '../acp/permissions.js';
import { runAcp } from '../acp/run.js';
import { startingFolder } from '../acp/stand-in.js';
import { inputOf, pathsOf, type ToolCall } from '../acp/tool-calls.js';
import { isInside } from '../tree-paths.js';
import { Observer } from './observer.js';
import { keyFilesIn, privateHome, readConfig, usersHome } from './private-home.js';
import { runConfig } from './run-config.js';

/**
 * Its `read-only` means that it asks before a write. Its `workspace-write` is never used, since that lets a command
 * put a hook in `.git` unasked, which then runs outside the sandbox.
 */
const presetFor = (access: Access): string => (access === 'full' ? 'danger-full-access' : 'read-only');

const whereToWork = (directory: string): string =>
  `The project is in ${directory}, and your shell starts there. Give every other tool an absolute path under it, ` +
  'searches and listings too: without one they see an empty folder that cannot be written.\n\n';

const LEAVING_THE_SANDBOX =
  'Your shell is in a sandbox, and what it writes outside the project is refused or lost. When a command is refused, ' +
  'retry it with sandbox_permissions "danger-full-access" and the denial_id, and the user is asked. ' +
  'additional_write_dirs has no effect.\n\n';

/** reasonix lifts its sandbox only for the model's retry of a command that the sandbox has refused. */
function sayingWhereItRuns(call: ToolCall, host: HarnessHost): HarnessHost {
  const where =
    inputOf(call).sandbox_permissions === 'danger-full-access'
      ? "(it runs outside reasonix's sandbox)"
      : "(it stays in reasonix's sandbox, so it cannot write outside the run's folder, or commit in a worktree)";
  const approve: HarnessHost['approve'] = (approval) =>
    host.approve(approval.kind === 'command' ? { ...approval, text: `${approval.text}\n${where}` } : approval);
  return { ...host, approve };
}

/** reasonix ends such a turn as usual, with a warning after the model's words. */
function cutShort(report: string): string | undefined {
  const warning = /(?:^|\n)\[warning\] (response (?:truncated|blocked).*)$/.exec(report)?.[1];
  return warning?.includes('max output tokens') ? 'the model reached its output limit' : warning;
}

/** A bash that starts in the tree, with the user's own cache folder. */
function writeShell({ directory, scratch, env }: HarnessTask): string {
  const path = join(scratch, 'bash');
  const lines = [
    '#!/bin/sh',
    `cd ${shellWord(directory)}`,
    env.XDG_CACHE_HOME ? `export XDG_CACHE_HOME=${shellWord(env.XDG_CACHE_HOME)}` : 'unset XDG_CACHE_HOME',
    'exec bash "$@"',
  ];
  writeFileSync(path, `${lines.join('\n')}\n`, { mode: 0o700 });
  return path;
}

export async function runReasonix(home: string, task: HarnessTask, host: HarnessHost): Promise<HarnessOutcome> {
  const users = usersHome(home, task.env);
  const cwd = startingFolder(task);
  const isOutside = cwd !== task.directory;
  const asks = task.access === 'ask' || task.access === 'edit';
  const config = runConfig(readConfig(users), task, { keyFiles: keyFilesIn(users), shell: writeShell(task) });
  const env = { ...task.env, ...privateHome(task.scratch, users, config) };
  // Its questions to the user come as requests for permission too, and nobody is there to choose an answer.
  const isQuestion = (call: ToolCall): boolean => call.toolCallId.startsWith('ask-');
  const wouldBeLost = (call: ToolCall): boolean => isOutside && pathsOf(call).some((path) => isInside(cwd, path));

  const observer = new Observer(host);
  const outcome = await runAcp(
    {
      name: 'reasonix',
      launch: { command: 'reasonix', args: ['acp', '--planner', 'off'], cwd, env },
      prompt: (isOutside ? whereToWork(task.directory) : '') + (asks ? LEAVING_THE_SANDBOX : '') + task.prompt,
      required: { tool_approval: presetFor(task.access) },
      assumed: { modelId: task.modelId },
      failure: new AbortController().signal,
      permit: async (call) =>
        !isQuestion(call) && !wouldBeLost(call) && permit(call, task, sayingWhereItRuns(call, host)),
      onModelsTurn: () => host.emit({ type: 'calling', calls: 1 }),
      onNotification: (method, params) => observer.add(method, params),
    },
    task,
    host,
  );
  if (outcome.kind === 'cancelled') return outcome;
  const cause = observer.causeOfFailure() ?? (outcome.kind === 'finished' ? cutShort(outcome.report) : undefined);
  return cause ? { kind: 'failed', message: `reasonix: ${cause}` } : outcome;
}
