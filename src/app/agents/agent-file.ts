import type { RoleGrants } from '../../domain/config/roles.js';
import type { TierAgent } from '../../domain/delegation/agents.js';
import { mayDelegate, mayStart } from '../../domain/delegation/delegation.js';
import { isReadOnly, KNOWN_ROLES } from '../../domain/known/roles.js';
import type { RoleText, Tier } from '../../ports/index.js';
import { READING_GIT } from './reading-git.js';
import { isRelay, RELAY_MODEL, RELAY_PROMPT } from './relay.js';

/** Names its agent, so that a copy which the user has renamed is theirs. */
export const ownershipLine = (name: string): string =>
  `<!-- sonata sync generates ${name} and overwrites edits. Delete this line to make the file your own. -->`;

/** A config's words may not claim a file for sonata. */
const withoutClaim = (text: string): string => text.replaceAll('<!-- sonata sync', '<!-- sonata  sync');

/** Claude Code ends the frontmatter at the next three dashes, wherever they stand. */
const quoted = (text: string): string =>
  JSON.stringify(text.replace(/\s+/g, ' ').trim()).replace(/-(?=--)/g, String.raw`\u002d`);

/** YAML takes some bare words, such as `null` and `true`, for other things than text. */
const nameText = ({ name, role, tier }: TierAgent): string => (tier || KNOWN_ROLES.has(role) ? name : quoted(name));

/** A comment in the frontmatter, from which the hook learns whether a role of the user's own writes. */
export const WRITES_FIELD = '# writes';

const READ_TOOLS = ['Read', 'Grep', 'Glob', 'WebSearch', 'WebFetch'];
/** Each starts or wakes an agent without an Agent call, which is where the delegation rule is enforced. */
const AROUND_THE_RULE = ['Workflow', 'SendMessage', 'Skill', 'CronCreate'];

const WRITE_TOOLS = ['Edit', 'Write', 'NotebookEdit', 'Bash'];

/**
 * Only a list of all its tools can keep an agent to some of the MCP ones. Claude Code takes an agent's tools from its
 * file alone, so the machine's grants are written into a project's files too.
 */
function toolsLine(agent: TierAgent, { mcpTools }: RoleGrants): string {
  if (!isReadOnly(agent) && !mcpTools) return `disallowedTools: ${AROUND_THE_RULE.join(', ')}`;
  const own = [...READ_TOOLS, ...(isReadOnly(agent) ? [] : WRITE_TOOLS), ...(mayDelegate(agent) ? ['Agent'] : [])];
  return `tools: ${[...own, ...(mcpTools ?? [])].join(', ')}`;
}

/** Claude Code puts these skills' text before the task, so the agent needs no Skill tool. */
const skillsLines = ({ skills = [] }: RoleGrants): string[] =>
  skills.length > 0 ? [`skills: [${skills.map(quoted).join(', ')}]`] : [];

const WHEN_TO_PICK: Record<Tier | 'auto', string> = {
  auto: 'Has its tier chosen from the brief: pick it unless you already know which tier the task needs.',
  simple: 'Cheapest tier: pick it when the task is so well specified that it can be done without asking a question.',
  normal: 'Default tier: pick it when the goal is known but getting there takes reading the code.',
  complex:
    'Strongest tier: pick it when the task needs a design decision, its goal is unclear, or a lower tier failed.',
};

/** A teammate may have this file and neither sonata nor its block in CLAUDE.md. */
const WITHOUT_SONATA =
  'If it fails for want of its model, sonata is off: say so in one line, and do the work yourself.';

function describe(agent: TierAgent, siblings: readonly TierAgent[], { description }: RoleText): string {
  const { role, tier } = agent;
  const hasNormal = siblings.some((other) => other.role === role && other.tier === 'normal');
  return [
    // More sentences follow it.
    description.replace(/(?<=[^\s\p{Sentence_Terminal}])\s*$/u, '.'),
    tier && WHEN_TO_PICK[tier],
    tier === 'complex' && !hasNormal && `Also the default for whatever is not plainly for ${role}-simple.`,
    tier && tier !== 'auto' && 'Size alone does not make a task hard.',
    'It sees nothing of this conversation, so give it a complete brief.',
    'Pass no `model` argument: it runs on a model that sonata picks.',
    !isRelay(agent) && WITHOUT_SONATA,
  ]
    .filter(Boolean)
    .join(' ');
}

function delegationAdvice(agent: TierAgent, siblings: readonly TierAgent[]): string {
  const below = siblings.filter((other) => mayStart(agent, other)).map(({ name }) => `\`${name}\``);
  if (below.length === 0) return 'Do the work yourself. Do not start other agents.';
  return [
    'Do the work yourself, unless a self-contained part of it is clearly better handed off.',
    `Then start at most three agents, and only these: ${below.join(', ')}. Any other is refused.`,
    'Pass no `model`. If a call says that its agent works in the background, do not start it again or do its part:',
    'end your turn with a line of plain text, without handing back, and its report will wake you.',
    'Check what comes back before you rely on it.',
  ].join(' ');
}

const HANDING_BACK = [
  'If you have a `SubagentHandback` tool, end by calling it once, with your whole report as `message`:',
  'plain text does not reach the caller then. Without that tool, your last message is the report.',
].join(' ');

/** The file that defines `agent` for Claude Code. It names no candidate, so re-ranking leaves it as it is. */
export function agentFileText(
  agent: TierAgent,
  siblings: readonly TierAgent[],
  role: RoleText,
  grants: RoleGrants,
): string {
  const [model, tools, prompt] = isRelay(agent)
    ? [RELAY_MODEL, ['tools: Bash'], RELAY_PROMPT]
    : [
        agent.alias,
        [toolsLine(agent, grants), ...skillsLines(grants)],
        [
          withoutClaim(role.prompt),
          ...(isReadOnly(agent) ? [READING_GIT] : []),
          '## Other agents',
          delegationAdvice(agent, siblings),
        ].join('\n\n'),
      ];
  const writes = agent.writes === undefined ? [] : [`${WRITES_FIELD}: ${agent.writes}`];
  return `---
name: ${nameText(agent)}
description: ${withoutClaim(quoted(describe(agent, siblings, role)))}
model: ${model}
${[...tools, ...writes].join('\n')}
---

${ownershipLine(agent.name)}

${prompt}

## Handing back

${HANDING_BACK}
`;
}
