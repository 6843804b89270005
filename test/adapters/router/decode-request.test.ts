import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { decodeRequest } from '../../../src/adapters/router/decode-request.js';
import { measure } from '../../../src/domain/routing/request-size.js';

const request = (fields) => ({ model: 'm', messages: [{ role: 'user', content: 'Hi' }], ...fields });
const holding = (block) => request({ messages: [{ role: 'user', content: [block] }] });

test.each([
  [request({ messages: 'hello' }), 'messages: expected a list of messages.'],
  [request({ messages: [] }), 'messages: expected at least one message.'],
  [
    request({ messages: [{ role: 'robot', content: '' }] }),
    'messages.0.role: expected "user", "assistant" or "system".',
  ],
  [request({ max_tokens: -1 }), 'max_tokens: expected a positive whole number.'],
  [request({ tools: [{}] }), 'tools.0.name: expected a string.'],
  [holding({ type: 'tool_use', id: 'a', name: 'b' }), 'messages.0.content.0.input: expected an object.'],
  [
    holding({ type: 'tool_result', tool_use_id: 'a', content: [{ type: 'text' }] }),
    'messages.0.content.0.content.0.text: expected a string.',
  ],
])('a wrong field is named: %#', (body, message) => {
  expect(decodeRequest(body).left).toBe(message);
});

test('fields and blocks that sonata does not know are kept', () => {
  const body = { ...holding({ type: 'constructor', data: 1 }), new_field: true };
  expect(decodeRequest(body).right).toBe(body);
});

test('whatever a block holds, it is refused or can be measured', () => {
  const type = fc.constantFrom('text', 'image', 'document', 'thinking', 'redacted_thinking', 'tool_result');
  const fields = fc.dictionary(
    fc.constantFrom('text', 'source', 'thinking', 'signature', 'data', 'content', 'tool_use_id'),
    fc.jsonValue(),
  );
  fc.assert(
    fc.property(type, fields, (type, fields) => {
      const body = holding({ ...fields, type });
      const decoded = decodeRequest(body);
      if (decoded._tag === 'Left') expect(decoded.left).toMatch(/^messages\.0\.content\.0\./);
      else expect(measure(decoded.right, JSON.stringify(body).length).tokens).toBeGreaterThan(0);
    }),
  );
});
