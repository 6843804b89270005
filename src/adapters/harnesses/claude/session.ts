import * as t from 'io-ts';
import type { Approval, HarnessHost, HarnessOutcome, HarnessTask, Json } from '../../../ports/index.js';
import { marked, replacementOf } from '../approval.js';
import { deferred, failed, type Conversation } from '../conversation.js';
import type { Program } from '../program.js';

const Assistant = t.type({
  type: t.literal('assistant'),
  message: t.type({ model: t.unknown, content: t.UnknownArray }),
});
const Words = t.type({ type: t.literal('text'), text: t.string });
const ToolUse = t.type({ type: t.literal('tool_use'), name: t.string, input: t.UnknownRecord });
const User = t.type({ type: t.literal('user'), message: t.type({ content: t.UnknownArray }) });
const ToolResult = t.type({ type: t.literal('tool_result') });
const Retry = t.type({ subtype: t.literal('api_retry'), error: t.string });
const ControlRequest = t.type({ type: t.literal('control_request'), request_id: t.string, request: t.unknown });
const ToolRequest = t.type({ subtype: t.literal('can_use_tool'), tool_name: t.string, input: t.UnknownRecord });
const TurnEnd = t.intersection([
  t.type({ type: t.literal('result'), subtype: t.string, is_error: t.boolean }),
  t.partial({ result: t.string, errors: t.array(t.string) }),
]);

/** The model of a message that the client made up, such as the text of an error. */
const SYNTHETIC = '<synthetic>';

const Shell = t.type({ command: t.string });
const Written = t.type({ file_path: t.string, content: t.string });
const Edited = t.intersection([
  t.type({ file_path: t.string, old_string: t.string, new_string: t.string }),
  t.partial({ replace_all: t.unknown }),
]);

function approvalOf({ tool_name: tool, input }: t.TypeOf<typeof ToolRequest>): Approval {
  if (tool === 'Bash' && Shell.is(input)) return { kind: 'command', text: input.command };
  if (tool === 'Write' && Written.is(input))
    return { kind: 'edit', text: `write ${input.file_path}\n${input.content}` };
  if (tool === 'Edit' && Edited.is(input)) {
    const heading = `edit ${input.file_path}${input.replace_all ? ' (every match)' : ''}`;
    return { kind: 'edit', text: `${heading}\n${replacementOf(input.old_string, input.new_string)}` };
  }
  return { kind: tool === 'NotebookEdit' ? 'edit' : 'other', text: `${tool} ${JSON.stringify(input)}` };
}

/** An API failure comes with the subtype `success`. */
function outcomeOf({ is_error, subtype, result, errors }: t.TypeOf<typeof TurnEnd>): HarnessOutcome {
  if (!is_error && subtype === 'success') return { kind: 'finished', report: result ?? '' };
  return failed(`claude failed: ${result || errors?.join('; ') || subtype}`);
}

/** One turn of `claude -p`. */
export class ClaudeSession implements Conversation {
  readonly #ended = deferred<HarnessOutcome>();
  #toolsRunning = 0;

  constructor(
    private readonly program: Program,
    private readonly task: HarnessTask,
    private readonly host: HarnessHost,
  ) {
    program.onJson((message) => this.#handle(message));
  }

  finish(): Promise<HarnessOutcome> {
    const { modelId, level, prompt } = this.task;
    this.host.emit({ type: 'running', modelId, level });
    this.program.send({ type: 'user', message: { role: 'user', content: prompt } });
    return this.#ended.promise;
  }

  interrupt(): void {
    this.program.send({ type: 'control_request', request_id: 'cancel', request: { subtype: 'interrupt' } });
  }

  #handle(message: Json): void {
    if (TurnEnd.is(message)) this.#ended.resolve(outcomeOf(message));
    else if (ControlRequest.is(message)) void this.#answer(message);
    else if (Retry.is(message))
      this.host.emit({ type: 'step', text: `retrying after ${message.error}`, isRetry: true });
    else if (Assistant.is(message) && message.message.model !== SYNTHETIC) this.#noteBlocks(message.message.content);
    else if (User.is(message)) this.#noteResults(message.message.content.filter(ToolResult.is).length);
    else this.host.emit({ type: 'activity' });
  }

  /** The model is called again once the last tool has ended. */
  #noteResults(count: number): void {
    this.#toolsRunning = Math.max(0, this.#toolsRunning - count);
    this.host.emit(this.#toolsRunning === 0 ? { type: 'calling', calls: 1 } : { type: 'activity' });
  }

  #noteBlocks(blocks: readonly unknown[]): void {
    for (const block of blocks) {
      if (Words.is(block)) this.host.emit({ type: 'message', text: block.text });
      if (!ToolUse.is(block)) continue;
      this.#toolsRunning++;
      const { command, pattern, file_path } = block.input;
      const subjects = [command, pattern, file_path].filter(t.string.is);
      this.host.emit({ type: 'step', text: [block.name, ...subjects].join(' ') });
    }
  }

  async #answer({ request_id, request }: t.TypeOf<typeof ControlRequest>): Promise<void> {
    const answer = ToolRequest.is(request)
      ? { subtype: 'success', response: await this.#decide(request) }
      : { subtype: 'error', error: 'Nobody is there to answer.' };
    this.program.send({ type: 'control_response', response: { request_id, ...answer } });
  }

  async #decide(request: t.TypeOf<typeof ToolRequest>): Promise<object> {
    const { access } = this.task;
    const { command, file_path, notebook_path } = request.input;
    const paths = request.tool_name === 'Read' ? [] : [file_path, notebook_path];
    const approval = marked(approvalOf(request), { command, paths }, this.task);
    const isFree = access === 'full' && !approval.changesConfig;
    const isAllowed = isFree || (access !== 'read-only' && (await this.host.approve(approval)));
    return isAllowed
      ? { behavior: 'allow', updatedInput: request.input }
      : { behavior: 'deny', message: 'The user did not allow this call.' };
  }
}
