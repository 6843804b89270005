import { expect, test } from '@jest/globals';
import { sandbox } from '../../support/use-sandbox.js';

test('the built CLI runs a terminal harness with full access only', async () => {
  const box = sandbox();
  box.write(
    box.machineConfig,
    `[harnesses.mine]
protocol = "terminal"
command = ["sh", "-c", 'cp "$1" task.txt; echo "$0 is done"', "{model}", "{task_file}"]
[models.subject]
harness = "mine"
id = "m1"
`,
  );
  const dispatch = (mode) =>
    box.run(['dispatch', '--model', 'subject', '--role', 'code', '--permission-mode', mode, 'Say $(hello).']);

  const refused = await dispatch('acceptEdits');
  expect(refused.stdout + refused.stderr).toContain('bypassPermissions');
  expect(box.exists('project/task.txt')).toBe(false);

  expect(await dispatch('bypassPermissions')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('m1 is done'),
  });
  expect(box.read('project/task.txt')).toContain('Say $(hello).');
});
