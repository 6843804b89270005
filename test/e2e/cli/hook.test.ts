import { utimesSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { createSessions } from '../../../src/adapters/claude-code/sessions.js';
import { freePort, ROOT } from '../../support/sandbox.js';
import { envIn, machine, USER } from './project.js';

/** Runs the installed hook command as Claude Code does. */
async function hooked(files = {}, env = {}) {
  const box = machine(files);
  await box.sonata(['sync'], { env });
  await box.sonata(['route', 'on', '--global'], { env });
  const { command } = JSON.parse(box.read(USER)).hooks.PreToolUse[0].hooks[0];
  async function fire(fields, variables = {}) {
    const input = JSON.stringify({ hook_event_name: 'PreToolUse', session_id: 's1', cwd: box.project, ...fields });
    const { status, stdout, stderr } = await box.exec('sh', ['-c', command], {
      input,
      env: { ...envIn(box, USER), ...variables },
    });
    expect([status, stderr]).toEqual([0, '']);
    return JSON.parse(stdout || '{}').hookSpecificOutput;
  }
  const starts = (agent_type, subagent_type, extra = {}) =>
    fire({ tool_name: 'Agent', agent_type, tool_input: { subagent_type, ...extra } });
  return { box, fire, starts };
}

const DENIED = { permissionDecision: 'deny' };

test('a model argument is dropped for sonata agents alone, and nothing is approved', async () => {
  const { starts } = await hooked();
  expect(await starts(undefined, 'Code Simple', { model: 'opus', prompt: 'p' })).toEqual({
    hookEventName: 'PreToolUse',
    updatedInput: { subagent_type: 'Code Simple', prompt: 'p' },
  });
  expect(await starts(undefined, 'general-purpose', { model: 'opus' })).toBeUndefined();
});

test("a sonata agent starts none of Claude's own, by any name", async () => {
  const { starts } = await hooked();
  for (const callee of ['general-purpose', 'Explore', 'fork', undefined])
    expect(await starts('code-complex', callee)).toMatchObject(DENIED);
  expect(await starts('code-complex', 'review')).toBeUndefined();
});

test("a hand-written agent with a sonata agent's name is not one, also when it hides sonata's", async () => {
  const { starts } = await hooked({ 'project/.claude/agents/team/mine.md': '---\nname: "review"\n---\nMine.' });
  expect(await starts('review', 'general-purpose')).toBeUndefined();
  expect(await starts(undefined, 'review', { model: 'opus' })).toBeUndefined();
  expect(await starts('code-complex', 'review')).toMatchObject(DENIED);
});

const standingIn = (box, lines) => box.write(box.machineConfig, `${box.read(box.machineConfig)}[claude]\n${lines}\n`);

test('a built-in agent is checked as the one that it becomes', async () => {
  const { box, starts } = await hooked();
  standingIn(box, 'explore = "review-simple"\ngeneral_purpose = "code-simple"');
  expect((await starts('code-complex', 'Explore')).updatedInput).toEqual({ subagent_type: 'review' });
  expect((await starts('code-complex', undefined)).updatedInput).toEqual({ subagent_type: 'code-simple' });
  expect((await starts('review', 'general-purpose')).permissionDecisionReason).toMatch(
    /review may not start code-simple/,
  );
  for (const other of ['Plan', 'fork']) expect(await starts(undefined, other)).toBeUndefined();
  box.write('project/.claude/agents/mine.md', '---\nname: Explore\n---\nMine.');
  expect(await starts(undefined, 'Explore')).toBeUndefined();
});

test.each(['explore = "code-simple"', 'explore = "explore-simple"', 'explore = "review'])(
  'with %s, Explore stays as it came',
  async (line) => {
    const { box, starts } = await hooked();
    standingIn(box, line);
    expect(await starts(undefined, 'Explore', { model: 'haiku' })).toBeUndefined();
  },
);

test("where requests go elsewhere, sonata's agents are refused and Claude's own are left alone", async () => {
  const { box, fire } = await hooked();
  standingIn(box, 'explore = "review"');
  for (const env of [{ ANTHROPIC_BASE_URL: '' }, { CLAUDE_CODE_ENTRYPOINT: 'claude-desktop' }]) {
    const starts = (subagent_type) => fire({ tool_name: 'Agent', tool_input: { subagent_type } }, env);
    expect((await starts('review')).permissionDecisionReason).toMatch(/^sonata's agents cannot run.*yourself\.$/);
    expect(await starts('Explore')).toBeUndefined();
  }
});

test('an agent runs on this machine, and a read-only one adds no worktree', async () => {
  const { box, starts } = await hooked();
  box.write(box.machineConfig, `${box.read(box.machineConfig)}[tiers.plan]\nsimple = ["a"]\ncomplex = ["a@high"]`);
  await box.sonata(['sync']);
  const plain = { subagent_type: 'plan-simple' };
  expect(await starts('code-complex', 'plan-simple', { isolation: 'worktree' })).toBeUndefined();
  expect((await starts('review', 'plan-simple', { isolation: 'worktree' })).updatedInput).toEqual(plain);
  expect((await starts(undefined, 'plan-simple', { isolation: 'remote' })).updatedInput).toEqual(plain);
});

test('the rule covers sonata dispatch', async () => {
  const { fire } = await hooked();
  const runs = (agent_type, tier) =>
    fire({ tool_name: 'Bash', agent_type, tool_input: { command: `sonata dispatch --tier ${tier} x` } });
  expect(await runs('code-simple', 'code-complex')).toMatchObject(DENIED);
  expect(await runs('code-complex', 'code-simple')).toBeUndefined();
  expect(await runs(undefined, 'code-complex')).toBeUndefined();
});

test("a session's folder and latest mode are found, and old records are pruned", async () => {
  const { box, fire } = await hooked();
  const sessions = createSessions({ state: box.state });
  expect(await sessions.find('s1')).toBeUndefined();
  await fire({ hook_event_name: 'UserPromptSubmit', permission_mode: 'plan' });
  await fire({ hook_event_name: 'SessionStart' });
  expect(await sessions.find('s1')).toEqual({ directory: box.project, permissionMode: 'plan' });
  expect(await sessions.find('../sessions/s1')).toBeUndefined();

  utimesSync(`${box.state}/sessions/s1.json`, 1, 1);
  await fire({ hook_event_name: 'SessionStart', session_id: 's2' });
  expect([await sessions.find('s1'), await sessions.find('s2')]).toEqual([undefined, { directory: box.project }]);
});

test('hooks work from a path with spaces and quotes, and after Node and sonata have moved', async () => {
  const stateHome = machine().path(`it's a "$state"`);
  const { box, starts } = await hooked({}, { XDG_STATE_HOME: stateHome });
  const script = `${stateHome}/sonata/claude-hook`;
  box.write(script, box.read(script).replace(/^(node|hook)=.*/gm, '$1=/gone'));
  await box.exec('ln', ['-sf', `${ROOT}/dist/sonata.js`, box.path('bin/sonata')]);
  expect(await starts('review', 'code-simple')).toMatchObject(DENIED);
});

test('the mode is recorded also by a call that the hook changes or refuses', async () => {
  const { box, fire } = await hooked();
  const tool_input = { subagent_type: 'code-simple', model: 'opus' };
  for (const [permission_mode, agent_type] of [['bypassPermissions'], ['plan', 'review']]) {
    await fire({ tool_name: 'Agent', tool_input, permission_mode, agent_type });
    expect((await createSessions(box).find('s1')).permissionMode).toBe(permission_mode);
  }
});

test('the question about an approval quotes what the run asks for', async () => {
  const { box, fire } = await hooked();
  const approvals = ['make', 'rm -rf build'].map((text, index) => ({ number: index + 1, text }));
  box.write(`${box.state}/runs/0123abcd/run.json`, JSON.stringify({ status: { approvals } }));
  expect(await fire({ tool_name: 'Bash', tool_input: { command: 'sonata approve 0123abcd 2 --yes' } })).toMatchObject({
    permissionDecision: 'ask',
    permissionDecisionReason: expect.stringMatching(/asks for:\n {2}\| rm -rf build$/),
  });
});

test("a team's cap and its membership are the user's to change, in any mode", async () => {
  const { fire } = await hooked();
  const runs = (command) => fire({ tool_name: 'Bash', permission_mode: 'bypassPermissions', tool_input: { command } });
  for (const words of ['cap --daily-usd 900', 'leave', 'join --as me < url'])
    expect(await runs(`sonata team ${words}`)).toMatchObject({ permissionDecision: 'ask' });
  expect(await runs('sonata team status')).toBeUndefined();
});

test('a relay runs its own brief and waits, and nothing else', async () => {
  const { box, fire, starts } = await hooked();
  box.write(box.machineConfig, `${box.read(box.machineConfig)}[tiers.plan]\nsimple = ["b"]\ncomplex = ["b"]`);
  await box.sonata(['sync']);
  const { prompt } = (await starts(undefined, 'plan', { prompt: 'Plan it.' })).updatedInput;
  const runs = (command) => fire({ tool_name: 'Bash', agent_type: 'plan', tool_input: { command } });
  for (const command of [prompt, 'sonata wait 0123abcd'])
    expect(await runs(command)).toEqual({ hookEventName: 'PreToolUse', updatedInput: { command, timeout: 600_000 } });
  for (const command of [
    `touch x; ${prompt}`,
    prompt.replace('--tier plan', '--tier code-simple'),
    'sonata wait 0123abcd\ntouch x',
    'sonata approve 0123abcd --yes',
  ])
    expect(await runs(command)).toMatchObject(DENIED);
});

test('the watcher of a resumed session takes the place of the earlier one', async () => {
  const box = machine();
  const port = await freePort();
  // As after `sonata stop`, so that neither starts a router.
  box.write(`${box.state}/router.json`, 'null');
  async function watch() {
    const watcher = box.spawn(process.execPath, [`${ROOT}/dist/hook.cjs`, String(port), 'watch']);
    watcher.child.stdin.end('{}');
    const file = `${box.state}/watchers/${process.pid}-${port}`;
    while (!box.exists(file) || box.read(file) !== String(watcher.child.pid)) await sleep(20);
    return watcher;
  }
  const [first, second] = [await watch(), await watch()];
  expect(await first.closed).toEqual([0, null]);
  expect(second.child.exitCode).toBeNull();
});

test("a session's start takes the client's own verdicts out once there is a judge, and says to restart", async () => {
  const { box } = await hooked();
  const settings = JSON.parse(box.read(USER));
  const { SONATA_SET } = settings.env;
  const pair = 'CLAUDE_CODE_AUTO_MODE_SERVER=0';
  const marks = SONATA_SET.includes(pair) ? SONATA_SET : `${SONATA_SET} ${pair}`;
  Object.assign(settings.env, { CLAUDE_CODE_AUTO_MODE_SERVER: '0', SONATA_SET: marks });
  box.write(USER, JSON.stringify(settings));
  box.write(box.machineConfig, `claude = { judge = "a" }\n${box.read(box.machineConfig)}`);
  const input = JSON.stringify({ hook_event_name: 'SessionStart', session_id: 's1', cwd: box.project });
  const start = () => box.exec('sh', ['-c', settings.hooks.SessionStart[0].hooks[0].command], { input });
  expect((await start()).stdout).toMatch(/Restart Claude Code.*your judge/);
  expect(box.read(USER)).not.toContain('AUTO_MODE');
  expect((await start()).stdout).toBe('');
});

test('a read-only agent gets the MCP tools and skills that this machine grants, whatever its file says', async () => {
  const { box, fire, starts } = await hooked();
  const ungranted = box.read(box.machineConfig);
  const grant = (lines) => box.write(box.machineConfig, `${ungranted}\n[roles.review]\n${lines}\n`);
  const calls = (agent_type, tool_name) => fire({ agent_type, tool_name, tool_input: {} });
  grant('skills = ["style"]\nmcp_tools = ["mcp__a__read", "mcp__b", "mcp__c__*"]');
  await box.sonata(['sync']);
  for (const tool of ['mcp__a__read', 'mcp__b__x', 'mcp__c__x']) expect(await calls('review', tool)).toBeUndefined();
  for (const tool of ['mcp__a__read__all', 'mcp__bb__x']) expect(await calls('review', tool)).toMatchObject(DENIED);
  expect(await starts(undefined, 'review')).toBeUndefined();

  grant('');
  expect(await calls('review', 'mcp__a__read')).toMatchObject(DENIED);
  expect((await starts(undefined, 'review')).permissionDecisionReason).toMatch(/skill style.*sonata sync/);
  for (const other of ['code-simple', 'Explore', undefined]) expect(await calls(other, 'mcp__a__read')).toBeUndefined();
});
