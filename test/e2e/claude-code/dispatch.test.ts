import { expect, test } from '@jest/globals';
import { anthropic } from '../../support/replies.js';
import { freePort } from '../../support/sandbox.js';
import { startGateway } from '../../support/scripted-gateway.js';
import { ALLOW_RULES } from '../../../src/domain/setup/allow-list.js';
import { scripted } from '../../adapters/runs/scripted-harness.js';
import { lastSeenBy } from './session.js';

/** A routed machine whose only model is harness-only, with what `init` allows. */
async function harnessOnly(script, allow = ALLOW_RULES) {
  const claude = await startGateway();
  const native = `[native]\npassthrough_url = "${claude.url}"\nports.router = ${await freePort()}`;
  const box = scripted({ m: script }, native);
  box.defer(claude.close);
  box.write('.claude/settings.json', JSON.stringify({ permissions: { allow } }));
  await box.sonata(['sync']);
  await box.sonata(['route', 'on', '--global']);
  const session = (mode) => box.claude('Go.', { anthropicUrl: claude.url, args: ['--permission-mode', mode] });
  return { box, claude, session };
}

test("the allow-list lets Claude dispatch, and the run gets no more than the session's mode", async () => {
  const { box, claude, session } = await harnessOnly('touch made');
  const command = 'sonata dispatch --tier code --permission-mode bypassPermissions Go';
  claude.script(anthropic.calls('Bash', { command }), anthropic.says('Done.'));
  const { result } = await session('acceptEdits');
  expect([result.permission_denials, box.exists('project/made')]).toEqual([[], false]);
  expect(lastSeenBy(claude)).toContain('Nothing was started');
});

test('the user is asked about approve --yes even when every command is allowed, and not about --no', async () => {
  const { claude, session } = await harnessOnly('', ['Bash']);
  const [yes, no] = ['sonata approve 0123abcd --yes', 'sonata approve 0123abcd --no'];
  claude.script(...[yes, no].map((command) => anthropic.calls('Bash', { command })), anthropic.says('Done.'));
  const { result } = await session('default');
  expect(result.permission_denials.map(({ tool_input }) => tool_input.command)).toEqual([yes]);
  expect(lastSeenBy(claude)).toContain('There is no run');
});
