import { PassThrough } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { readJsonBody } from '../../../src/adapters/router/request-body.js';

test.each([
  ['too-large', { 'content-length': String(65 * 2 ** 20) }],
  ['overloaded', {}],
])('a body that is refused as %s is read to its end first', async (kind, headers) => {
  const request = Object.assign(new PassThrough(), { headers });
  let answer;
  const reading = readJsonBody(request, { keep: () => false }).then((given) => (answer = given));
  request.write('{"model":"sonata-code-simple",');
  await nextTurn();
  expect(answer).toBeUndefined();
  request.end('"messages":[]}');
  await reading;
  expect([answer.left.kind, request.readableEnded]).toEqual([kind, true]);
});
