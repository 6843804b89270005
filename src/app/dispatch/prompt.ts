import { right } from 'fp-ts/lib/Either.js';
import type { Access, FailedAttempt, Result } from '../../ports/index.js';
import { fail } from '../../ports/problem.js';
import { listed } from './text.js';

export const LONGEST_TASK_BYTES = 2 ** 20;
export const TASK_TOO_LONG =
  'The task is longer than the limit of 1 MB. Put the bulk in a file, and name it in the task.';

export function checkedTask(text: string): Result<string> {
  if (new TextEncoder().encode(text).length > LONGEST_TASK_BYTES) return fail('bad-input', TASK_TOO_LONG);
  const task = text.replaceAll('\r\n', '\n').trim();
  if (task.includes('\0')) return fail('bad-input', 'The task is not text. Save it as UTF-8.');
  return task
    ? right(task)
    : fail('bad-input', 'The task is empty. Give it as words, by --task-file or by --task-stdin.');
}

export interface PromptParts {
  readonly role: string;
  readonly instructions?: string;
  /** What git shows, for a run that cannot ask it. */
  readonly changes?: string;
  readonly access: Access;
  readonly attempts: readonly FailedAttempt[];
  /** What the user has said no to. */
  readonly declined: readonly string[];
  readonly task: string;
  /** What the check said of this candidate's first go. */
  readonly feedback?: string;
}

function handover({ attempts, declined }: PromptParts): string {
  const changed = [...new Set(attempts.flatMap((attempt) => attempt.changed))];
  return [
    changed.length > 0 &&
      `Another model began this task and failed, so the tree is half changed. These changed while it ran: ${listed(changed)}. Look at them first, and finish or redo that work.`,
    declined.length > 0 && `The user declined the following, so do not try it again:\n\n${declined.join('\n\n')}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

const section = (title: string, text: string | undefined): string[] => (text ? [`## ${title}`, text] : []);

export const promptOf = (parts: PromptParts): string =>
  [
    parts.role,
    ...section("The project's instructions", parts.instructions?.trim()),
    ...section('The latest changes', parts.changes),
    ...section('Before you', handover(parts)),
    ...section(
      'This run',
      `${parts.access === 'read-only' ? 'It is read-only: change nothing. ' : ''}Your last message is your report, and all that the caller sees.`,
    ),
    ...section('Task', parts.task),
    ...section('The check failed', parts.feedback),
  ].join('\n\n');
