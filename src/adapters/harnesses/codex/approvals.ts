import * as t from 'io-ts';
import type { Approval, HarnessHost, HarnessTask } from '../../../ports/index.js';
import { marked } from '../approval.js';
import { Text, type AppServer } from './app-server.js';

const Kind = t.intersection([t.type({ type: t.string }), t.partial({ move_path: Text })]);
const Change = t.type({ path: t.string, kind: Kind, diff: t.string });
export const FileChange = t.type({ type: t.literal('fileChange'), id: t.string, changes: t.array(Change) });
export type Change = t.TypeOf<typeof Change>;

export const headingOf = ({ path, kind }: Change): string =>
  `${kind.type} ${path}${kind.move_path ? ` -> ${kind.move_path}` : ''}`;

const CommandRequest = t.partial({ command: Text, cwd: Text, reason: Text });
/** Leave to call an MCP tool is asked for in the same way as a server's question to the user. */
const McpToolRequest = t.type({ _meta: t.type({ codex_approval_kind: t.literal('mcp_tool_call') }) });

function commandApproval({ command, cwd, reason }: t.TypeOf<typeof CommandRequest>, directory: string): Approval {
  if (!command) return { kind: 'other', text: reason ?? 'codex asks to go beyond its sandbox' };
  return { kind: 'command', text: cwd && cwd !== directory ? `${command}\n(in ${cwd})` : command };
}

/** Answers all that codex may ask. A request to edit names only its item, whose changes are in `changesByItem`. */
export function answerRequests(
  server: AppServer,
  task: HarnessTask,
  host: HarnessHost,
  changesByItem: ReadonlyMap<string, readonly Change[]>,
): void {
  const { access, directory } = task;
  async function decide(approval: Approval | undefined): Promise<object> {
    const isFree = access === 'full' && !approval?.changesConfig;
    const isAllowed = isFree || (access !== 'read-only' && approval && (await host.approve(approval)));
    return { decision: isAllowed ? 'accept' : 'decline' };
  }
  server.on('item/commandExecution/requestApproval', CommandRequest, (request) =>
    decide(marked(commandApproval(request, directory), request, task)),
  );
  server.on('item/fileChange/requestApproval', t.type({ itemId: t.string }), ({ itemId }) => {
    const changes = changesByItem.get(itemId);
    const text = changes?.map((change) => `${headingOf(change)}\n${change.diff}`).join('\n');
    const paths = changes?.flatMap(({ path, kind }) => [path, kind.move_path]);
    return decide(text === undefined ? undefined : marked({ kind: 'edit', text }, { paths }, task));
  });
  server.on('item/permissions/requestApproval', t.unknown, () => ({ permissions: {}, scope: 'turn' }));
  server.on('item/tool/requestUserInput', t.unknown, () => ({ answers: {} }));
  server.on('mcpServer/elicitation/request', t.unknown, (request) => ({
    action: access === 'full' && McpToolRequest.is(request) ? 'accept' : 'decline',
    content: null,
    _meta: null,
  }));
}
