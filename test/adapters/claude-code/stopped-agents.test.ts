import { expect, test } from '@jest/globals';
import { sessionFile, writeSession } from '../../../src/adapters/claude-code/session-files.js';
import { createSessions } from '../../../src/adapters/claude-code/sessions.js';
import { sandbox } from '../../support/use-sandbox.js';

const reply = (stop_reason) => ({ type: 'assistant', message: { content: [], stop_reason } });
const says = (text) => ({ type: 'user', message: { content: [{ type: 'text', text }] } });
const INTERRUPTED = says('[Request interrupted by user for tool use]');

function session(lines, client = { pid: process.pid, since: 0 }) {
  const box = sandbox();
  writeSession(sessionFile(box.state, 's'), { directory: '/', client, transcript: box.path('s.jsonl') });
  box.write('s/subagents/agent-a.jsonl', lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
  return createSessions(box);
}

test.each([
  ['a call', false, [reply('tool_use'), { type: 'attachment' }]],
  ['an interruption', true, [reply('tool_use'), INTERRUPTED, { type: 'attachment' }]],
  ['a new task after an interruption', false, [INTERRUPTED, says('Go on.')]],
  ['its report', true, [reply('end_turn')]],
  ['nothing readable', false, ['x'.repeat(300_000)]],
])('an agent whose transcript ends in %s has stopped: %s', async (_, hasStopped, lines) => {
  expect(await session(lines).hasStopped('s', 'a', 10)).toBe(hasStopped);
});

test('a resumed session has lost its earlier agents, and of an unrecorded one nothing is known', async () => {
  const sessions = session([reply('tool_use')], { pid: process.pid, since: 20 });
  expect([await sessions.hasStopped('s', 'a', 10), await sessions.hasStopped('t', 'a', 10)]).toEqual([true, undefined]);
});
