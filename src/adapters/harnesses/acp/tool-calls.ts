import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import * as t from 'io-ts';
import type { Approval } from '../../../ports/index.js';

/** All that an agent has said of one call so far. */
export type ToolCall = ToolCallUpdate;

/** A later update leaves out, or nulls, what has not changed. */
export const merged = (known: ToolCall | undefined, update: ToolCall): ToolCall => ({
  ...known,
  ...Object.fromEntries(Object.entries(update).filter(([, value]) => value != null)),
  toolCallId: update.toolCallId,
});

export const isEdit = ({ kind }: ToolCall): boolean => kind === 'edit' || kind === 'delete' || kind === 'move';

export const inputOf = ({ rawInput }: ToolCall): Record<string, unknown> =>
  t.UnknownRecord.is(rawInput) ? rawInput : {};

const diffsOf = ({ content }: ToolCall) => (content ?? []).filter((part) => part.type === 'diff');

export const pathsOf = (call: ToolCall): string[] => [
  ...new Set([...(call.locations ?? []), ...diffsOf(call)].map(({ path }) => path)),
];

const marked = (mark: string, text: string | null | undefined): string[] =>
  text
    ? text
        .replace(/\n$/, '')
        .split('\n')
        .map((line) => mark + line)
    : [];

function inFull(call: ToolCall): string {
  const input = Object.keys(inputOf(call)).length > 0 ? JSON.stringify(call.rawInput) : pathsOf(call).join(' ');
  return `${call.title ?? call.kind ?? 'a tool'} ${input}`.trim();
}

export function approvalOf(call: ToolCall): Approval {
  const { command, cwd, workdir = cwd } = inputOf(call);
  if (call.kind === 'execute') {
    const place = typeof workdir === 'string' ? `\n(in ${workdir})` : '';
    return { kind: 'command', text: typeof command === 'string' ? command + place : inFull(call) };
  }
  if (!isEdit(call)) return { kind: 'other', text: inFull(call) };
  const lines = diffsOf(call).flatMap((diff) => [
    diff.path,
    ...marked('-', diff.oldText),
    ...marked('+', diff.newText),
  ]);
  return { kind: 'edit', text: lines.join('\n') || inFull(call) };
}

export function stepOf(call: ToolCall): string {
  const { command, pattern, url } = inputOf(call);
  const title = call.title ?? call.kind ?? 'tool';
  const subject = [command, pattern, url, pathsOf(call).join(' ')].find((value) => typeof value === 'string') ?? '';
  return (title.includes(subject) ? title : `${title} ${subject}`).replace(/\s+/g, ' ');
}
