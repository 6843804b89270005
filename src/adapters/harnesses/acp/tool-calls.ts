import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import type { Approval } from '../../../ports/index.js';
import { fieldsOf } from '../../system/outside-data.js';
import { replacementOf } from '../approval.js';

/** All that an agent has said of one call so far. */
export type ToolCall = ToolCallUpdate;

/** A later update leaves out, or nulls, what has not changed. */
export const merged = (known: ToolCall | undefined, update: ToolCall): ToolCall => ({
  ...known,
  ...Object.fromEntries(Object.entries(update).filter(([, value]) => value != null)),
  toolCallId: update.toolCallId,
});

export const isEdit = ({ kind }: ToolCall): boolean => kind === 'edit' || kind === 'delete' || kind === 'move';

export const inputOf = ({ rawInput }: ToolCall): Record<string, unknown> => fieldsOf(rawInput);

export const pathsOf = ({ locations }: ToolCall): string[] => (locations ?? []).map(({ path }) => path);

function inFull(call: ToolCall): string {
  const input = Object.keys(inputOf(call)).length > 0 ? JSON.stringify(call.rawInput) : pathsOf(call).join(' ');
  return `${call.title ?? call.kind ?? 'a tool'} ${input}`.trim();
}

/** The change as a diff shows it, for the inputs that hold nothing else. */
function changeOf(call: ToolCall): string | undefined {
  const { diff, content, old_string: before, new_string: after, replace_all: isEverywhere } = inputOf(call);
  if (typeof diff === 'string') return diff.replace(/^(Index: .*\n=+\n--- .*\n)/gm, '').trimEnd();
  if (typeof content === 'string') return content.replace(/\n$/, '').replace(/^/gm, '+');
  return typeof before === 'string' && typeof after === 'string' && !isEverywhere
    ? replacementOf(before, after)
    : undefined;
}

/** An input with anything but a command, such as a wish to leave the sandbox, has that shown too. */
function commandOf(call: ToolCall, directory: string): string | undefined {
  const { command, workdir = directory, description, timeout, timeout_ms, ...rest } = inputOf(call);
  if (typeof command !== 'string') return undefined;
  const terms = Object.entries(workdir === directory ? rest : { workdir, ...rest });
  return [command, ...terms.map(([name, value]) => `(${name}: ${JSON.stringify(value)})`)].join('\n');
}

export function approvalOf(call: ToolCall, directory: string): Approval {
  if (call.kind === 'execute') return { kind: 'command', text: commandOf(call, directory) ?? inFull(call) };
  if (!isEdit(call)) return { kind: 'other', text: inFull(call) };
  const change = changeOf(call);
  return { kind: 'edit', text: change === undefined ? inFull(call) : `${pathsOf(call).join(', ')}\n${change}` };
}

export function stepOf(call: ToolCall): string {
  const { command, pattern, url } = inputOf(call);
  const title = call.title ?? call.kind ?? 'tool';
  const subject = [command, pattern, url, pathsOf(call).join(' ')].find((value) => typeof value === 'string') ?? '';
  return (title.includes(subject) ? title : `${title} ${subject}`).replace(/\s+/g, ' ');
}
