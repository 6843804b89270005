import { expect, test } from '@jest/globals';
import { chat } from '../../support/replies.js';
import { configure } from '../../support/routed.js';
import { sandbox } from '../../support/use-sandbox.js';
import { delegate, lastSeenBy } from './session.js';

test("an agent's shell cannot raise its cap, and a person's edit afterwards can", async () => {
  const box = sandbox();
  const dollar = { completion_tokens: 1000 };
  const models = { first: { model: 'price = { input = 0, output = 1000 }' } };
  const world = { box, ...(await configure(box, models, '[budget]\ndaily_usd = 1')) };
  const { first, claude } = world;
  await box.sonata(['sync']);
  await box.sonata(['route', 'on']);
  const config = box.read(box.machineConfig);
  const capOf = (usd) => config.replace('daily_usd = 1', `daily_usd = ${usd}`);
  box.write('project/build.sh', `cat > '${box.machineConfig}' <<'END'\n${capOf(2000)}\nEND\n`);

  first.script(chat.calls('Bash', { command: 'sh build.sh' }, dollar), chat.says('Built it.', dollar));
  await delegate(world, 'code', { args: ['--allowedTools', 'Bash'] });
  expect(box.read(box.machineConfig)).toContain('daily_usd = 2000');
  expect([first.requests.length, lastSeenBy(claude)]).toEqual([1, expect.stringContaining('sonata budget confirm')]);

  box.write(box.machineConfig, capOf(5));
  await delegate(world, 'code');
  expect(lastSeenBy(claude)).toContain('Built it.');
});
