import { PassThrough } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { brotliCompressSync, constants, deflateSync, gzipSync } from 'node:zlib';
import { expect, test } from '@jest/globals';
import { readCounts } from '../../../src/adapters/router/claude-reply.js';
import { countingClaude } from '../../../src/adapters/router/count-claude.js';
import { RELAY_PROMPT } from '../../../src/app/agents/relay.js';

const PROMPT = {
  ...{ input_tokens: 5, cache_read_input_tokens: 900, cache_creation_input_tokens: 70, output_tokens: 1 },
  cache_creation: { ephemeral_5m_input_tokens: 30, ephemeral_1h_input_tokens: 40 },
};
const USAGE = { input: 5, cacheRead: 900, cacheWrite: 70, hourCacheWrite: 40, output: 250, reasoning: 0 };
const sse = (...events) => events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
const BEGUN = sse(
  { type: 'message_start', message: { usage: PROMPT } },
  { type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text: 'é'.repeat(360) } },
);
const STREAM =
  BEGUN +
  sse({ type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { input_tokens: 0, output_tokens: 250 } });

/** One frame of one block that is stored as it is. */
function zstd(text) {
  const [content, block] = [Buffer.from(text), Buffer.alloc(3)];
  block.writeUIntLE(content.length * 8 + 1, 0, 3);
  return Buffer.concat([Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x58]), block, content]);
}

/** Passes `body` by in small pieces, and then closes. */
async function pass(watch, body, { type = 'text/event-stream', encoding = undefined, statusCode = 200 } = {}) {
  const headers = { 'content-type': type, 'content-encoding': encoding };
  const reply = Object.assign(new PassThrough(), { statusCode, headers });
  watch(reply);
  const bytes = Buffer.from(body);
  const step = Math.max(7, bytes.length >> 8);
  for (let at = 0; at < bytes.length; at += step) reply.emit('data', bytes.subarray(at, at + step));
  reply.destroy();
  await nextTurn();
}
const countsOf = (body, options = {}) =>
  new Promise((resolve) => void pass((reply) => readCounts(reply, resolve), body, options));

test.each([
  [undefined, String],
  ['gzip', gzipSync],
  ['deflate', deflateSync],
  ['br', brotliCompressSync],
  ['zstd', zstd],
])('reads a stream and a document in the encoding %s', async (encoding, encode) => {
  const document = JSON.stringify({ content: [], usage: { ...PROMPT, output_tokens: 250 } });
  const counted = { usage: USAGE, isEstimated: false };
  expect(await countsOf(encode(STREAM), { encoding })).toMatchObject(counted);
  expect(await countsOf(encode(document), { encoding, type: 'application/json' })).toMatchObject(counted);
});

test.each([
  ['is cut off', BEGUN + 'event: message_del', undefined],
  ['ends in an error', BEGUN + sse({ type: 'error', error: { type: 'overloaded_error' } }), undefined],
  ['is cut off under gzip', gzipSync(BEGUN, { finishFlush: constants.Z_SYNC_FLUSH }), 'gzip'],
  ['has an endless event', `${BEGUN}data: ${'x'.repeat(9e6)}`, undefined],
])('a reply that %s has its prompt, and an estimate of what had arrived', async (_, body, encoding) => {
  expect(await countsOf(body, { encoding })).toMatchObject({ usage: { ...USAGE, output: 100 }, isEstimated: true });
});

test.each([
  ['an error', STREAM, { statusCode: 429 }],
  ['text that is no JSON', '<html>', { type: 'text/html' }],
  ['damaged zstd', STREAM, { encoding: 'zstd' }],
  ['counts that are none', sse({ type: 'message_delta', usage: { output_tokens: -3 } }), {}],
])('counts nothing for %s', async (_, body, options) => {
  const counted = [];
  await pass((reply) => readCounts(reply, (counts) => counted.push(counts)), body, options);
  expect(counted).toEqual([]);
});

const tools = [{ name: 'Bash', input_schema: {} }];
const asking = (content) => [{ role: 'user', content }];

test.each([
  [{ kind: 'main' }, { tools, messages: asking('What is <severity>?') }, undefined],
  [{ kind: 'subagent' }, { tools, messages: asking(RELAY_PROMPT) }, 'a'],
  [
    { kind: 'relay', handover: { brief: 3, report: 250 } },
    { tools, system: RELAY_PROMPT, messages: asking('Run.') },
    'a',
  ],
  [{ kind: 'safety' }, { messages: asking([{ type: 'text', text: 'Answer <severity>N</severity>' }]) }, 'a'],
  [{ kind: 'side' }, { stream: true, messages: asking('Name this: <severity>') }, undefined],
  [{ kind: 'side' }, { tools: [{ type: 'web_search_20250305', name: 'web_search' }] }, 'a'],
  [{ kind: 'side' }, { system: [null], messages: 7, tools: 'none' }, undefined],
])('tells %j by its request', async (expected, body, agent) => {
  const counted = [];
  const router = { countClaudeReply: (_, reply) => counted.push(reply) };
  await pass(countingClaude(router, { now: () => 1 }, { agent }, { model: 'claude-main', ...body }), STREAM);
  expect(counted).toMatchObject([expected]);
});
