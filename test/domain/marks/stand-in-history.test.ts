import { expect, test } from '@jest/globals';
import { mintCallId, seal } from '../../../src/adapters/dialects/provider-state.js';
import { isForeignCall } from '../../../src/domain/marks/call-id.js';
import { forClaude, RETURN_NOTICE } from '../../../src/domain/marks/stand-in-history.js';

const text = (words) => ({ type: 'text', text: words });
const thought = (signature) => ({ type: 'thinking', thinking: '', signature });
const call = (id) => ({ type: 'tool_use', id, name: 'Read', input: {} });
const result = (id) => ({ role: 'user', content: [{ type: 'tool_result', tool_use_id: id }] });
const reply = (...content) => ({ role: 'assistant', content });
const ASK = { role: 'user', content: 'Go on.' };
const CLAUDES = thought('EqMBCkYI');
const CLAUDES_ID = 'toolu_01CswdEQBMshySk6Y9DFKrfq';

test.each([
  ['a block that held the line open', [thought('sonata-keep-alive'), text('Hi.')], [text('Hi.')]],
  ["a provider's hidden thinking", [{ type: 'redacted_thinking', data: seal('a', 'b') }, text('Hi.')], [text('Hi.')]],
  ['a reply that was interrupted as it thought', [thought(seal('a', ''))], [text('(interrupted)')]],
  ['a reply that was interrupted after the notice', [CLAUDES, text(RETURN_NOTICE)], [CLAUDES, text('(interrupted)')]],
  ['a notice that the client trimmed', [CLAUDES, text(RETURN_NOTICE.trim()), text('Hi.')], [CLAUDES, text('Hi.')]],
  ['a notice that Claude only quotes', [text(`It said: ${RETURN_NOTICE}`)], [text(`It said: ${RETURN_NOTICE}`)]],
])('%s goes to Claude in a form that it takes', (_, given, sent) => {
  expect(forClaude({ model: 'claude-opus-5', messages: [ASK, reply(...given), ASK] }).messages[1].content).toEqual(
    sent,
  );
});

test.each([[null], [{ role: 'system' }], [{ role: 'new', content: [null, 7] }], [reply(null, { type: 'text' })]])(
  'a message of an unknown shape passes as it is, and the others are cleaned: %j',
  (odd) => {
    const messages = [ASK, reply(thought(seal('a', '')), null, text('Hi.')), odd];
    expect(forClaude({ thinking: { type: 'enabled' }, messages }).messages).toEqual([
      ASK,
      reply(null, text('Hi.')),
      odd,
    ]);
  },
);

test('a thinking budget is set aside only within the turn in which a tier made calls', () => {
  const id = mintCallId('0123456789', 'functions.Read:0');
  const thinkingFor = (...messages) =>
    forClaude({ model: 'claude-sonnet-4-5', thinking: { type: 'enabled' }, messages: [ASK, ...messages] }).thinking;
  const [own, foreign] = [
    [reply(CLAUDES, call(CLAUDES_ID)), result(CLAUDES_ID)],
    [reply(call(id)), result(id)],
  ];
  expect(thinkingFor(...foreign)).toBeUndefined();
  expect(thinkingFor(...own, ...foreign)).toBeUndefined();
  expect(thinkingFor(...foreign, reply(text('Done.')), ASK, ...own)).toEqual({ type: 'enabled' });
});

test("a foreign model's call is told from Claude's by its id", () => {
  const ids = [mintCallId('0123456789', 'call_1'), mintCallId('0123456789', null), CLAUDES_ID, undefined];
  expect(ids.map(isForeignCall)).toEqual([true, true, false, false]);
});
