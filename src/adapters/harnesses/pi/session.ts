import * as t from 'io-ts';
import type { HarnessHost, HarnessOutcome, HarnessTask, Json } from '../../../ports/index.js';
import { parseJson } from '../../system/outside-data.js';
import { deferred, failed, type Conversation } from '../conversation.js';
import type { Program } from '../program.js';
import { allows, GATE } from './gate.js';
import { connectPi, Model, type Ask } from './rpc.js';

const event = <N extends string, P extends t.Props>(type: N, fields: P): t.TypeC<P & { type: t.LiteralC<N> }> =>
  t.type({ ...fields, type: t.literal(type) });

const Tokens = t.intersection([
  t.type({ input: t.number, output: t.number, cacheRead: t.number, cacheWrite: t.number }),
  t.partial({ reasoning: t.number, cost: t.type({ total: t.number }) }),
]);
const Reply = t.intersection([
  t.type({ role: t.literal('assistant'), content: t.UnknownArray, stopReason: t.string }),
  t.type({ provider: t.string, model: t.string }),
  t.partial({ thinkingLevel: t.string, errorMessage: t.string }),
]);
type Reply = t.TypeOf<typeof Reply>;

const Words = event('text', { text: t.string });
const MessageEnd = event('message_end', { message: t.UnknownRecord });
const Compacted = event('compaction_end', { result: t.UnknownRecord });
const ToolStart = event('tool_execution_start', { toolName: t.string, args: t.UnknownRecord });
const Retry = event('auto_retry_start', { errorMessage: t.string });
const Dialog = t.intersection([
  event('extension_ui_request', { id: t.string }),
  t.partial({ title: t.unknown, message: t.unknown }),
]);
const TurnStart = event('turn_start', {});
const Settled = event('agent_settled', {});

const State = t.type({ model: Model, thinkingLevel: t.string });
const Commands = t.type({ commands: t.array(t.type({ name: t.string })) });

const textOf = ({ content }: Reply): string =>
  content.flatMap((block) => (Words.is(block) ? [block.text] : [])).join('\n');

function outcomeOf(reply: Reply | undefined): HarnessOutcome {
  if (reply?.stopReason === 'stop' || reply?.stopReason === 'toolUse')
    return { kind: 'finished', report: textOf(reply) };
  if (reply?.stopReason === 'length') return failed("pi's model reached its output limit. Give it a smaller task.");
  const cause = reply?.errorMessage ?? 'the model gave no answer';
  return failed(`pi failed: ${cause}. Check its login and provider with \`sonata doctor\`.`);
}

/** One prompt, from its sending until pi has settled. */
export class PiSession implements Conversation {
  readonly #ask: Ask;
  readonly #ended = deferred<HarnessOutcome>();
  #lastReply?: Reply;
  #announced?: string;

  constructor(
    private readonly program: Program,
    private readonly task: HarnessTask,
    private readonly host: HarnessHost,
  ) {
    this.#ask = connectPi(program, (message) => this.#handle(message));
  }

  async finish(): Promise<HarnessOutcome> {
    const { commands } = await this.#ask({ type: 'get_commands' }, Commands);
    if (!commands.some(({ name }) => name === GATE))
      return failed("pi did not load the extension that enforces a run's access. Run `sonata doctor`.");
    // pi takes a near match for a model and lowers a level that the model lacks, so it is asked what it will run.
    const { model, thinkingLevel } = await this.#ask({ type: 'get_state' }, State);
    this.#announce(`${model.provider}/${model.id}`, thinkingLevel);
    this.host.signal.throwIfAborted();
    const prompt = { type: 'prompt', message: this.task.prompt };
    const { disposition } = await this.#ask(prompt, t.type({ disposition: t.string }));
    if (disposition === 'handled') return failed("One of pi's extensions took the task, so no model ran. Disable it.");
    return this.#ended.promise;
  }

  interrupt(): void {
    this.program.send({ type: 'abort' });
  }

  #handle(message: Json): void {
    const { host } = this;
    if (MessageEnd.is(message)) this.#noteMessage(message.message);
    else if (TurnStart.is(message)) host.emit({ type: 'calling', calls: 1 });
    else if (Compacted.is(message)) this.#noteUsage(message.result.usage);
    else if (Retry.is(message))
      host.emit({ type: 'step', text: `retrying after ${message.errorMessage}`, isRetry: true });
    else if (Dialog.is(message)) void this.#answer(message);
    else if (Settled.is(message)) this.#ended.resolve(outcomeOf(this.#lastReply));
    else if (ToolStart.is(message)) {
      const { command, pattern, path } = message.args;
      const subjects = [command, pattern, path].filter(t.string.is);
      host.emit({ type: 'step', text: [message.toolName, ...subjects].join(' ') });
    } else host.emit({ type: 'activity' });
  }

  #noteMessage(message: Record<string, unknown>): void {
    const { usage } = message;
    if (Reply.is(message)) {
      this.#lastReply = message;
      if (message.thinkingLevel) this.#announce(`${message.provider}/${message.model}`, message.thinkingLevel);
      const text = textOf(message);
      if (text) this.host.emit({ type: 'message', text });
    }
    // A tool's result has usage too, when the tool called a model.
    this.#noteUsage(usage);
    if (Reply.is(message) && !this.host.signal.aborted) this.host.emit({ type: 'calling', calls: 0 });
  }

  #noteUsage(tokens: unknown): void {
    if (!Tokens.is(tokens)) return;
    const { input, output, cacheRead, cacheWrite, reasoning = 0, cost } = tokens;
    if (input + output + cacheRead + cacheWrite === 0) return;
    // pi gives a cost of zero for a model whose price it does not know.
    const reportedUsd = cost?.total || undefined;
    this.host.emit({ type: 'usage', usage: { input, output, cacheRead, cacheWrite, reasoning }, reportedUsd });
  }

  #announce(modelId: string, thinking: string): void {
    if (this.#announced === `${modelId} ${thinking}`) return;
    this.#announced = `${modelId} ${thinking}`;
    const whenOff = this.task.level === 'none' ? 'none' : undefined;
    this.host.emit({ type: 'running', modelId, level: thinking === 'off' ? whenOff : thinking });
  }

  /** Nobody is there for the dialogs of the user's own extensions, so they are dismissed. */
  async #answer({ id, title, message }: t.TypeOf<typeof Dialog>): Promise<void> {
    const isGate = title === GATE && typeof message === 'string';
    const answer = isGate ? { confirmed: await allows(parseJson(message), this.task, this.host) } : { cancelled: true };
    this.program.send({ type: 'extension_ui_response', id, ...answer });
  }
}
