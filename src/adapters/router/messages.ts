import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Refusal, Router } from '../../domain/index.js';
import type { Caller } from '../../domain/routing/context.js';
import type { Incoming, ReplySink, Routed } from '../../domain/routing/turn.js';
import type { MessagesRequest, Needs } from '../../ports/index.js';
import { callerOf, headerOf } from './access.js';
import { ClaudeTurn } from './claude-turn.js';
import { countingClaude } from './count-claude.js';
import { decodeRequest } from './decode-request.js';
import { MEMORY_FULL, type MemoryShare } from './memory-limit.js';
import { hangUpSignal, type Passthrough } from './passthrough.js';
import { JsonWriter } from './reply-writer.js';
import { readJsonBody, type RequestBody } from './request-body.js';
import { sendJson } from './respond.js';
import { StreamWriter } from './stream-writer.js';

export interface Exchange {
  readonly router: Router;
  readonly ports: Needs<'clock' | 'credentials'>;
  readonly passthrough: Passthrough;
  readonly share: MemoryShare;
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
}

type Answerer = (incoming: Incoming, sink: ReplySink) => Promise<Routed>;

async function answer(
  exchange: Exchange,
  caller: Caller,
  answerer: Answerer,
  body: MessagesRequest,
  bodyBytes: number,
): Promise<undefined> {
  const { router, ports, passthrough, request, response } = exchange;
  const stream = body.stream ? new StreamWriter(response, body.model, ports.clock) : undefined;
  const writer = stream ?? new JsonWriter(response, body.model);
  const incoming = {
    request: body,
    bodyBytes,
    anthropicVersion: headerOf(request.headers, 'anthropic-version'),
    anthropicBeta: headerOf(request.headers, 'anthropic-beta'),
    signal: hangUpSignal(response),
  };
  const routed = await answerer(incoming, writer);
  if (routed.kind === 'answered') writer.finish(routed);
  else if (routed.kind === 'refused') writer.fail(routed.refusal);
  else if (routed.kind === 'search-with-claude' && response.headersSent)
    // The client's retry finds the slow candidate cooling, and goes straight to Claude.
    writer.fail({ kind: 'overloaded', message: 'The search took too long.' });
  else if (routed.kind === 'search-with-claude') {
    stream?.release();
    delete request.headers['content-encoding'];
    const watch = countingClaude(router, ports.clock, caller, routed.request);
    await passthrough.forward(request, response, Buffer.from(JSON.stringify(routed.request)), { watch });
  }
}

/** Passes Claude's reply on, or gives back who answers in its place. */
async function askClaude(
  { router, ports, passthrough, request, response }: Exchange,
  caller: Caller,
  body: RequestBody,
  isCounting: boolean,
): Promise<Answerer | undefined> {
  const turn = new ClaudeTurn(router.standIns, caller, request, body, isCounting);
  const watch = isCounting ? undefined : countingClaude(router, ports.clock, caller, body.json());
  await passthrough.forward(request, response, turn.bytes, { watch, isReplaced: turn.isReplaced, edit: turn.edit });
  const { standIn } = turn;
  return standIn && ((incoming, sink) => router.standIns.answer(standIn, incoming, sink));
}

/** Serves `/v1/messages`, and with `isCounting` its `count_tokens`. Gives back a refusal that is still to be sent. */
export async function serveMessages(exchange: Exchange, isCounting: boolean): Promise<Refusal | undefined> {
  const { router, ports, share, request, response } = exchange;
  const body = await readJsonBody(request, share);
  if (body._tag === 'Left') return body.left;
  const { raw, model, hasTools, jsonBytes, neededBytes } = body.right;
  if (typeof model !== 'string') return { kind: 'bad-request', message: 'model: expected a string.' };

  const caller = await callerOf(ports.credentials, request.headers);
  const assigned = await router.assign(model, caller);
  if (assigned._tag === 'Left') return assigned.left;
  const assignment = assigned.right;
  if (!assignment && !isCounting) router.observeClaudeTurn(caller, model, hasTools);
  const answerer: Answerer | undefined = assignment
    ? (incoming, sink) => router.answer(assignment, incoming, sink)
    : await askClaude(exchange, caller, body.right, isCounting);
  if (!answerer) return undefined;

  // Counting is over before anything else runs, so it needs no turn.
  const hasTurn = isCounting || (await share.waitForTurn(raw.length, neededBytes, hangUpSignal(response)));
  if (!hasTurn) return MEMORY_FULL;
  const decoded = decodeRequest(body.right.json());
  if (decoded._tag === 'Left') return { kind: 'bad-request', message: decoded.left };
  // Not awaited, so that the raw body can be collected while the model works.
  if (!isCounting) return answer(exchange, caller, answerer, decoded.right, jsonBytes);
  sendJson(response, 200, { input_tokens: router.countTokens(decoded.right, jsonBytes) });
  return undefined;
}
