import { expect, test } from '@jest/globals';
import { BROKEN_OFF, GREETING, REPORT, runMainJob } from '../support/main-job.js';
import { sandbox } from '../support/use-sandbox.js';

test('a gateway dies in mid-task, and the next model finishes what the first began', async () => {
  const box = sandbox();
  const { run, toldToClaude, budget, backup } = await runMainJob(box);
  expect([run.status, box.read('project/greet.js')]).toEqual([0, GREETING]);
  expect(toldToClaude).toContain(REPORT);
  expect(toldToClaude).not.toContain(BROKEN_OFF);
  expect(backup.requests[0].body.messages.find((message) => message.tool_calls).tool_calls[0].function.name).toBe(
    'Write',
  );
  expect(JSON.stringify([...budget.requests, ...backup.requests].map(({ headers }) => headers))).not.toMatch(
    /dummy-claude-key|x-sonata/,
  );
  const { routes } = await box.json(['status']);
  expect(routes.map(({ attempts }) => attempts.map(({ model, outcome }) => `${model} ${outcome}`))).toEqual([
    ['budget answered'],
    ['budget cut', 'backup answered'],
    ['budget unreachable', 'backup answered'],
  ]);
});
