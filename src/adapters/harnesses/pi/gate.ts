// pi has no approvals, so an extension puts each tool call to sonata first.
import { resolve } from 'node:path';
import * as t from 'io-ts';
import type { Approval, HarnessHost, HarnessTask } from '../../../ports/index.js';
import { marked, replacementOf } from '../approval.js';
import { isWorkingFile } from '../tree-paths.js';

export const GATE = 'sonata-gate';

export const GATE_SOURCE = `export default function (pi) {
  pi.registerCommand('${GATE}', { handler: async () => {} });
  // A refresh is a paid call that no event reports.
  pi.on('cache_warming_decision', () => ({ action: 'stop' }));
  pi.on('tool_call', async ({ toolName, input }, { ui }) => {
    if (await ui.confirm('${GATE}', JSON.stringify({ toolName, input }))) return undefined;
    return { block: true, reason: 'The user did not allow this call.' };
  });
}
`;

export const READ_TOOLS = ['read', 'grep', 'find', 'ls'];
export const WRITE_TOOLS = ['bash', 'edit', 'write'];

const Call = t.type({ toolName: t.string, input: t.UnknownRecord });
const Shell = t.type({ toolName: t.literal('bash'), input: t.type({ command: t.string }) });
const Change = t.type({ toolName: t.keyof({ edit: null, write: null }), input: t.type({ path: t.string }) });
const Written = t.type({ content: t.string });
const Edited = t.type({ edits: t.array(t.type({ oldText: t.string, newText: t.string })) });

function changeOf({ toolName, input }: t.TypeOf<typeof Change>): string {
  if (toolName === 'write' && Written.is(input)) return input.content;
  if (toolName === 'write' || !Edited.is(input)) return JSON.stringify(input);
  return input.edits.map(({ oldText, newText }) => replacementOf(oldText, newText)).join('\n\n');
}

function approvalOf(call: t.TypeOf<typeof Call>): Approval {
  if (Shell.is(call)) return { kind: 'command', text: call.input.command };
  if (Change.is(call)) return { kind: 'edit', text: `${call.toolName} ${call.input.path}\n${changeOf(call)}` };
  return { kind: 'other', text: `${call.toolName} ${JSON.stringify(call.input)}` };
}

/** pi gives these prefixes a meaning of their own, and resolves `..` before it follows a link. */
const isPlainlyInside = (directory: string, path: string): boolean =>
  !/^(~|@|file:)/.test(path) && isWorkingFile(directory, resolve(directory, path));

export async function allows(call: unknown, task: HarnessTask, host: HarnessHost): Promise<boolean> {
  const { access, directory } = task;
  if (!Call.is(call) || host.signal.aborted) return false;
  if (READ_TOOLS.includes(call.toolName)) return true;
  if (access === 'read-only') return false;
  const path = Change.is(call) ? call.input.path : undefined;
  const approval = marked(approvalOf(call), { command: call.input.command, paths: [path?.replace(/^@/, '')] }, task);
  const isFree = access === 'full' || (access === 'edit' && path !== undefined && isPlainlyInside(directory, path));
  return (isFree && !approval.changesConfig) || host.approve(approval);
}
