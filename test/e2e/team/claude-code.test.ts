import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { eventually } from '../../support/eventually.js';
import { startPostgres } from '../../support/postgres.js';
import { anthropic, chat } from '../../support/replies.js';
import { configure, serve } from '../../support/routed.js';
import { sandbox } from '../../support/use-sandbox.js';
import { delegate, lastSeenBy } from '../claude-code/session.js';

let postgres;
beforeAll(async () => void (postgres = await startPostgres()));
afterAll(() => postgres.stop());

async function cappedMachine() {
  const box = sandbox();
  const world = { box, ...(await configure(box, { first: { model: 'price = { input = 1, output = 1 }' } })) };
  await box.sonata(['team', 'join', '--as', 'ana'], { input: (await postgres.newDatabase()).url });
  await box.sonata(['team', 'cap', '--daily-usd', '5']);
  await serve(box);
  await box.sonata(['sync']);
  await box.sonata(['route', 'on']);
  return world;
}

test("Claude cannot lift the team's cap unasked, though it may use the shell", async () => {
  const { box, claude } = await cappedMachine();
  const command = `'${process.execPath}' '${box.bin}' team cap --remove`;
  claude.script(anthropic.calls('Bash', { command }), anthropic.says('Done.'));
  await box.claude('Lift the cap.', { anthropicUrl: claude.url, args: ['--allowedTools', 'Bash'] });
  expect(lastSeenBy(claude)).toContain('is your decision');
  expect(await box.sonata(['team', 'status'])).toContain('$5.00');
});

test("without the team's database Claude goes on and learns the cause, and an agent that retries outlasts it", async () => {
  const world = await cappedMachine();
  const { box, first, claude } = world;
  first.script(chat.says('Fixed it.'));
  await postgres.kill();
  await delegate(world, 'code', { env: { CLAUDE_CODE_MAX_RETRIES: '3' } });
  expect([first.requests.length, lastSeenBy(claude)]).toEqual([
    0,
    expect.stringContaining("team's cap can be checked"),
  ]);

  const refusals = async () => JSON.stringify((await box.json(['status'])).refused);
  const before = await refusals();
  const session = delegate(world, 'code', { env: { CLAUDE_CODE_MAX_RETRIES: '10' } });
  await eventually(async () => (await refusals()) !== before);
  await postgres.restart();
  await session;
  expect(lastSeenBy(claude)).toContain('Fixed it.');
});
