import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { REPLIES } from './frames.js';
import {
  ask,
  assistant,
  DIALECTS,
  IMAGE,
  inPackets,
  sent,
  TASK,
  text,
  toolResult,
  toolUse,
  user,
  wireText,
} from './harness.js';
import { runs } from '../../support/runs.js';

const words = fc.string({ unit: 'grapheme', minLength: 1 });
const texts = fc.array(words, { minLength: 1, maxLength: 4 });
const inputs = fc.array(fc.record({ path: words }), { maxLength: 3 });
const streamFor = (dialect, said, calls) =>
  wireText(
    REPLIES[dialect](
      said,
      calls.map((input) => JSON.stringify(input)),
    ),
  );

/** Where each dialect says that the reply is finished. */
const FINISH = {
  chat: '"finish_reason":"stop"',
  anthropic: '"stop_reason"',
  responses: '"type":"response.completed"',
  gemini: '"finishReason"',
};

/** Every place in a value, as a list of keys. */
const pathsIn = (value) => [
  [],
  ...(value && typeof value === 'object' ? Object.entries(value) : []).flatMap(([key, child]) =>
    pathsIn(child).map((path) => [key, ...path]),
  ),
];
const replaced = (value, [key, ...path], odd) =>
  key === undefined
    ? odd
    : Object.assign(Array.isArray(value) ? [] : {}, value, { [key]: replaced(value[key], path, odd) });

describe.each(DIALECTS)('%s', (dialect) => {
  test('however a stream is split, and whatever ends its lines, the reply is the same', () =>
    fc.assert(
      fc.asyncProperty(
        texts,
        inputs,
        fc.array(fc.nat()),
        fc.constantFrom('\n', '\r\n', '\r'),
        async (said, calls, cuts, newline) => {
          const stream = [...streamFor(dialect, said, calls).replaceAll('\n', newline)];
          const ends = [...cuts.map((cut) => cut % stream.length), stream.length].sort((a, b) => a - b);
          const reply = await inPackets(
            dialect,
            ends.map((end, at) => stream.slice(ends[at - 1] ?? 0, end).join('')),
          );
          expect([reply.said, reply.inputs, reply.content[0].thinking]).toEqual([said.join(''), calls, 'Hm.']);
          expect(reply.success).toMatchObject({
            stopReason: calls.length > 0 ? 'tool_use' : 'end_turn',
            usage: { input: 100, output: 10 },
          });
        },
      ),
    ));

  test('a stream that stops before its finish is a failure without calls, and after it never a shorter reply', () =>
    fc.assert(
      fc.asyncProperty(texts, inputs, fc.nat(), fc.boolean(), async (said, calls, cut, isBroken) => {
        const stream = streamFor(dialect, said, calls);
        const length = cut % stream.length;
        const reply = await inPackets(dialect, [stream.slice(0, length)], { isBroken });
        const isWhole = length >= stream.indexOf('\n', stream.lastIndexOf(FINISH[dialect]));
        expect([reply.failure?.kind, reply.inputs]).toEqual(isWhole ? [undefined, calls] : ['cut', []]);
        if (isWhole) expect(reply.said).toBe(said.join(''));
      }),
      { numRuns: runs(500) },
    ));

  test('an odd value anywhere in a stream gives a sound reply or a failure that sonata words itself', () => {
    const frames = REPLIES[dialect](['Hi'], ['{}']);
    const places = frames.flatMap((frame, at) =>
      typeof frame === 'string' ? [[at]] : pathsIn(frame).map((path) => [at, ...path]),
    );
    return fc.assert(
      fc.asyncProperty(fc.constantFrom(...places), fc.jsonValue({ maxDepth: 2 }), async (path, odd) => {
        const packets = replaced(frames, path, odd).map((frame) =>
          frames.includes(frame) && typeof frame === 'string' ? frame : `data: ${JSON.stringify(frame)}\n\n`,
        );
        const { failure, success, events, calls } = await inPackets(dialect, packets);
        expect(failure?.message ?? '').not.toMatch(/Cannot read|is not a function|is not iterable/);
        expect(events.filter((event) => 'text' in event && typeof event.text !== 'string')).toEqual([]);
        expect(calls.filter(({ name, input }) => !name || typeof input !== 'object' || Array.isArray(input))).toEqual(
          [],
        );
        expect(
          Object.values(success?.usage ?? {}).filter((count) => !Number.isSafeInteger(count) || count < 0),
        ).toEqual([]);
      }),
      { numRuns: runs(1000) },
    );
  });

  test('arbitrary frames and bodies, under any status, are a failure and never a rejection', () =>
    fc.assert(
      fc.asyncProperty(
        fc.array(
          fc.oneof(
            fc.json(),
            fc.json().map((json) => `data: ${json}\n\n`),
            fc.string(),
          ),
        ),
        fc.constantFrom(200, 400, 429, 500),
        async (packets, status) => {
          expect((await inPackets(dialect, packets, { status })).failure.message).toMatch(/^.{1,600}$/);
        },
      ),
      { numRuns: runs(300) },
    ));

  const step = fc.record({
    said: fc.string(),
    ids: fc.array(fc.constantFrom('a', 'b', 'x|y', 'z'.repeat(80)), { maxLength: 3 }),
    note: fc.option(words),
    hasImage: fc.boolean(),
    isOwn: fc.boolean(),
  });

  test.each([undefined, 'mistral', 'deepseek'])(
    'each request begins with the bytes of the one before (provider %s)',
    (provider) =>
      fc.assert(
        fc.asyncProperty(fc.array(step, { minLength: 1, maxLength: 4 }), async (steps) => {
          const own = (await ask(REPLIES[dialect](['Reading.'], ['{}']), { dialect, provider })).content;
          const turn = ({ said, ids, note, hasImage, isOwn }, isLast) => {
            const content = isOwn
              ? own
              : [
                  { type: 'thinking', thinking: 'x', signature: 'other' },
                  text(`${said}.`),
                  ...ids.map((id) => toolUse(id)),
                ];
            const results = content.flatMap(({ id }) => (id ? toolResult(id, hasImage ? [IMAGE] : said) : []));
            const system = note ? [{ role: 'system', content: isLast ? [text(note)] : note }] : [];
            return [assistant(content), user(results.length > 0 ? results.reverse() : 'Go on.'), ...system];
          };
          const requestAfter = async (count) => {
            const messages = [TASK, ...steps.slice(0, count).flatMap((each, at) => turn(each, at === count - 1))];
            const system = [text(`x-anthropic-billing-header: cch=${count};`), text('Be brief.')];
            return sent({ dialect, provider, request: { messages, system } });
          };
          const [before, after] = [await requestAfter(steps.length - 1), await requestAfter(steps.length)];
          const history = JSON.stringify(before.body.messages ?? before.body.input ?? before.body.contents);
          const prefix = before.raw.slice(0, before.raw.indexOf(history) + history.length - 1);
          expect(after.raw.slice(0, prefix.length)).toBe(prefix);
          expect(prefix).toMatch(/A tool\.[^]*Fix the test\./);
        }),
        { numRuns: runs(20) },
      ),
  );
});
