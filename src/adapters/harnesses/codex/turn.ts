import * as t from 'io-ts';
import type { HarnessHost, HarnessOutcome, HarnessTask } from '../../../ports/index.js';
import { deferred, failed, type Conversation } from '../conversation.js';
import type { Program } from '../program.js';
import { AppServer, Text } from './app-server.js';
import { answerRequests, FileChange, headingOf, type Change } from './approvals.js';
import { SANDBOXES, threadSettings } from './thread-settings.js';
import { reportUsage } from './usage.js';

const Identified = t.type({ id: t.string });
const Thread = t.type({
  thread: Identified,
  model: t.string,
  reasoningEffort: Text,
  sandbox: t.type({ type: t.string }),
});
const TurnError = t.intersection([t.type({ message: t.string }), t.partial({ additionalDetails: Text })]);
const TurnEnd = t.type({ threadId: t.string, turn: t.type({ status: t.string, error: t.unknown }) });
const Command = t.type({ type: t.literal('commandExecution'), command: t.string });
const Writing = t.type({ type: t.keyof({ reasoning: null, agentMessage: null }) });
const ToolCall = t.type({ tool: t.string });
const Message = t.type({ item: t.type({ type: t.literal('agentMessage'), text: t.string }) });

const wordsOf = ({ message, additionalDetails }: t.TypeOf<typeof TurnError>): string =>
  additionalDetails ? `${message}: ${additionalDetails}` : message;

function stepOf(item: unknown): string | undefined {
  if (Command.is(item)) return item.command;
  if (FileChange.is(item)) return item.changes.map(headingOf).join(', ');
  return ToolCall.is(item) ? item.tool : undefined;
}

/** One turn of one thread. */
export class CodexTurn implements Conversation {
  readonly #server: AppServer;
  readonly #ended = deferred<HarnessOutcome>();
  #threadId?: string;
  #turnId?: string;
  #level?: string;
  #report = '';

  constructor(
    program: Program,
    private readonly task: HarnessTask,
    private readonly host: HarnessHost,
  ) {
    const server = (this.#server = new AppServer(program, () => host.emit({ type: 'activity' })));
    const changesByItem = new Map<string, Change[]>();
    answerRequests(server, task, host, changesByItem);
    reportUsage(server, host);
    server.on('item/started', t.type({ item: t.unknown }), ({ item }) => {
      if (FileChange.is(item)) changesByItem.set(item.id, item.changes);
      // The only sign that a retry has got through.
      if (Writing.is(item)) host.emit({ type: 'calling', calls: 1 });
      const text = stepOf(item);
      if (text) host.emit({ type: 'step', text });
    });
    server.on('item/completed', Message, ({ item: { text } }) => {
      this.#report = text;
      if (text) host.emit({ type: 'message', text });
    });
    server.on('error', t.type({ error: TurnError, willRetry: t.literal(true) }), ({ error }) => {
      host.emit({ type: 'calling', calls: 0 });
      host.emit({ type: 'step', text: wordsOf(error), isRetry: true });
    });
    server.on('model/rerouted', t.type({ toModel: t.string }), ({ toModel }) => this.#announce(toModel));
    server.on('turn/completed', TurnEnd, ({ threadId, turn }) => {
      if (threadId === this.#threadId) this.#ended.resolve(this.#outcomeOf(turn));
    });
  }

  async finish(): Promise<HarnessOutcome> {
    const { task, host } = this;
    const settings = await threadSettings(task, await this.#server.open());
    const { thread, model, reasoningEffort, sandbox } = await this.#server.request('thread/start', settings, Thread);
    if (sandbox.type !== SANDBOXES[task.access])
      return failed(
        `codex chose the sandbox ${sandbox.type}, not ${SANDBOXES[task.access]}. Check its managed config.`,
      );
    this.#threadId = thread.id;
    this.#level = reasoningEffort ?? undefined;
    this.#announce(model);
    host.signal.throwIfAborted();
    const start = { threadId: thread.id, input: [{ type: 'text', text: task.prompt }] };
    this.#turnId = (await this.#server.request('turn/start', start, t.type({ turn: Identified }))).turn.id;
    if (host.signal.aborted) this.interrupt();
    return this.#ended.promise;
  }

  interrupt(): void {
    if (this.#turnId === undefined) return;
    const turn = { threadId: this.#threadId, turnId: this.#turnId };
    // It refuses only when the turn is already over.
    this.#server.request('turn/interrupt', turn, t.unknown).catch(() => undefined);
  }

  #announce(modelId: string): void {
    this.host.emit({ type: 'running', modelId, level: this.#level });
  }

  #outcomeOf({ status, error }: t.TypeOf<typeof TurnEnd>['turn']): HarnessOutcome {
    if (status === 'completed') return { kind: 'finished', report: this.#report };
    const cause = TurnError.is(error) ? wordsOf(error) : `its turn ended as ${status}`;
    return failed(`codex failed: ${cause}. Check its login and provider with \`sonata doctor\`.`);
  }
}
