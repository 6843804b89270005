// Calls through `createGateways` and real HTTP code, with msw in the gateway's place.
import { afterAll, beforeAll, expect } from '@jest/globals';
import { FakeClock } from '@sonata/domain/testing';
import { http, HttpResponse } from 'msw';
import { setupServer } from 'msw/node';
import { createGateways } from '../../../src/adapters/dialects/gateways.js';
import { NodeHttp } from '../../../src/adapters/http/node-http.js';
import { sse } from '../../support/scripted-gateway.js';

export const DIALECTS = ['chat', 'anthropic', 'responses', 'gemini'];
export const clock = new FakeClock();
export const gateways = createGateways({ http: new NodeHttp('0.0.0'), clock });

export const server = setupServer();
beforeAll(() => server.listen({ onUnhandledRequest: 'error' }));
afterAll(() => server.close());

export const user = (content) => ({ role: 'user', content });
export const assistant = (content) => ({ role: 'assistant', content });
export const text = (text) => ({ type: 'text', text });
export const toolUse = (id, name = 'Read', input = { path: 'a.ts' }) => ({ type: 'tool_use', id, name, input });
export const toolResult = (tool_use_id, content = 'file text') => ({ type: 'tool_result', tool_use_id, content });
export const tool = (name, properties = { path: { type: 'string' } }) => ({
  name,
  description: 'A tool.',
  input_schema: { type: 'object', properties },
});
export const TASK = user('Fix the test.');
export const IMAGE = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'UE5H' } };
export const PDF = { type: 'document', source: { type: 'base64', media_type: 'application/pdf', data: 'UERG' } };

export const wireText = (frames) => frames.map(sse).join('');
const streamOf = (frames) => () =>
  new HttpResponse(wireText(frames), { headers: { 'content-type': 'text/event-stream' } });
export const status =
  (code, body, headers = {}) =>
  () =>
    new HttpResponse(typeof body === 'string' ? body : JSON.stringify(body), { status: code, headers });

/** A conversation's requests share their messages and tools, so no dialect may change one. */
function frozen(request) {
  for (const left = [request]; left.length > 0;)
    for (const child of Object.values(Object.freeze(left.pop())))
      if (child && typeof child === 'object') left.push(child);
  return request;
}

export const modelCall = ({ request = {}, call = {}, ...target } = {}) => ({
  target: { baseUrl: 'http://127.0.0.1:9/v1', dialect: 'chat', modelId: 'model', adjustments: {}, ...target },
  request: frozen({ model: 'alias', max_tokens: 32_000, tools: [tool('Read')], messages: [TASK], ...request }),
  conversation: 'session/agent',
  signal: new AbortController().signal,
  ...call,
});

/** The blocks that the client makes of these events. */
function contentOf(events) {
  const blocks = [];
  for (const { type, ...event } of events) {
    const last = blocks.at(-1);
    const thought = last?.type === 'thinking' && last.signature === undefined ? last : undefined;
    if (type === 'text' && last?.type === 'text') last.text += event.text;
    else if (type === 'thinking' && thought) thought.thinking += event.text;
    else if (type === 'signature' && thought) thought.signature = event.signature;
    else if (type === 'thinking') blocks.push({ type, thinking: event.text });
    else if (type === 'signature') blocks.push({ type: 'thinking', thinking: '', ...event });
    else if (type !== 'progress') blocks.push(event.block ?? { type, ...event });
  }
  return blocks;
}

export async function through(adapter, options) {
  const events = [];
  const outcome = await adapter.call(modelCall(options), (event) => events.push(event));
  const content = contentOf(events);
  const calls = content.filter(({ type }) => type === 'tool_use');
  const said = content.map((block) => block.text ?? '').join('');
  return {
    events,
    content,
    calls,
    said,
    inputs: calls.map(({ input }) => input),
    success: outcome.right,
    failure: outcome.left,
  };
}

/** Sockets merge packets as they like, so exact splits need the Http port itself. */
export function inPackets(dialect, packets, { isBroken = false, status = 200, ...options } = {}) {
  const read = async (onText) => {
    if (!packets.some((packet) => onText(packet) === 'stop') && isBroken) throw new Error('the connection was cut');
  };
  return through(createGateways({ clock, http: { stream: async () => ({ status, headers: {}, read }) } }), {
    dialect,
    ...options,
  });
}

/** One call that the gateway answers with `reply`: a list of frames, or a response. */
export async function ask(reply, options = {}) {
  const seen = [];
  server.resetHandlers(
    http.all('*', async ({ request }) => {
      seen.push({ url: request.url, headers: Object.fromEntries(request.headers), raw: await request.text() });
      return (Array.isArray(reply) ? streamOf(reply) : reply)();
    }),
  );
  const result = await through(gateways, options);
  expect(seen).toHaveLength(1);
  return { ...result, ...seen[0], body: JSON.parse(seen[0].raw) };
}

/** What the gateway receives. */
export const sent = (options) => ask(status(500, ''), options);

/** The conversation once the client has run the calls in `content`. It moves thinking that ends a message. */
export function nextTurn(content, before = [TASK]) {
  const blocks = [...content];
  const firstCall = blocks.findIndex(({ type }) => type === 'tool_use');
  if (firstCall >= 0 && blocks.at(-1).type === 'thinking') blocks.splice(firstCall, 0, blocks.pop());
  const results = blocks.filter(({ type }) => type === 'tool_use').map(({ id }) => toolResult(id));
  return [...before, assistant(blocks), user(results.length > 0 ? results : 'Go on.')];
}

/** What the gateway `to` receives on the turn after `from` sent `frames`. */
export async function replayed(frames, from = {}, to = from) {
  const { content, failure } = await ask(frames, from);
  expect(failure).toBeUndefined();
  return sent({ ...to, request: { messages: nextTurn(content) } });
}
