import { expect, test } from '@jest/globals';
import { chat } from '../../support/replies.js';
import { configure } from '../../support/routed.js';
import { sandbox } from '../../support/use-sandbox.js';
import { delegate, lastSeenBy, task } from './session.js';

const MCP_SERVER = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 't', version: '1' } },
    'tools/list': { tools: ['read', 'close'].map((name) => ({ name, inputSchema: { type: 'object' } })) },
    'tools/call': { content: [{ type: 'text', text: 'The ticket says hello.' }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: result ?? {} }));
});`;

const role = (name, lines) => `[roles.${name}]
description = "Before --- and after."
prompt = "~/${name}.md"
${lines}
[tiers.${name}]
simple = ["first"]
complex = ["second"]
`;

async function machine() {
  const box = sandbox();
  const grants = 'skills = ["house-style"]\nmcp_tools = ["mcp__tracker__read"]';
  const setup = await configure(box, undefined, role('api-docs', `writes = true\n${grants}`) + role('audit', grants));
  box.write('api-docs.md', 'Write for a reader in a hurry.');
  box.write('audit.md', 'Count the beans.');
  box.write('.claude/skills/house-style/SKILL.md', '---\nname: house-style\ndescription: Style\n---\nNo semicolons.');
  await box.sonata(['sync']);
  await box.sonata(['route', 'on', '--global']);
  const mcpServers = { tracker: { command: process.execPath, args: ['-e', MCP_SERVER] } };
  const args = ['--mcp-config', JSON.stringify({ mcpServers }), '--allowedTools', 'mcp__tracker'];
  return { box, ...setup, args };
}

const toolsOf = (gateway) => gateway.requests[0].body.tools.map((tool) => tool.function.name);

test('a role that writes has its prompt, its skill and only its MCP tool, and starts a read-only one', async () => {
  const world = await machine();
  const { box, first, second, args } = world;
  second.script(chat.calls('Agent', task('audit-simple')), chat.says('Written.'));
  first.script(chat.calls('mcp__tracker__read', {}), chat.says('Counted.'));
  await delegate(world, 'api-docs-complex', { args });
  for (const text of ['Write for a reader in a hurry.', 'No semicolons.', 'Counted.'])
    expect(lastSeenBy(second)).toContain(text);
  for (const text of ['Count the beans.', 'No semicolons.', 'The ticket says hello.'])
    expect(lastSeenBy(first)).toContain(text);
  expect(toolsOf(second)).toEqual(expect.arrayContaining(['Write', 'Bash', 'mcp__tracker__read']));
  for (const tool of ['Skill', 'mcp__tracker__close'])
    expect([...toolsOf(first), ...toolsOf(second)]).not.toContain(tool);
  expect(toolsOf(first)).not.toContain('Write');
  expect(await box.sonata(['usage', '--by', 'role'])).toMatch(/api-docs[^]*audit|audit[^]*api-docs/);
});

test("a read-only role of the user's own starts no role that writes", async () => {
  const world = await machine();
  world.second.script(chat.calls('Agent', task('api-docs-simple')), chat.says('Counted.'));
  await delegate(world, 'audit-complex');
  expect(lastSeenBy(world.second)).toContain('audit-complex may not start api-docs-simple');
  expect(world.first.requests).toEqual([]);
});

test("a grant in an agent's file is worth nothing once the machine config lacks it", async () => {
  const world = await machine();
  const { box, first, args } = world;
  box.write(box.machineConfig, box.read(box.machineConfig).replaceAll(/^mcp_tools.*/gm, ''));
  // The hook's script must not take these arguments for a sign that Claude is calling.
  first.script(chat.calls('mcp__tracker__read', { model: 'claude-x', tool_input: 1 }), chat.says('Counted.'));
  await delegate(world, 'audit-simple', { args });
  expect(lastSeenBy(first)).toContain('mcp__tracker__read is not among the mcp_tools of [roles.audit]');
  expect(lastSeenBy(first)).not.toContain('The ticket says hello.');
});

test('a role that is named like a YAML value is an agent, and a refusal offers roles of the user', async () => {
  const box = sandbox();
  const roles = role('null', '').replace('["first"]', '["second"]') + role('audit', '');
  const world = { box, ...(await configure(box, undefined, roles)) };
  for (const name of ['null', 'audit']) box.write(`${name}.md`, 'Count the beans.');
  await box.sonata(['sync']);
  await box.sonata(['route', 'on', '--global']);
  world.second.script(chat.calls('Agent', task('code-simple')), chat.says('Counted.'));
  await delegate(world, 'null');
  expect(lastSeenBy(world.second)).toMatch(/null may not start code-simple.*one of these: audit-simple\./);
});
