import { expect, test } from '@jest/globals';
import { withoutEchoes } from '../../../src/domain/routing/echoes.js';
import { FailureReasons } from '../../../src/domain/routing/failure-reasons.js';
import { ledgerRow } from '../../support/ledger-rows.js';

const request = {
  system: 'You are an agent. The temperature is not a parameter of your work.',
  messages: [
    { role: 'user', content: 'Rename the payroll export\nbefore the audit on Monday. The password is hunter2.' },
    {
      role: 'assistant',
      content: [{ type: 'tool_use', id: 'a', name: 'Read', input: { path: 'C:\\new\\layoffs\\draft-plan.md' } }],
    },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'a', content: '下个月关闭上海的办公室' }] },
    { role: 'user', content: 'fire him' },
  ],
};

test.each([
  ['bad input: "Rename the payroll export\\nbefore the audit" at 0', 'bad input: "[prompt]" at 0'],
  ["input_value='Rename the payroll exp...n Monday. The password is hunter2.'", "input_value='[prompt].'"],
  ['cannot encode hunter2', 'cannot encode [prompt]'],
  ['flagged: fire him', 'flagged: [prompt]'],
  ['敏感内容：关闭上海的办公室', '敏感内容：[prompt]'],
  ['got "\\u5173\\u95ed\\u4e0a\\u6d77\\u7684\\u529e"', 'got "[prompt]"'],
  ['got C:\\\\new\\\\layoffs\\\\draft-plan.md', 'got [prompt]'],
])('what a gateway repeats of the prompt is hidden: %s', (message, logged) =>
  expect(withoutEchoes(message, request)).toBe(logged),
);

test.each([
  "Unsupported parameter: 'temperature' is not a parameter",
  'messages.2: tool_use needs a tool_result from the user',
])("the gateway's own words stay: %s", (message) =>
  expect(withoutEchoes(message, { ...request, system: 'The temperature is a parameter.' })).toBe(message),
);

test('a reason is one bounded line, logged once a minute, and only the latest are kept', () => {
  const lines = [];
  const reasons = new FailureReasons((line) => lines.push(line));
  const failure = { kind: 'server-error', status: 503, message: `down\nfor ${'ages '.repeat(500)}` };
  for (let call = 0; call < 300; call++) reasons.note(ledgerRow({ id: `call-${call}` }), failure, request, call * 300);
  expect(lines).toEqual(
    ['00:00', '01:00'].map((time) =>
      expect.stringMatching(`^1970-01-01T00:${time}Z flash at acme: gateway error \\(HTTP 503\\): down for .{591}$`),
    ),
  );
  expect(Object.keys(reasons.all())).toHaveLength(200);
});

test('an outage whose every refusal has its own request id is logged once, and another reason at once', () => {
  const lines = [];
  const reasons = new FailureReasons((line) => lines.push(line.split(': ').at(-1)));
  for (const message of ['retry in 20 s (req_1f)', 'retry in 19 s (req_2c)', 'no such model (req_3d)'])
    reasons.note(ledgerRow(), { kind: 'server-error', status: 503, message }, request, 0);
  expect(lines).toEqual(['retry in 20 s (req_1f)', 'no such model (req_3d)']);
});
