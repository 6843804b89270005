import { expect, test } from '@jest/globals';
import { parseAgentName } from '../../../src/domain/config/agent-name.js';
import { grantsOf } from '../../../src/domain/config/roles.js';
import { configSchema } from '../../../src/domain/config/schema.js';
import { generatedAgents } from '../../../src/domain/delegation/agents.js';
import { mayStart } from '../../../src/domain/delegation/delegation.js';
import { configOf, errorsOf, toml } from './decoding.js';

const role = (name, lines = '', prompt = 'p.md') =>
  `[roles."${name}"]\ndescription = "Does it."\nprompt = '${prompt}'\n${lines}\n`;
const ranked = (name) => `[tiers.${name}]\nsimple = ["flash"]\ncomplex = ["flash@high"]\n`;
const errors = (tail, scope = 'machine') => errorsOf(toml({ tail }), scope);
const config = (tail, scope = 'machine') => configOf(toml({ tail }), scope);

test('a new role is read-only unless it says so, and gets an agent for each tier and for auto-routing', () => {
  const agents = generatedAgents(config(`${role('api-docs')}${ranked('api-docs')}[auto_route]\nclassifier = "jev"`));
  const own = agents.filter((agent) => agent.role === 'api-docs');
  expect(own.map(({ alias }) => alias)).toEqual(['simple', 'complex', 'auto'].map((tier) => `sonata-api-docs-${tier}`));
  for (const { name, tier, writes } of own)
    expect([parseAgentName(name), writes]).toEqual([{ role: 'api-docs', tier }, false]);
});

test.each([
  ...['Docs', 'Review', '../x', 'a b', 'a--b', '-a', 'a.b', 'é', '', 'x'.repeat(41)],
  ...['simple', 'code-simple', 'docs-auto', 'codesimple', 're-view'],
  ...['general-purpose', 'fork', 'claude', 'claude-code-guide', 'constructor', 'nul'],
])('%j is no name for a role', (name) => {
  expect(errors(role(name))).toEqual([expect.stringMatching(/^roles\..*Rename it\.$/)]);
});

test.each([
  ['[roles.review]\nwrites = true', /^roles.review.writes: review is a built-in role that is read-only/],
  ['[roles.code]\nwrites = false', /^roles.code.writes: /],
  ['[roles.docs]\nprompt = "p.md"', /^roles.docs.description: is missing/],
  ['[roles.docs]\ndescription = "d"', /^roles.docs.prompt: is missing/],
  [role('docs') + ranked('doc'), /^tiers.doc: "doc" is not a role. Did you mean "docs"/],
  [`[roles.docs]\nskills = ["a"]\n${ranked('docs')}`, /^tiers.docs: .* give \[roles.docs] a description and a prompt/],
  ...["'roles\\d.md'", '"roles\\test.md"', '"roles\\new.md"'].map((path) => [
    `[roles.review]\nprompt = ${path}`,
    /prompt: .*holds a backslash/,
  ]),
  [role('docs', 'mcp_tools = ["Bash"]'), /^roles.docs.mcp_tools\[0]: must be an MCP tool/],
  [role('docs', 'mcp_tools = ["mcp__a, Bash"]'), /^roles.docs.mcp_tools\[0]: must be an MCP tool/],
  ['[claude]\nexplore = "docs-simple"', /^claude.explore: "docs" is not a role/],
])('%j is refused', (tail, error) => {
  expect(errors(tail)).toEqual([expect.stringMatching(error)]);
});

test.each(['../a.md', 'a/../../a.md', '/etc/a.md', '~/a.md', 'C:/a.md', '.GIT/a.md', '.env', 'k.pem'])(
  'only the machine config may take a prompt from %s',
  (path) => {
    expect(errors(role('docs', '', path), 'project')).toEqual([expect.stringMatching(/^roles.docs.prompt: /)]);
    expect(errors(role('docs', '', path))).toEqual([]);
  },
);

test('a read-only role gets what the machine config grants a read-only role of its name, and nothing else', () => {
  const grant = (tool) => `mcp_tools = ["mcp__${tool}"]\n`;
  const machine = config(`[roles.audit]\n${grant('mine')}${role('notes', `writes = true\n${grant('mine')}`)}`);
  const theirs = [role('audit', grant('theirs')), role('notes'), role('docs', `writes = true\n${grant('theirs')}`)];
  const project = config(`${theirs.join('')}[roles.review]\nskills = ["theirs"]`, 'project');
  const granted = (name, writes = false) => grantsOf({ role: name, writes }, project, machine);
  expect(project.ignoredKeys).toEqual(['roles.audit.mcp_tools', 'roles.review.skills']);
  expect([granted('audit').mcpTools, granted('docs', true).mcpTools]).toEqual([['mcp__mine'], ['mcp__theirs']]);
  expect([granted('notes'), granted('review')]).toEqual([{}, {}]);
});

test('doubt about whether a role writes goes against the call, and no claim makes a built-in one write', () => {
  const agent = (name, writes = undefined) => ({ ...parseAgentName(name), writes });
  expect(mayStart(agent('review-complex'), agent('audit-simple', false))).toBe(true);
  expect(mayStart(agent('review-complex'), agent('audit-simple'))).toBe(false);
  expect(mayStart(agent('docs-complex', true), agent('code-simple'))).toBe(true);
  expect(mayStart(agent('docs-complex'), agent('code-simple'))).toBe(false);
  expect(mayStart(agent('review-complex', true), agent('code-simple'))).toBe(false);
});

test("the refusal of a project's prompt names each ending that is taken", () => {
  const endings = errors(role('docs', '', 'a.rst'), 'project')[0].match(/(?<= )\.\w+/g);
  expect(endings).toEqual(['.md', '.markdown', '.txt']);
  for (const ending of endings) expect(errors(role('docs', '', `a${ending}`), 'project')).toEqual([]);
});

test('an editor is offered the built-in roles under [tiers], and takes others', () => {
  const { properties, additionalProperties } = configSchema.properties.tiers;
  expect(Object.keys(properties)).toEqual(['code', 'review', 'explore', 'plan']);
  expect(properties.code).toMatchObject(additionalProperties);
});
