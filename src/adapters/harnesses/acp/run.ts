import { once } from 'node:events';
import { Readable, Writable } from 'node:stream';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import * as acp from '@agentclientprotocol/sdk';
import type { Access, HarnessHost, HarnessOutcome, HarnessTask } from '../../../ports/index.js';
import { messageOf } from '../../../ports/problem.js';
import { failed } from '../conversation.js';
import { Program, type Launch } from '../program.js';
import { Settings } from './settings.js';
import { stepOf, type ToolCall } from './tool-calls.js';
import { Transcript } from './transcript.js';

const CANCEL_MS = 2000;
const AUTH_REQUIRED = -32000;
const MODELS_NAMED = 8;
/** Values by which an agent leaves the level to the model. One is reported only in place of a level that was refused. */
const NO_LEVEL = ['default', 'auto'];

const UNFINISHED: Partial<Record<acp.StopReason, string>> = {
  max_tokens: 'the model reached its output limit',
  max_turn_requests: 'it reached its limit of model calls',
  refusal: 'the model refused the task',
  cancelled: 'it cancelled the task itself',
};

/** What is particular to one agent. */
export interface AcpAgent {
  readonly name: string;
  /** Its `cwd` is the session's too. */
  readonly launch: Launch;
  readonly prompt: string;
  /** Config options without which the run must not start. */
  readonly required?: Readonly<Record<string, string>>;
  /** What runs if the agent has no config option to say so. */
  readonly assumed: { readonly modelId: string; readonly level?: string };
  /** Aborted, with a message as the reason, to end the run as a failure. */
  readonly failure: AbortSignal;
  permit(call: ToolCall): Promise<boolean>;
  /** Receives the notifications that are not ACP's own. */
  onNotification?(method: string, params: unknown): void;
  /** Called when the prompt is sent, and whenever the last of the running tools has ended. */
  onModelsTurn?(): void;
  /** Asked just before the prompt is sent. */
  whyNotReady?(): string | undefined;
}

/** An agent may write an "always" into its config, so that is the last resort of a run that may write anywhere. */
function optionFor(isAllowed: boolean, access: Access, options: acp.PermissionOption[]): string | undefined {
  const ofKind = (wanted: acp.PermissionOptionKind): string | undefined =>
    options.find(({ kind }) => kind === wanted)?.optionId;
  if (!isAllowed) return ofKind('reject_once');
  return ofKind('allow_once') ?? (access === 'full' ? ofKind('allow_always') : undefined);
}

type Choose = (call: ToolCall, options: acp.PermissionOption[]) => Promise<string | undefined>;

function connect(program: Program, agent: AcpAgent, transcript: Transcript, choose: Choose): acp.ClientConnection {
  // Any other request gets "method not found" from the SDK, so nothing waits for ever.
  return acp
    .client({ name: 'sonata' })
    .onNotification('session/update', ({ params }) => transcript.add(params.update))
    .onNotification('*', ({ method, params }) => agent.onNotification?.(method, params))
    .onRequest('session/request_permission', async ({ params }) => {
      const optionId = await choose(transcript.complete(params.toolCall), params.options);
      return { outcome: optionId === undefined ? { outcome: 'cancelled' } : { outcome: 'selected', optionId } };
    })
    .connect(acp.ndJsonStream(Writable.toWeb(program.child.stdin), Readable.toWeb(program.child.stdout)));
}

async function configure(settings: Settings, agent: AcpAgent, task: HarnessTask, host: HarnessHost): Promise<void> {
  const model = settings.idOf('model');
  if (model && (await settings.set(model, task.modelId))) {
    const known = settings.choicesOf(model).slice(0, MODELS_NAMED).join(', ');
    throw new Error(`it has no model "${task.modelId}". Set that up in ${agent.name}, or use one such as: ${known}`);
  }
  const effort = settings.idOf('thought_level');
  const levels = effort ? settings.choicesOf(effort) : [];
  // Left alone, opencode would take the model's lowest level.
  const wanted = [task.level, ...NO_LEVEL].find((level) => level && levels.includes(level));
  if (effort && wanted) await settings.set(effort, wanted);
  for (const [id, value] of Object.entries(agent.required ?? {})) {
    const refusal = await settings.set(id, value);
    if (settings.valueOf(id) !== value)
      throw new Error(`it did not take the ${id} that holds it to its limits (${refusal ?? 'ignored'})`);
  }
  const level = settings.valueOf(effort) ?? agent.assumed.level;
  host.emit({
    type: 'running',
    modelId: settings.valueOf(model) ?? agent.assumed.modelId,
    level: level && NO_LEVEL.includes(level) && (!task.level || levels.length < 2) ? undefined : level,
  });
}

async function explain(error: unknown, { name }: AcpAgent, program: Program, hasClosed: boolean): Promise<string> {
  if (error instanceof acp.RequestError) {
    const { details } = (error.data ?? {}) as { details?: unknown };
    const said = [error.message.replace(/^Internal error: /, ''), details].filter((part) => typeof part === 'string');
    return `${name}: ${said.join(': ')}${error.code === AUTH_REQUIRED ? `. Log in to ${name} first.` : ''}`;
  }
  return hasClosed ? program.exited : `${name}: ${messageOf(error)}`;
}

/** Runs one task in an agent that speaks the Agent Client Protocol. */
export async function runAcp(agent: AcpAgent, task: HarnessTask, host: HarnessHost): Promise<HarnessOutcome> {
  const impasse = new AbortController();
  const failure = AbortSignal.any([agent.failure, impasse.signal]);
  const stop = AbortSignal.any([host.signal, failure]);
  const stopped = stop.aborted ? Promise.resolve() : once(stop, 'abort');
  const program = new Program(agent.launch);
  const transcript = new Transcript(host, () => agent.onModelsTurn?.());
  const connection = connect(program, agent, transcript, async (call, options) => {
    const isAllowed = await agent.permit(call);
    const optionId = optionFor(isAllowed, task.access, options);
    if (isAllowed && optionId === undefined)
      impasse.abort(`it offered no way to allow this call just once, so the call did not run: ${stepOf(call)}`);
    return stop.aborted ? undefined : optionId;
  });
  void program.exited.then(() => connection.close());

  async function converse(peer: acp.ClientContext): Promise<acp.StopReason> {
    await peer.request('initialize', { protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities: {} });
    const { sessionId, configOptions } = await peer.request('session/new', { cwd: agent.launch.cwd, mcpServers: [] });
    await configure(new Settings(peer, sessionId, configOptions ?? []), agent, task, host);
    const reason = agent.whyNotReady?.();
    if (reason) throw new Error(reason);
    stop.throwIfAborted();
    stopped.then(() => peer.notify('session/cancel', { sessionId })).catch(() => undefined);
    const prompt = [{ type: 'text', text: agent.prompt } as const];
    agent.onModelsTurn?.();
    const reply = await peer.request<acp.PromptResponse>('session/prompt', { sessionId, prompt });
    return reply.stopReason;
  }

  const ending = await Promise.race([
    converse(connection.agent),
    stopped.then(() => sleep(CANCEL_MS, 'cancelled' as const, { ref: false })),
  ]).catch((error: unknown) => ({ error, hasClosed: connection.signal.aborted }));
  const wasCancelled = host.signal.aborted;
  // The SDK may resolve a reply before it has handed over the updates that came just before it.
  await nextTurn();
  const report = transcript.endMessage();
  await program.stop();

  if (wasCancelled) return { kind: 'cancelled' };
  if (failure.aborted) return failed(`${agent.name}: ${String(failure.reason)}`);
  if (typeof ending !== 'string') return failed(await explain(ending.error, agent, program, ending.hasClosed));
  if (ending === 'end_turn') return { kind: 'finished', report };
  return failed(`${agent.name} stopped before the task was done: ${UNFINISHED[ending] ?? ending}`);
}
