import Anthropic from '@anthropic-ai/sdk';
import { afterEach, expect, test } from '@jest/globals';
import { FakeClock } from '@sonata/domain/testing';
import fc from 'fast-check';
import { JsonWriter } from '../../../src/adapters/router/reply-writer.js';
import { StreamWriter } from '../../../src/adapters/router/stream-writer.js';
import { startGateway } from '../../support/scripted-gateway.js';
import { runs } from '../../support/runs.js';

const DONE = { stopReason: 'end_turn', usage: { input: 5, cacheRead: 90, cacheWrite: 5, output: 7, reasoning: 0 } };
const OVERLOADED = { kind: 'overloaded', message: 'All failed.' };
const REQUEST = { model: 'm', max_tokens: 10, messages: [] };

let server;
afterEach(() => server.close());

/** What a client receives from a stream writer that `act` drives. */
async function received(act) {
  server = await startGateway((response) => {
    const clock = new FakeClock();
    return act(new StreamWriter(response, 'm', clock), clock, response);
  });
  const response = await fetch(server.url);
  const text = await response.text();
  const events = [...text.matchAll(/^data: (.*)$/gm)].map(([, data]) => JSON.parse(data));
  const outline = events.map((event) => event.content_block?.type ?? event.delta?.type ?? event.type);
  return { status: response.status, events, outline: outline.filter((name, index) => name !== outline[index - 1]) };
}

test("Anthropic's SDK reads the same message from the stream as from the JSON, however the events are paced", async () => {
  const text = fc.string({ unit: 'grapheme' });
  const event = fc.oneof(
    fc.record({ type: fc.constantFrom('text', 'thinking'), text }),
    fc.record({ type: fc.constant('signature'), signature: fc.base64String({ minLength: 4 }) }),
    fc.record({
      type: fc.constant('tool_use'),
      id: fc.uuid(),
      name: fc.constant('Read'),
      input: fc.record({ path: text }),
    }),
    fc.constant({ type: 'block', block: { type: 'redacted_thinking', data: 'abc' } }),
  );
  server = await startGateway();
  const client = new Anthropic({ baseURL: server.url, apiKey: 'dummy', authToken: null, maxRetries: 0 });
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(event, fc.boolean())), async (steps) => {
      server.script(async (response, { body }) => {
        const clock = new FakeClock();
        const writer = body.stream ? new StreamWriter(response, 'm', clock) : new JsonWriter(response, 'm');
        for (const [step, pauses] of steps) {
          writer.emit(step);
          if (pauses) await clock.advance(20);
        }
        writer.finish(DONE);
      });
      const [streamed, whole] = [
        await client.messages.stream(REQUEST).finalMessage(),
        await client.messages.create(REQUEST),
      ];
      expect([streamed.content, streamed.usage, streamed.stop_reason]).toEqual([
        whole.content,
        whole.usage,
        'end_turn',
      ]);
      expect(streamed.id).not.toBe(whole.id);
    }),
    { numRuns: runs(40) },
  );
});

test('for two minutes a failure still has a real status', async () => {
  const { status } = await received(async (writer, clock) => {
    await clock.advance(119_000);
    writer.fail(OVERLOADED);
  });
  expect(status).toBe(529);
});

test('after that, empty thinking keeps the stream alive until the reply follows', async () => {
  const { events, outline } = await received(async (writer, clock) => {
    writer.expect(1234);
    await clock.advance(600_000);
    writer.emit({ type: 'text', text: 'Done.' });
    writer.finish(DONE);
  });
  expect(events[0].message.usage.input_tokens).toBe(1234);
  expect(events.filter(({ delta }) => delta?.thinking === '')).toHaveLength(49);
  expect(outline.join(' ')).toBe(
    'message_start thinking thinking_delta signature_delta content_block_stop text text_delta content_block_stop message_delta message_stop',
  );
});

test('a late failure follows a whole thinking block, which the client answers by streaming again', async () => {
  const { outline } = await received(async (writer, clock) => {
    await clock.advance(130_000);
    writer.fail(OVERLOADED);
  });
  expect(outline.slice(-3)).toEqual(['signature_delta', 'content_block_stop', 'error']);
});

test('half a live text is never closed as if it were whole', async () => {
  const { outline } = await received(async (writer, clock) => {
    writer.emit({ type: 'text', text: 'Half' });
    await clock.advance(1);
    writer.fail(OVERLOADED);
  });
  expect(outline).toEqual(['message_start', 'text', 'text_delta', 'error']);
});
